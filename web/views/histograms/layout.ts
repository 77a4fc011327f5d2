// Where the steps and the values of a chart lie on its canvas.
import type { HistogramChart } from "#api";
import { type Axis, gutterFor, pixelOf } from "../../widgets/plot-axes.ts";
import type { Size } from "../../widgets/use-size.ts";
import type { Mode } from "./settings.ts";

export const TOP_PX = 8;
export const PERCENTILES = 9;
const BOTTOM_PX = 20;
const RIGHT_PX = 16;

export type Layout = {
  /** Runs down the canvas for ridges, and across it otherwise. */
  steps: Axis;
  values: Axis;
  /** Of each slice along the axis of steps. */
  places: number[];
  /** The room above the first ridge. */
  ridgeHeight: number;
};

export function layOut(chart: HistogramChart, mode: Mode, { width, height }: Size): Layout {
  const bottom = height - BOTTOM_PX;
  const slices = chart.sizes.length;
  const ridgeHeight = (bottom - TOP_PX) * Math.max(0.3, Math.min(1.2 / slices, 0.6));
  const stepSpan = { ...chart.steps, isWhole: true };
  const hasOneStep = stepSpan.from === stepSpan.to;

  if (mode === "ridges") {
    const start = hasOneStep && slices === 1 ? bottom : TOP_PX + ridgeHeight;
    const steps = { ...stepSpan, start, end: bottom };
    const values = { ...chart.axis, start: gutterFor(steps), end: width - RIGHT_PX };
    // Writes that share the only step are fanned out in their order.
    const places = Array.from(chart.first_steps, (step, i) =>
      hasOneStep ? pixelOf({ ...steps, from: 0, to: slices - 1 }, i) : pixelOf(steps, step),
    );
    return { steps, values, places, ridgeHeight: start - TOP_PX };
  }

  const values = { ...chart.axis, start: bottom, end: TOP_PX };
  // The first and the last column of a heat map get as much room as the others.
  const margin =
    mode === "heat" && !hasOneStep ? (stepSpan.to - stepSpan.from) / (chart.count - 1) / 2 : 0;
  const steps = {
    from: stepSpan.from - margin,
    to: stepSpan.to + margin,
    isWhole: true,
    start: gutterFor(values),
    end: width - RIGHT_PX,
  };
  const places = Array.from(chart.first_steps, (step, i) =>
    pixelOf(steps, (step + (chart.last_steps[i] ?? step)) / 2),
  );
  return { steps, values, places, ridgeHeight };
}

export function sharesOf({ shares, sizes }: HistogramChart, slice: number): Float64Array {
  const bins = shares.length / sizes.length;
  return shares.subarray(slice * bins, (slice + 1) * bins);
}

export const percentilesOf = (chart: HistogramChart, slice: number): Float64Array =>
  chart.percentiles.subarray(slice * PERCENTILES, (slice + 1) * PERCENTILES);

export function nearestSlice({ places }: Layout, pixel: number): number {
  const distances = places.map((place) => Math.abs(place - pixel));
  return distances.lastIndexOf(Math.min(...distances));
}
