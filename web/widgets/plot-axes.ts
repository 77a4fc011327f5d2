// Linear axes for plots that draw themselves on a canvas.
import { formatNumber } from "../engine/format.ts";
import { cssValue } from "./canvas.ts";

/** Lays the values `from` to `to` over the CSS pixels `start` to `end`. */
export type Axis = { from: number; to: number; start: number; end: number; isWhole?: boolean };

/** An axis without a width puts everything in its middle. Halving keeps differences finite. */
export function pixelOf({ from, to, start, end }: Axis, value: number): number {
  const part = to > from ? (value / 2 - from / 2) / (to / 2 - from / 2) : 0.5;
  return start + part * (end - start);
}

export function valueAt({ from, to, start, end }: Axis, pixel: number): number {
  const part = (pixel - start) / (end - start);
  return from * (1 - part) + to * part;
}

/** Round values about `gap` pixels apart or more, each with its label. */
export function ticksOf(axis: Axis, gap: number): { value: number; label: string }[] {
  const { from, to, start, end, isWhole } = axis;
  const room = Math.max(Math.abs(end - start) / gap, 2);
  const least = Math.max(to / room - from / room, isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const spacing = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const values = Array.from({ length: Math.ceil(room) + 1 }, (_, i) =>
    Number(((Math.ceil(from / spacing) + i) * spacing).toPrecision(15)),
  );
  return [...new Set(values)]
    .filter((value) => value >= from && value <= to)
    .map((value) => ({ value, label: labelOf(value) }));
}

function labelOf(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e4 && size < 1e6 && value % 100 === 0) return `${value / 1e3}k`;
  if (size >= 1e6 && size < 1e9 && value % 1e4 === 0) return `${value / 1e6}M`;
  return formatNumber(value, 13);
}

const Y_GAP_PX = 26;
const CHARACTER_PX = 6.4;

const widestLabel = (axis: Axis, gap: number) =>
  Math.max(0, ...ticksOf(axis, gap).map(({ label }) => label.length * CHARACTER_PX));

/** The room that the labels of a y axis need to its left. */
export const gutterFor = (y: Axis): number => Math.max(widestLabel(y, Y_GAP_PX) + 10, 38);

/** Draws the grid, with labels below and to the left. `top` lengthens the upright lines. */
export function drawAxes(context: CanvasRenderingContext2D, x: Axis, y: Axis, top?: number): void {
  const bottom = Math.max(y.start, y.end);
  const upper = top ?? Math.min(y.start, y.end);
  const [line, text] = [cssValue("line"), cssValue("muted")];
  context.font = `10.5px ${cssValue("sans")}`;
  context.textBaseline = "middle";
  context.textAlign = "center";
  for (const { value, label } of ticksOf(x, Math.max(widestLabel(x, 44) + 14, 44))) {
    const at = Math.round(pixelOf(x, value));
    context.fillStyle = line;
    context.fillRect(at, upper, 1, bottom - upper);
    context.fillStyle = text;
    context.fillText(label, at, bottom + 11);
  }
  context.textAlign = "right";
  for (const { value, label } of ticksOf(y, Y_GAP_PX)) {
    const at = Math.round(pixelOf(y, value));
    context.fillStyle = line;
    context.fillRect(x.start, at, x.end - x.start, 1);
    context.fillStyle = text;
    context.fillText(label, x.start - 6, at);
  }
}
