// Draws lines into uPlot's canvas. Its own series share one x array and cannot hold NaN or Inf.
import type uPlot from "uplot";
import { cssValue } from "../canvas.ts";
import type { Line } from "./lines.ts";

/** The room above and below the plot, for the markers of values that have no place in it. */
export const MARKER_LANE_PX = 14;

const SPARSE_PX_PER_POINT = 14;

/** `place` gives a value's position on the y scale, or NaN. */
export function drawLines(plot: uPlot, lines: Line[], place: (value: number) => number): void {
  const { ctx: context, bbox } = plot;
  context.save();
  context.beginPath();
  const overhang = 4 * devicePixelRatio;
  context.rect(bbox.left - overhang, 0, bbox.width + 2 * overhang, context.canvas.height);
  context.clip();
  context.lineJoin = "round";
  for (const line of lines) drawRules(plot, line);
  for (const line of lines) drawMarkers(plot, line, place);
  context.beginPath();
  context.rect(0, bbox.top, context.canvas.width, bbox.height);
  context.clip();
  for (const line of lines) drawStroke(plot, line, place);
  context.restore();
}

function drawRules(plot: uPlot, { rules = [], colour }: Line): void {
  const { ctx: context, bbox } = plot;
  context.beginPath();
  for (const x of rules) {
    context.moveTo(plot.valToPos(x, "x", true), bbox.top);
    context.lineTo(plot.valToPos(x, "x", true), bbox.top + bbox.height);
  }
  context.strokeStyle = colour;
  context.lineWidth = devicePixelRatio;
  context.setLineDash([3 * devicePixelRatio, 3 * devicePixelRatio]);
  context.stroke();
  context.setLineDash([]);
}

function drawStroke(plot: uPlot, { x, y, colour }: Line, place: (value: number) => number): void {
  const context = plot.ctx;
  const widthPx = plot.bbox.width / devicePixelRatio;
  const places = y.map(place);
  const isPlaced = (i: number) => !Number.isNaN(places[i] ?? Number.NaN);
  const path = new Path2D();
  const dots = new Path2D();
  for (const [i, value] of places.entries()) {
    if (!isPlaced(i)) continue;
    const left = plot.valToPos(x[i] ?? 0, "x", true);
    // A point beyond the zoomed range may lie further off than a canvas can draw.
    const top = Math.min(Math.max(plot.valToPos(value, "y", true), -1e6), 1e6);
    if (isPlaced(i - 1)) path.lineTo(left, top);
    else path.moveTo(left, top);
    if (x.length * SPARSE_PX_PER_POINT < widthPx || (!isPlaced(i - 1) && !isPlaced(i + 1))) {
      dots.moveTo(left, top);
      dots.arc(left, top, 2.5 * devicePixelRatio, 0, 2 * Math.PI);
    }
  }
  context.strokeStyle = colour;
  context.fillStyle = colour;
  // A dense envelope is solid anyway, and a hairline is many times faster to draw.
  context.lineWidth = x.length > widthPx ? 1 : 1.5 * devicePixelRatio;
  context.stroke(path);
  context.fill(dots);
}

/** A cross for NaN, and a triangle that points to where any other unplaced value lies. */
function drawMarkers(plot: uPlot, { x, y }: Line, place: (value: number) => number): void {
  const { ctx: context, bbox } = plot;
  const radius = 3.5 * devicePixelRatio;
  const lastDrawn = new Map<string, number>();
  for (const [i, value] of y.entries()) {
    if (!Number.isNaN(place(value))) continue;
    const left = plot.valToPos(x[i] ?? 0, "x", true);
    const kind = Number.isFinite(value) ? "below" : String(value);
    if (left - (lastDrawn.get(kind) ?? -1e9) < 2.5 * radius) continue;
    lastDrawn.set(kind, left);
    const isBelow = value <= 0;
    const top = isBelow ? bbox.top + bbox.height - radius : bbox.top - 2 * radius;
    context.beginPath();
    if (Number.isNaN(value)) {
      for (const side of [-radius, radius]) {
        context.moveTo(left - radius, top - side);
        context.lineTo(left + radius, top + side);
      }
      context.strokeStyle = cssValue("nan");
      context.lineWidth = 1.5 * devicePixelRatio;
      context.stroke();
    } else {
      const tip = isBelow ? radius : -radius;
      context.moveTo(left, top + tip);
      context.lineTo(left - radius * 1.2, top - tip);
      context.lineTo(left + radius * 1.2, top - tip);
      context.fillStyle = cssValue(Number.isFinite(value) ? "muted" : "inf");
      context.fill();
    }
  }
}
