// Linear axes for plots that draw themselves on a canvas.
import { formatNumber } from "../engine/format.ts";
import { cssValue } from "./canvas.ts";
import { linearTicks, placeIn, type Tick, widestLabel } from "./chart/ticks.ts";

/** Lays the values `from` to `to` over the CSS pixels `start` to `end`. */
export type Axis = { from: number; to: number; start: number; end: number; isWhole?: boolean };

/** An axis without a width puts everything in its middle. */
export function pixelOf(axis: Axis, value: number): number {
  const share = axis.to > axis.from ? placeIn(axis, value) : 0.5;
  return axis.start + share * (axis.end - axis.start);
}

export function valueAt({ from, to, start, end }: Axis, pixel: number): number {
  const part = (pixel - start) / (end - start);
  return from * (1 - part) + to * part;
}

/** Round values about `gap` pixels apart or more, each with its label. */
function ticksOf(axis: Axis, gap: number): Tick[] {
  if (axis.from === axis.to) return [{ value: axis.from, label: formatNumber(axis.from, 13) }];
  return linearTicks(axis, Math.abs(axis.end - axis.start) / gap, axis.isWhole ? 1 : 0);
}

const Y_GAP_PX = 26;

/** The room that the labels of a y axis need to its left. */
export const gutterFor = (y: Axis): number => Math.max(widestLabel(ticksOf(y, Y_GAP_PX)) + 10, 38);

/** Draws the grid, with labels below and to the left. `top` lengthens the upright lines. */
export function drawAxes(context: CanvasRenderingContext2D, x: Axis, y: Axis, top?: number): void {
  const bottom = Math.max(y.start, y.end);
  const upper = top ?? Math.min(y.start, y.end);
  const [line, text] = [cssValue("line"), cssValue("muted")];
  context.font = `10.5px ${cssValue("sans")}`;
  context.textBaseline = "middle";
  context.textAlign = "center";
  for (const { value, label } of ticksOf(x, Math.max(widestLabel(ticksOf(x, 44)) + 14, 44))) {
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
