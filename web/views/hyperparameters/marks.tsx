// Draws one mark for each run, as a line through points or as a dot, and tells which is pointed at.

import { computed } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { cssValue, useCanvas } from "../../widgets/canvas.ts";
import { toneOf } from "../../widgets/tone.ts";
import type { Size } from "../../widgets/use-size.ts";
import { compareCells } from "./cells.ts";
import type { Column } from "./columns.ts";
import { bestFirst, hoveredId, leadColumn, matchingRows, selectedId } from "./ranking.ts";
import { colouring, colourOfRow, type Row, shownStateOf } from "./rows.ts";
import "./plots.css";

export type Point = { x: number; y: number };
export type Mark = { row: Row; points: Point[] };

const REACH_PX = 10;
const MOST_TOOLTIP_LINES = 16;

/** From 0 for the worst to 1 for the best. The ends match `.hp-ramp`. Both themes can show it. */
const rampColour = (share: number) => `oklch(${0.56 + 0.16 * share} 0.16 ${320 - 175 * share})`;

/** The matching rows that have a colour, in the order of drawing. The others are grey. */
const colours = computed(() => {
  const lead = leadColumn.value;
  if (colouring.value === "run" || !lead) {
    return new Map(matchingRows.value.filter(shownStateOf).map((row) => [row, colourOfRow(row)]));
  }
  // By rank, so that one run that diverged does not leave all others the same colour.
  const ranked = matchingRows.value
    .filter((row) => Number.isFinite(lead.cellOf(row)?.number))
    .sort((a, b) => compareCells(lead.cellOf(a), lead.cellOf(b), -bestFirst(lead)));
  const ranks = new Map(ranked.map((row, rank) => [lead.cellOf(row)?.number, rank + 1]));
  const shareOf = (row: Row) => (ranks.get(lead.cellOf(row)?.number) ?? 0) / ranked.length;
  return new Map(ranked.map((row) => [row, rampColour(shareOf(row))]));
});

const markedColour = (row: Row) => colours.value.get(row) ?? colourOfRow(row);

function drawMark(
  context: CanvasRenderingContext2D,
  points: Point[],
  colour: string,
  size: number,
) {
  const [first, second] = points;
  context.beginPath();
  if (first && !second) {
    context.arc(first.x, first.y, 2 + 1.5 * size, 0, 2 * Math.PI);
    context.fillStyle = colour;
    context.fill();
  } else {
    for (const { x, y } of points) context.lineTo(x, y);
    context.lineWidth = size;
    context.strokeStyle = colour;
    context.stroke();
  }
}

function drawMarks(context: CanvasRenderingContext2D, marks: Mark[], matching: Set<Row>) {
  const grey = cssValue("muted");
  const isCrowded = matching.size > 200;
  // Lines of one device pixel are drawn many times as fast as wider ones.
  const thin = 1 / devicePixelRatio;
  for (const { row, points } of marks) {
    if (colours.value.has(row)) continue;
    const alpha = matching.has(row) ? 0.5 : 0.14;
    context.globalAlpha = marks.length > 200 && points.length > 1 ? alpha / 3 : alpha;
    drawMark(context, points, grey, points.length > 1 && marks.length > 200 ? thin : 1);
  }
  const pointsOf = new Map(marks.map(({ row, points }) => [row, points]));
  context.globalAlpha = colours.value.size > 200 ? 0.55 : 0.85;
  for (const [row, colour] of colours.value) {
    drawMark(context, pointsOf.get(row) ?? [], colour, isCrowded ? thin : 1.5);
  }
}

function distanceTo({ x, y }: Point, points: Point[]): number {
  const after = points.findIndex((point) => point.x >= x);
  const [a, b] = after < 0 ? [undefined, points.at(-1)] : [points[after - 1], points[after]];
  if (!b) return Infinity;
  if (!a) return Math.hypot(b.x - x, b.y - y);
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  return Math.abs(dy * (x - a.x) - dx * (y - a.y)) / Math.hypot(dx, dy);
}

function Tooltip({
  row,
  columns,
  at,
  size,
}: {
  row: Row;
  columns: Column[];
  at: Point;
  size: Size;
}) {
  const side = at.x > size.width / 2 ? { right: size.width - at.x } : { left: at.x };
  const style = {
    ...Object.fromEntries(Object.entries(side).map(([name, px]) => [name, `${px + 16}px`])),
    top: `${at.y}px`,
    translate: `0 ${(-100 * at.y) / size.height}%`,
  };
  return (
    <div class="hp-tooltip" role="tooltip" style={style}>
      <h3 class="clipped">
        <span class="swatch" style={{ background: markedColour(row) }} /> {row.name}
      </h3>
      {columns.slice(-MOST_TOOLTIP_LINES).map(({ key, title, cellOf }) => (
        <p key={key}>
          <span class="clipped muted">{title}</span>
          <span class={`clipped ${toneOf(cellOf(row)?.number)}`}>{cellOf(row)?.label ?? "–"}</span>
        </p>
      ))}
    </div>
  );
}

type Props = {
  label: string;
  size: Size;
  /** Their points go from left to right. */
  marks: Mark[];
  /** Those that the tooltip lists. */
  columns: Column[];
};

/** Pointing and choosing redraw a layer of their own, which holds two marks at most. */
function Highlights({ size, marks, columns }: Omit<Props, "label">) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<Point | null>(null);
  const [selected, hovered] = [selectedId.value, hoveredId.value].map((id) =>
    marks.find(({ row }) => row.id === id),
  );
  function draw(context: CanvasRenderingContext2D) {
    context.lineJoin = "round";
    for (const { row, points } of [selected, hovered].flatMap((mark) => mark ?? [])) {
      drawMark(context, points, cssValue("surface"), points.length > 1 ? 7 : 4.5);
      drawMark(context, points, cssValue("text"), points.length > 1 ? 4.5 : 3.5);
      drawMark(context, points, markedColour(row), 2.5);
    }
  }
  useCanvas(canvas, size, draw, [selected, hovered, colours.value]);

  function pointAt({ offsetX: x, offsetY: y }: MouseEvent): number | null {
    const matching = new Set(matchingRows.value);
    let nearest = { id: null as number | null, distance: REACH_PX };
    for (const { row, points } of marks) {
      const distance = matching.has(row) ? distanceTo({ x, y }, points) : Infinity;
      if (distance < nearest.distance) nearest = { id: row.id, distance };
    }
    setPointer({ x, y });
    hoveredId.value = nearest.id;
    return nearest.id;
  }
  function onPointerLeave() {
    setPointer(null);
    hoveredId.value = null;
  }
  useEffect(() => onPointerLeave, []);
  function onClick(event: MouseEvent) {
    selectedId.value = pointAt(event);
  }

  return (
    <>
      <canvas
        ref={canvas}
        class={`hp-layer ${pointer && hovered ? "is-pointing" : ""}`}
        onPointerMove={pointAt}
        onPointerLeave={onPointerLeave}
        onClick={onClick}
      />
      {pointer && hovered && (
        <Tooltip row={hovered.row} columns={columns} at={pointer} size={size} />
      )}
    </>
  );
}

/** Fills its positioned parent. Runs that the filters leave out stay as faint context. */
export function Marks({ label, ...props }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const matching = matchingRows.value;
  const draw = (context: CanvasRenderingContext2D) =>
    drawMarks(context, props.marks, new Set(matching));
  useCanvas(canvas, props.size, draw, [props.marks, matching, colours.value]);
  return (
    <>
      <canvas ref={canvas} class="hp-layer" role="img" aria-label={label} />
      <Highlights {...props} />
    </>
  );
}
