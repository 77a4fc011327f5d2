import { useSignal } from "@preact/signals";
import { Maximize2, Minimize2, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { counted } from "../../engine/format.ts";
import { expanded, isLinked, markedStep } from "../../state/scalars-link.ts";
import { setter } from "../../state/setter.ts";
import { chosenView } from "../../state/view.ts";
import { LineChart } from "../../widgets/chart/line-chart.tsx";
import { IconButton, ProblemNote } from "../../widgets/controls.tsx";
import { CardHeader } from "../../widgets/dashboard.tsx";
import {
  HistoryNote,
  JoinNote,
  type NoteAction,
  splitAction,
} from "../../widgets/history-note.tsx";
import { useHotkeys } from "../../widgets/use-hotkeys.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { useOnScreen, useSize } from "../../widgets/use-size.ts";
import type { Chart } from "./charts.ts";
import { CheckpointPins } from "./checkpoint-pins.tsx";
import { drawing } from "./entries.ts";
import { Legend } from "./legend.tsx";
import type { Note } from "./notes.ts";
import { SaveMenu } from "./save-menu.tsx";
import { fetchScene } from "./scene.ts";
import {
  clipsOutliers,
  linkedCursor,
  setXChoice,
  setZoom,
  showsSuperseded,
  zoomOf,
} from "./settings.ts";

const LEGEND_ROWS_IN_VIEW = 5.5;

/** Changes when a chart's runs, or their data, do. */
function dataOf({ members }: Chart): string {
  const tags = members.flatMap(({ tag, lower, upper }) => [tag, lower, upper]);
  return JSON.stringify(
    tags.map((tag) =>
      tag?.sources.map(({ run, series }) => [run.revision, run.name, run.id, series]),
    ),
  );
}

function actionsOf({ sources, offers }: Note): NoteAction[] {
  return offers.flatMap((offer) => {
    if (offer === "show") return { label: "Show", act: () => setter(showsSuperseded)(true) };
    if (offer === "steps") return { label: "Draw by step", act: () => setXChoice("step") };
    return splitAction(sources, offer);
  });
}

/** `children` are more buttons for its header. */
export function ScalarCard({ chart, children }: { chart: Chart; children?: ComponentChildren }) {
  const card = useRef<HTMLElement>(null);
  const isOnScreen = useOnScreen(card);
  const pixels = Math.round(useSize(card).width * devicePixelRatio);
  const zoom = zoomOf(chart.key);
  const ownCursor = useSignal<number | null>(null);
  const cursor = isLinked.value && isOnScreen ? linkedCursor : ownCursor;

  const isExpanded = expanded.value === chart.key;
  const toggleExpanded = () => {
    expanded.value = isExpanded ? "" : chart.key;
    markedStep.value = null;
  };
  useHotkeys(isExpanded ? { Escape: toggleExpanded } : {});

  const { value: drawn, problem } = useQuery(
    () => (isOnScreen && pixels > 0 ? fetchScene(chart, zoom, pixels) : undefined),
    [dataOf(chart), drawing.value, isOnScreen, pixels, zoom?.from, zoom?.to],
  );

  const lineCount =
    drawn?.entries.length ?? chart.members.reduce((sum, { tag }) => sum + tag.sources.length, 0);
  const rowsInView = LEGEND_ROWS_IN_VIEW * (isExpanded ? 2 : 1);
  const isBroken = drawn?.entries.some(
    ({ stats }) => stats.first_nan_step !== null || stats.first_inf_step !== null,
  );
  return (
    <section
      ref={card}
      class={`card scalar-card ${isExpanded ? "is-expanded" : ""}`}
      aria-label={chart.title.tag}
    >
      <CardHeader tag={chart.title}>
        {isBroken && (
          <button
            type="button"
            class="link explain"
            title="The Overview has the first NaN, the last healthy checkpoint and the debugger's verdict"
            onClick={() => {
              chosenView.value = "Overview";
            }}
          >
            What happened?
          </button>
        )}
        {zoom && (
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(chart.key, null)} />
        )}
        <span class="card-actions">
          {children}
          <SaveMenu chart={chart} zoom={zoom} />
          <IconButton
            icon={isExpanded ? Minimize2 : Maximize2}
            label={isExpanded ? "Leave full screen" : "Full screen"}
            onClick={toggleExpanded}
          />
        </span>
      </CardHeader>
      {lineCount === 0 && <p class="muted">The shown runs have none of this chart's tags.</p>}
      <div class="scalar-plot" hidden={lineCount === 0}>
        <ProblemNote problem={problem} />
        {drawn && drawn.flatteners > 0 && (
          <button
            type="button"
            class="button unflatten"
            title="Switches on Clip outliers"
            onClick={() => setter(clipsOutliers)(true)}
          >
            Fit the axis without {counted(drawn.flatteners, "outlying run")}
          </button>
        )}
        {isOnScreen && drawn && lineCount > 0 && (
          <LineChart
            {...drawn.scene}
            label={`${chart.title.tag} by ${drawn.scene.xName}`}
            cursor={cursor}
            mark={isExpanded || !expanded.value ? markedStep.value : null}
            over={(frame) =>
              drawn.settings.axis.axis === "step" && (
                <CheckpointPins entries={drawn.entries} frame={frame} />
              )
            }
            onZoom={(range) => setZoom(chart.key, range)}
          />
        )}
      </div>
      {drawn?.notes.map((note) => (
        <HistoryNote key={note.text} text={note.text} actions={actionsOf(note)} />
      ))}
      <JoinNote sources={chart.members.flatMap(({ tag }) => tag.sources)} />
      <div
        class="scalar-legend"
        hidden={lineCount === 0}
        style={{ "--rows": Math.min(lineCount, rowsInView) + 1 }}
      >
        {drawn && (
          <Legend
            entries={drawn.entries}
            axis={drawn.settings.axis}
            cursor={cursor}
            rowsInView={rowsInView}
          />
        )}
      </div>
    </section>
  );
}
