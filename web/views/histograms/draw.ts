// The three ways to draw a series of histograms.
import type { HistogramChart } from "#api";
import { cssValue } from "../../widgets/canvas.ts";
import { drawAxes, pixelOf } from "../../widgets/plot-axes.ts";
import { type Layout, PERCENTILES, percentilesOf, sharesOf, TOP_PX } from "./layout.ts";
import type { Mode } from "./settings.ts";

export type Scene = { chart: HistogramChart; mode: Mode; layout: Layout; colour: string };
type Context = CanvasRenderingContext2D;

/** Half the width of the bands of a lone step. */
const LONE_BAND_PX = 14;
/** A canvas loses shapes whose corners lie very far outside it. */
const FAR_PX = 1e5;

const peakOf = (shares: Float64Array) => Math.max(...shares);

/** Ridges share one scale, but a spike such as a bias that starts at zero does not set it. */
function ridgePaths({ chart, layout }: Scene): Path2D[] {
  const { places, values, ridgeHeight } = layout;
  const peaks = places.map((_, slice) => peakOf(sharesOf(chart, slice)));
  const typical = peaks.toSorted((a, b) => a - b)[Math.floor((peaks.length - 1) / 2)] ?? 0;
  const fullHeight = Math.min(Math.max(...peaks), typical * 2);
  return places.map((base, slice) => {
    const shares = sharesOf(chart, slice);
    const scale = ridgeHeight / (Math.max(fullHeight, peaks[slice] ?? 0) || 1);
    const binWidth = (values.end - values.start) / shares.length;
    const path = new Path2D();
    const first = shares.findIndex((share) => share > 0);
    const last = shares.findLastIndex((share) => share > 0);
    if (first < 0) return path;
    path.moveTo(values.start + first * binWidth, base);
    for (let bin = first; bin <= last; bin++) {
      path.lineTo(values.start + (bin + 0.5) * binWidth, base - (shares[bin] ?? 0) * scale);
    }
    path.lineTo(values.start + (last + 1) * binWidth, base);
    path.closePath();
    return path;
  });
}

function drawRidges(context: Context, scene: Scene): void {
  const surface = cssValue("surface");
  const paths = ridgePaths(scene);
  context.lineJoin = "round";
  context.strokeStyle = scene.colour;
  for (const [slice, path] of paths.entries()) {
    context.globalAlpha = 0.9;
    context.fillStyle = surface;
    context.fill(path);
    context.globalAlpha = 0.1 + (0.4 * (slice + 1)) / paths.length;
    context.fillStyle = scene.colour;
    context.fill(path);
    context.globalAlpha = 1;
    context.stroke(path);
  }
}

const faultsOf = ({ nan, infinite, malformed }: HistogramChart) =>
  [
    [infinite.steps, "inf"],
    [malformed.steps, "nan"],
    [nan.steps, "nan"],
  ] as const;

/** A column reaches halfway to its neighbours, and is shaded against its own fullest bin. */
function drawHeatMap(context: Context, { chart, layout, colour }: Scene): void {
  const { steps, values, places } = layout;
  const snap = (pixel: number) => Math.round(pixel * devicePixelRatio) / devicePixelRatio;
  const faults = faultsOf(chart).flatMap(([all]) => Array.from(all, (at) => pixelOf(steps, at)));
  const stops = [...places, ...faults].sort((a, b) => a - b);
  context.fillStyle = colour;
  for (const [slice, place] of places.entries()) {
    const before = stops.findLast((stop) => stop < place);
    const after = stops.find((stop) => stop > place);
    const left = snap(before === undefined ? steps.start : (before + place) / 2);
    const right = snap(after === undefined ? steps.end : (after + place) / 2);
    const shares = sharesOf(chart, slice);
    const peak = peakOf(shares);
    const edge = (bin: number) =>
      snap(values.start + ((values.end - values.start) * bin) / shares.length);
    for (const [bin, share] of shares.entries()) {
      if (share <= 0) continue;
      context.globalAlpha = 0.1 + 0.9 * (share / peak) ** 0.7;
      context.fillRect(left, edge(bin + 1), Math.max(right - left, 1), edge(bin) - edge(bin + 1));
    }
  }
}

