import { useComputed } from "@preact/signals";
import { ImageDown, Maximize2, Minimize2, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted, formatCount } from "../../engine/format.ts";
import { arrange, OFF_X_AXIS } from "../../state/chart-arrangement.ts";
import { expanded, markedStep } from "../../state/scalars-link.ts";
import { setter } from "../../state/setter.ts";
import { chosenView } from "../../state/view.ts";
import { LineChart } from "../../widgets/chart/line-chart.tsx";
import { LineSample, lineStyle } from "../../widgets/chart/line-style.tsx";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import {
  HistoryNote,
  JoinNote,
  type NoteAction,
  splitAction,
} from "../../widgets/history-note.tsx";
import { useHotkeys } from "../../widgets/use-hotkeys.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";
import { ArrangeMenu } from "./arrange-menu.tsx";
import type { Chart } from "./charts.ts";
import { CheckpointPins, pinRowsOf, roomForPinsPx } from "./checkpoint-pins.tsx";
import { bringIntoView, currentKey, pointedKey } from "./current-chart.ts";
import type { Entry } from "./entries.ts";
import { FigureDialog } from "./figure-dialog.tsx";
import { findingMarks } from "./finding-marks.ts";
import type { Note } from "./notes.ts";
import { fetchScene, type Plan, planOf, versionOf } from "./scene.ts";
import { clipsOutliers, cursorOf, setXChoice, setZoom, showsSuperseded } from "./settings.ts";

/** A pointer on its way to the legend crosses other charts, which must not take the legend over. */
const DWELL_MS = 150;

function actionsOf({ sources, offers }: Note, { chart, arrangement }: Plan): NoteAction[] {
  const drawByStep = () =>
    arrangement.x ? arrange(chart.key, { ...OFF_X_AXIS, x: "step" }) : setXChoice("step");
  return offers.flatMap((offer) => {
    if (offer === "show") return { label: "Show", act: () => setter(showsSuperseded)(true) };
    if (offer === "steps") return { label: "Draw by step", act: drawByStep };
    return splitAction(sources, offer);
  });
}

/** Where tags share the chart, each name has a sample of its line. */
function Title({ chart, arrangement, lines }: Plan) {
  const { tag, display_name, description } = chart.title;
  const isKeyed = chart.members.length > 1 && !chart.key.startsWith("layout:");
  const keys = chart.members.map((member, i) => {
    const line = lines.find((one) => one.member === member);
    const colour = line?.isByTag ? line.look.colour : "currentColor";
    const { dash } = lineStyle("", line?.look.dashNumber ?? 0);
    return (
      <span key={member.tag.tag} class="title-key">
        {i > 0 && <span class="muted"> + </span>}
        <LineSample colour={colour} dash={dash} />
        {member.tag.tag}
      </span>
    );
  });
  const name = isKeyed ? keys : tag;
  const about = [display_name !== tag && display_name, description].filter(Boolean).join(": ");
  return (
    <>
      <h3 class="clipped" title={tag}>
        {arrangement.title || name}
      </h3>
      <span class="clipped muted spacer" title={about}>
        {arrangement.title ? name : about}
      </span>
    </>
  );
}

/** Names the line that went wrong first. */
function BrokenNote({ entries }: { entries: Entry[] }) {
  const stepOf = ({ stats }: Entry) =>
    Math.min(...[stats.first_nan_step, stats.first_inf_step].filter((step) => step !== null));
  const broken = entries.filter((entry) => Number.isFinite(stepOf(entry)));
  const [first] = broken.sort((a, b) => stepOf(a) - stepOf(b));
  if (!first) return null;
  const kind = first.stats.first_nan_step === stepOf(first) ? "NaN" : "Inf";
  const others = broken.length > 1 ? `, and ${counted(broken.length - 1, "other line")} too` : "";
  return (
    <p class="history-note muted">
      <span
        class={`is-${kind.toLowerCase()}`}
      >{`${kind} at step ${formatCount(stepOf(first))}`}</span>
      {` in ${first.line.label}${others}. `}
      <button
        type="button"
        class="link"
        title="The Overview has what moved first, the last good checkpoint and what to try"
        onClick={() => setter(chosenView)("Overview")}
      >
        What happened?
      </button>
    </p>
  );
}

export type CardProps = { chart: Chart; position: number; isExpanded: boolean };

