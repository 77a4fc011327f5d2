// A profile's timeline: a lane for each thread and stream, and the arrows from launches to kernels.
import { ChevronDown, ChevronRight, SquareDashed } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { LaneReport, LaunchArrow, PlacedSpan, SpanMove, SpanReport } from "#api";
import { counted, formatCount } from "../../engine/format.ts";
import type { Judged } from "../../state/profile-verdicts.ts";
import { profileRange, profileSpan } from "../../state/profiles.ts";
import { IconButton } from "../../widgets/controls.tsx";
import { type Block, SPAN_ROW_PX } from "../../widgets/timeline/draw.ts";
import { Timeline } from "../../widgets/timeline/timeline.tsx";
import { TRACK_MARGIN_PX, Track } from "../../widgets/timeline/track.tsx";
import type { Zoom } from "../../widgets/timeline/zoom.ts";
import { useQuery } from "../../widgets/use-query.ts";
import { selectRange, showSpan, zoomOf } from "./settings.ts";

const FOLDED_ROWS = 6;
const LANES_AT_A_TIME = 40;
/** Room for the two lines of a label. */
const LEAST_ROWS = 2;
const BORDER_PX = 1;

const KIND_NOTES = { ops: "", frames: "Python calls", echoes: "Ranges and waits" };

/** `rows` is how many of its rows are shown. */
type PlacedLane = { report: LaneReport; rows: number; top: number; height: number };

function placeLanes(reports: LaneReport[], isUnfolded: (lane: number) => boolean): PlacedLane[] {
  let bottom = 0;
  return reports.map((report) => {
    const rows = isUnfolded(report.lane) ? report.rows : Math.min(report.rows, FOLDED_ROWS);
    const height = Math.max(rows, LEAST_ROWS) * SPAN_ROW_PX + 2 * TRACK_MARGIN_PX + BORDER_PX;
    bottom += height;
    return { report, rows, top: bottom - height, height };
  });
}

type OverlayProps = { zoom: Zoom; lanes: PlacedLane[]; arrows: LaunchArrow[]; own: LaunchArrow[] };

/** `own` are the arrows of the chosen span. */
function Overlay({ zoom, lanes, arrows, own }: OverlayProps) {
  const percentAt = (us: number) => `${Math.min(Math.max(zoom.shareAt(us), -1e3), 1e3) * 100}%`;
  function middleOf({ lane, row }: PlacedSpan) {
    const placed = lanes.find(({ report }) => report.lane === lane);
    return (
      placed &&
      placed.top +
        BORDER_PX +
        TRACK_MARGIN_PX +
        (Math.min(row, placed.rows - 1) + 0.5) * SPAN_ROW_PX
    );
  }
  function renderArrow({ call, work }: LaunchArrow, isOwn: boolean) {
    const [y1, y2] = [middleOf(call), middleOf(work)];
    const [x1, x2] = [percentAt(call.start_us), percentAt(work.start_us)];
    // One that comes from out of sight would only cross the others.
    if (y1 === undefined || y2 === undefined || (!isOwn && call.start_us < zoom.fromUs))
      return null;
    return (
      <line
        key={work.span}
        class={isOwn ? "is-own" : ""}
        {...{ x1, y1, x2, y2 }}
        marker-end="url(#profile-arrowhead)"
      />
    );
  }
  const [from, to] = (profileRange.value ?? []).map((us) =>
    Math.min(Math.max(zoom.shareAt(us), 0), 1),
  );
  return (
    <svg class="profile-overlay" aria-hidden="true">
      <marker
        id="profile-arrowhead"
        viewBox="0 0 6 6"
        refX="6"
        refY="3"
        markerWidth="5"
        markerHeight="5"
        orient="auto"
      >
        <path d="M0 0L6 3L0 6z" />
      </marker>
      {from !== undefined && to !== undefined && (
        <rect x={`${from * 100}%`} width={`${(to - from) * 100}%`} height="100%" />
      )}
      <g>{arrows.map((arrow) => renderArrow(arrow, false))}</g>
      <g>{own.map((arrow) => renderArrow(arrow, true))}</g>
    </svg>
  );
}