function drawBands(context: Context, { chart, layout, colour }: Scene): void {
  const { steps, values, places } = layout;
  function edge(percentile: number): [number, number][] {
    return places.flatMap((x, slice) => {
      const exact = pixelOf(values, percentilesOf(chart, slice)[percentile] ?? 0);
      const y = Math.max(Math.min(exact, FAR_PX), -FAR_PX);
      const xs = places.length === 1 ? [x - LONE_BAND_PX, x + LONE_BAND_PX] : [x];
      return xs.map((at): [number, number] => [at, y]);
    });
  }
  function trace(corners: [number, number][]) {
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(x, y);
  }
  context.beginPath();
  context.rect(steps.start, values.end - 1, steps.end - steps.start, values.start - values.end + 2);
  context.clip();
  context.fillStyle = colour;
  context.strokeStyle = colour;
  const median = (PERCENTILES - 1) / 2;
  for (let band = 0; band < median; band++) {
    context.globalAlpha = 0.13 + band * 0.04;
    trace([...edge(band), ...edge(PERCENTILES - 1 - band).reverse()]);
    context.fill();
  }
  context.lineJoin = "round";
  for (const percentile of [0, median, PERCENTILES - 1]) {
    context.globalAlpha = percentile === median ? 1 : 0.35;
    context.lineWidth = percentile === median ? 1.5 : 1;
    trace(edge(percentile));
    context.stroke();
  }
}

/** Adds to the path a band across the plot, between two places along the axis of steps. */
function across(context: Context, { mode, layout: { values } }: Scene, from: number, to: number) {
  if (mode === "ridges") context.rect(values.start, from, values.end - values.start, to - from);
  else context.rect(from, values.end, to - from, values.start - values.end);
}

function drawFaults(context: Context, scene: Scene): void {
  const { steps, values } = scene.layout;
  for (const [faultySteps, tone] of faultsOf(scene.chart)) {
    const places = Array.from(faultySteps, (step) => Math.round(pixelOf(steps, step)));
    context.fillStyle = cssValue(tone);
    context.globalAlpha = places.length > 20 ? 0.2 : 0.6;
    context.beginPath();
    for (const place of places) across(context, scene, place, place + 1);
    context.fill();
    context.globalAlpha = 1;
    for (const place of places) {
      if (scene.mode === "ridges") context.fillRect(values.end + 2, place - 2, 5, 5);
      else context.fillRect(place - 2, values.end - 7, 5, 5);
    }
  }
}

export function drawChart(context: Context, scene: Scene): void {
  const { steps, values } = scene.layout;
  if (scene.mode === "ridges") drawAxes(context, values, steps, TOP_PX);
  else drawAxes(context, steps, values);
  context.save();
  ({ ridges: drawRidges, heat: drawHeatMap, bands: drawBands })[scene.mode](context, scene);
  context.restore();
  drawFaults(context, scene);
}

/** Marks the slice that is read out, and the stretch that is being dragged over. */
export function drawCursor(
  context: Context,
  scene: Scene,
  slice: number | null,
  drag: { from: number; to: number } | null,
): void {
  const place = slice === null ? undefined : scene.layout.places[slice];
  context.fillStyle = cssValue("text");
  context.strokeStyle = cssValue("text");
  if (slice !== null && place !== undefined) {
    context.lineJoin = "round";
    if (scene.mode === "ridges") context.stroke(ridgePaths(scene)[slice] ?? new Path2D());
    context.globalAlpha = 0.5;
    across(context, scene, place - 0.5, place + 0.5);
    context.fill();
  }
  if (!drag) return;
  context.beginPath();
  across(context, scene, drag.from, drag.to);
  context.globalAlpha = 0.16;
  context.fillStyle = cssValue("accent");
  context.fill();
}