/** `children` are more buttons for its header. */
export function ScalarCard({
  chart,
  position,
  isExpanded,
  children,
}: CardProps & { children?: ComponentChildren }) {
  const { key } = chart;
  const card = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(card);
  const isInView = useOnScreen(card, 0.3);
  const pixels = Math.round(useSize(card).width * devicePixelRatio);
  const plan = planOf(chart);
  const { arrangement, lines, zoom } = plan;
  const title = arrangement.title || chart.title.tag;
  const cursor = cursorOf(chart);
  const [isSaving, setSaving] = useState(false);

  const toggleExpanded = () => {
    expanded.value = isExpanded ? "" : key;
    markedStep.value = null;
  };
  useHotkeys(isExpanded ? { Escape: toggleExpanded } : {});

  const { value: drawn, problem } = useQuery(
    () => (isOnScreen && pixels > 0 ? fetchScene(plan, pixels) : undefined),
    [isOnScreen && versionOf(plan), pixels],
  );

  useLayoutEffect(
    () => (isInView && drawn ? bringIntoView({ key, title, position, drawn, cursor }) : undefined),
    [isInView, drawn, key, title, position, cursor],
  );
  const isCurrent = useComputed(() => currentKey.value === key).value;
  const dwelling = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const point = () => setter(pointedKey)(key);

  const thinned = drawn?.entries.filter(({ line }) => line.remark).length ?? 0;
  const isMarked = drawn?.settings.axis.axis === "step" && (isExpanded || !expanded.value);
  const states = [
    isExpanded && "is-expanded",
    isCurrent && "is-current",
    zoom && "is-zoomed",
    arrangement.size && `is-${arrangement.size}`,
  ];
  const hasPins = isOnScreen && drawn?.settings.axis.axis === "step" && !chart.derived;
  const pinRows = hasPins ? pinRowsOf(drawn.entries) : [];
  return (
    <section
      ref={card}
      class={`card scalar-card ${states.filter(Boolean).join(" ")}`}
      aria-label={title}
      onPointerEnter={() => {
        dwelling.current = setTimeout(point, DWELL_MS);
      }}
      onPointerLeave={() => clearTimeout(dwelling.current)}
      onPointerDown={point}
      onFocusIn={point}
    >
      <header class="card-header">
        <Title {...plan} />
        {zoom && (
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(chart, null)} />
        )}
        <span class="card-actions">
          {children}
          <ArrangeMenu chart={chart} />
          <IconButton icon={ImageDown} label="Save the chart" onClick={() => setSaving(true)} />
          <IconButton
            icon={isExpanded ? Minimize2 : Maximize2}
            label={isExpanded ? "Leave full screen" : "Full screen"}
            onClick={toggleExpanded}
          />
        </span>
      </header>
      {lines.length === 0 && !chart.derived && (
        <p class="muted">The shown runs have none of this chart's tags.</p>
      )}
      <div class="scalar-plot" hidden={lines.length === 0}>
        <ProblemNote problem={problem} />
        {isOnScreen && drawn && lines.length > 0 && (
          <LineChart
            {...drawn.scene}
            label={`${title} by ${drawn.scene.xName}`}
            cursor={cursor}
            mark={isMarked ? markedStep.value : null}
            footPx={roomForPinsPx(pinRows)}
            over={(frame) => <CheckpointPins rows={pinRows} frame={frame} />}
            marks={
              drawn.settings.axis.axis === "step"
                ? findingMarks(chart.members.flatMap(({ tag }) => tag.sources))
                : []
            }
            onZoom={(range) => setZoom(chart, range)}
          />
        )}
      </div>
      <div class="scalar-notes">
        {drawn && arrangement.x && <p class="own-axis muted">{drawn.scene.xName}</p>}
        {drawn && <BrokenNote entries={drawn.entries} />}
        {drawn && drawn.flatteners > 0 && (
          <button
            type="button"
            class="link unflatten"
            title="Switches on Clip outliers"
            onClick={() => setter(clipsOutliers)(true)}
          >
            Fit the axis without {counted(drawn.flatteners, "outlying run")}
          </button>
        )}
        {thinned > 1 && (
          <HistoryNote
            text={`In ${thinned} groups not all runs count to the end: see the legend.`}
            actions={[]}
          />
        )}
        {drawn?.notes
          .filter(({ isInLegend }) => !isInLegend)
          .map((note) => (
            <HistoryNote key={note.text} text={note.text} actions={actionsOf(note, plan)} />
          ))}
        <JoinNote sources={chart.members.flatMap(({ tag }) => tag.sources)} />
      </div>
      {isSaving && <FigureDialog chart={chart} onClose={() => setSaving(false)} />}
    </section>
  );
}