export function Lanes({ profile, chosen }: { profile: Judged; chosen: SpanReport | undefined }) {
  const { unit, outline } = profile;
  const zoom = zoomOf(profile);
  const place = chosen?.place;
  const [unfolded, setUnfolded] = useState<number[]>([]);
  const [limit, setLimit] = useState(LANES_AT_A_TIME);
  const needed = outline.lanes.findIndex(({ lane }) => lane === place?.lane) + 1;
  const lanes = placeLanes(outline.lanes.slice(0, Math.max(limit, needed)), (lane) =>
    unfolded.includes(lane),
  );
  const { value: arrows = [] } = useQuery(
    () => unit.ask("profile.arrows", { from: zoom.fromUs, to: zoom.toUs }),
    [outline, zoom.fromUs, zoom.toUs],
  );

  const element = useRef<HTMLDivElement>(null);
  const isFoldedAway =
    place !== undefined && place.row >= FOLDED_ROWS && !unfolded.includes(place.lane);
  useEffect(() => {
    if (isFoldedAway) setUnfolded([...unfolded, place.lane]);
  }, [place?.span]);
  useEffect(() => {
    element.current?.querySelector(".timeline-chosen")?.scrollIntoView({ block: "nearest" });
  }, [place?.span, isFoldedAway]);

  const middleUs = place && place.start_us + place.duration_us / 2;
  const isInSight = middleUs !== undefined && middleUs >= zoom.fromUs && middleUs <= zoom.toUs;
  const focusUs = isInSight ? middleUs : zoom.middleUs;

  function keysOf(lane: number, blocks: Block[]) {
    const isHere = place?.lane === lane;
    const chooseFirst = () => {
      profileSpan.value = blocks[0]?.span ?? null;
    };
    const step = (move: SpanMove) => async () => {
      if (!isHere) return chooseFirst();
      const next = await unit.ask("profile.span", { span: place.span, move }).catch(() => null);
      if (!next) return;
      profileSpan.value = next.place.span;
      const { start_us, duration_us } = next.place;
      if (start_us > zoom.toUs || start_us + duration_us < zoom.fromUs) zoom.reveal(start_us);
    };
    return {
      ArrowLeft: step("previous"),
      ArrowRight: step("next"),
      ArrowUp: step("out"),
      ArrowDown: step("in"),
      Enter: () => (isHere ? showSpan(profile, place) : chooseFirst()),
    };
  }

  function renderLane({
    report: { lane, process, thread, kind, rows: allRows },
    rows,
    height,
  }: PlacedLane) {
    const isOpen = unfolded.includes(lane);
    const Chevron = isOpen ? ChevronDown : ChevronRight;
    const [title, note] =
      kind === "ops" ? [thread, process] : [KIND_NOTES[kind], `${process}, ${thread}`];
    const label = (
      <>
        <b class="clipped">{title}</b>
        <span class="muted clipped">{note}</span>
      </>
    );
    return (
      <div class="timeline-lane" key={lane} style={{ height: `${height}px` }}>
        {allRows > FOLDED_ROWS ? (
          <button
            type="button"
            class="timeline-label"
            title={`${title}, ${note}`}
            aria-expanded={isOpen}
            onClick={() =>
              setUnfolded(isOpen ? unfolded.filter((one) => one !== lane) : [...unfolded, lane])
            }
          >
            {label}
            <span class="profile-fold">
              <Chevron size={13} /> {isOpen ? "Fold" : counted(allRows - rows, "more row")}
            </span>
          </button>
        ) : (
          <div class="timeline-label" title={`${title}, ${note}`}>
            {label}
          </div>
        )}
        <Track
          zoom={zoom}
          rows={rows}
          ask={async (view) => ({ ops: await unit.ask("profile.lane", { ...view, lane }) })}
          inputs={[outline]}
          chosen={
            place?.lane === lane && place.row < rows
              ? { row: place.row, fromUs: place.start_us, toUs: place.start_us + place.duration_us }
              : undefined
          }
          focusUs={focusUs}
          onPick={({ block }) => {
            profileSpan.value = block?.span ?? null;
          }}
          onSelect={selectRange}
          keys={(blocks) => keysOf(lane, blocks)}
          aria={{ "aria-label": `${title}, ${note}` }}
        />
      </div>
    );
  }

  const hidden = outline.lanes.length - lanes.length;
  return (
    <Timeline
      title="Timeline"
      hint="Click a span, drag to zoom, or drag with Shift to sum up."
      zoom={zoom}
      focusUs={focusUs}
      tools={
        <IconButton
          icon={SquareDashed}
          label="Sum up what is in view"
          onClick={() => selectRange([zoom.fromUs, zoom.toUs])}
        />
      }
    >
      <div class="profile-lanes" ref={element}>
        {lanes.map(renderLane)}
        <Overlay zoom={zoom} lanes={lanes} arrows={arrows} own={chosen?.arrows ?? []} />
      </div>
      {hidden > 0 && (
        <button
          type="button"
          class="link profile-more"
          onClick={() => setLimit(lanes.length + LANES_AT_A_TIME)}
        >
          Show more lanes ({formatCount(hidden)} left)
        </button>
      )}
      {hidden === 0 && outline.lane_count > lanes.length && (
        <p class="muted profile-more">
          {counted(outline.lane_count - lanes.length, "more lane")} count everywhere else, but are
          not drawn.
        </p>
      )}
    </Timeline>
  );
}
