import { computed } from "@preact/signals";
import { useMemo, useRef, useState } from "preact/hooks";
import { counted } from "../../engine/format.ts";
import { EmptyState } from "../../widgets/controls.tsx";
import { useSize } from "../../widgets/use-size.ts";
import { LogSwitch, parallelColumns, scaleOf, spacedTicks, TickLabel } from "./axes.tsx";
import type { Column } from "./columns.ts";
import { parseCondition } from "./conditions.ts";
import { Marks } from "./marks.tsx";
import { namedRows } from "./rows.ts";
import type { Scale } from "./scale.ts";
import { conditions } from "./settings.ts";

const LEAST_GAP_PX = 104;
const TOP_PX = 58;
const BOTTOM_PX = 18;
/** A press that moves less than this is a click. */
const LEAST_DRAG_PX = 4;

const axes = computed(() =>
  parallelColumns.value.map((column) => ({ column, scale: scaleOf(column) })),
);

type Span = { from: number; to: number };

/** The stretches of an axis whose cells pass its column's filter. */
function passingSpans({ key, cellOf }: Column, scale: Scale): Span[] {
  const test = parseCondition(conditions.get(key));
  if (!test) return [];
  const places = new Map(
    namedRows.value.map(cellOf).map((cell) => [scale.place(cell), test(cell)]),
  );
  const spans: Span[] = [];
  let open: Span | undefined;
  for (const [at, passes] of [...places].sort(([a], [b]) => a - b)) {
    if (!passes) open = undefined;
    else if (open) open.to = at;
    else {
      open = { from: at, to: at };
      spans.push(open);
    }
  }
  return spans;
}

type AxisProps = { column: Column; scale: Scale; x: number; gapPx: number; lengthPx: number };

/** Dragging along it sets its column's filter, and a click clears that. */
function Axis({ column, scale, x, gapPx, lengthPx }: AxisProps) {
  const line = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<Span | null>(null);
  const placeOf = ({ clientY }: PointerEvent) =>
    ((line.current?.getBoundingClientRect().bottom ?? 0) - clientY) / lengthPx;
  const ordered = ({ from, to }: Span) => ({ from: Math.min(from, to), to: Math.max(from, to) });
  const isClick = ({ from, to }: Span) => Math.abs(to - from) * lengthPx < LEAST_DRAG_PX;

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setDrag({ from: placeOf(event), to: placeOf(event) });
  }
  function onPointerMove(event: PointerEvent) {
    if (!drag) return;
    const next = { from: drag.from, to: placeOf(event) };
    const { from, to } = ordered(next);
    setDrag(next);
    if (!isClick(next)) conditions.set(column.key, scale.conditionBetween(from, to));
  }
  function onPointerUp() {
    if (drag && isClick(drag)) conditions.set(column.key, "");
    setDrag(null);
  }

  const px = (at: number) => `${Math.min(Math.max(at, 0), 1) * lengthPx}px`;
  const spans = drag && !isClick(drag) ? [ordered(drag)] : passingSpans(column, scale);
  const isMetric = column.kind !== "hparam";
  return (
    <div class="hp-axis" style={{ left: `${x - gapPx / 2}px`, width: `${gapPx}px` }}>
      <h3 class="clipped" title={[column.title, column.about].filter(Boolean).join("\n")}>
        {column.name}
      </h3>
      <p class="muted">
        {isMetric && column.heading.toLowerCase()}
        <LogSwitch column={column} scale={scale} />
      </p>
      <div ref={line} class="hp-axis-line" style={{ top: `${TOP_PX}px`, height: `${lengthPx}px` }}>
        {spans.map(({ from, to }, i) => (
          <div key={i} class="hp-brush" style={{ bottom: px(from), top: px(1 - to) }} />
        ))}
        {spacedTicks(scale, lengthPx, () => 15).map((tick) => (
          <TickLabel
            key={tick.at}
            tick={tick}
            style={{ bottom: px(tick.at), maxWidth: `${Math.max(gapPx / 2 - 10, 66)}px` }}
          />
        ))}
        <div
          class="hp-grip"
          title="Drag to filter. Click to clear."
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onPointerCancel={() => setDrag(null)}
        />
      </div>
    </div>
  );
}

export function ParallelPlot() {
  const frame = useRef<HTMLDivElement>(null);
  const { width: frameWidth, height } = useSize(frame);
  const [all, rows] = [axes.value, namedRows.value];
  const margin = 24;
  const gapPx = Math.max((frameWidth - margin) / Math.max(all.length, 1), LEAST_GAP_PX);
  const width = Math.floor(gapPx * all.length + margin);
  const lengthPx = Math.max(height - TOP_PX - BOTTOM_PX, 1);
  const xOf = (i: number) => Math.round(margin + gapPx * (i + 0.5));
  const marks = useMemo(
    () =>
      rows.map((row) => ({
        row,
        points: all.map(({ column, scale }, i) => ({
          x: xOf(i),
          y: TOP_PX + lengthPx * (1 - scale.place(column.cellOf(row))),
        })),
      })),
    [all, rows, gapPx, lengthPx],
  );
  return (
    <div ref={frame} class="hp-plot hp-parallel">
      {all.length === 0 ? (
        <EmptyState>No axis is chosen. Tick some under Axes.</EmptyState>
      ) : (
        <div class="hp-canvas" style={{ width: `${width}px` }}>
          <Marks
            label={`Parallel coordinates of ${counted(rows.length, "run")}`}
            size={{ width, height }}
            marks={marks}
            columns={parallelColumns.value}
          />
          {all.map((axis, i) => (
            <Axis key={axis.column.key} {...axis} x={xOf(i)} gapPx={gapPx} lengthPx={lengthPx} />
          ))}
        </div>
      )}
    </div>
  );
}
