// Where a series of checkpoints lies on a training's chart. A chart's "step" is whatever the program
// logged, and a checkpoint's number may count steps, epochs or saves. So a place is given only where
// the two agree, and a series may well get none.
import type { Unit } from "../unit.ts";
import type { Milestone } from "./checkpoint-series.ts";
import { closestTo, sharedNames } from "./related.ts";

/** `interval` is the usual distance between two points. */
export type ChartSteps = { first: number; last: number; interval: number };

/** Of the whole line called `name`, as a lone one is "". Null unless it is in the order of its steps. */
export async function stepsOfCurve(
  run: Unit,
  series: number,
  name = "",
): Promise<ChartSteps | null> {
  const track = { series, purge: true, x_axis: "step", pixels: 8 } as const;
  const line = (await run.ask("run.curve", { track })).lines.find((one) => one.name === name);
  // A stroke has only the first NaN of each pixel, so it may stop short of the end.
  const ends = await run.ask("run.at", { track, x: Number.MAX_VALUE });
  const [first, last] = [
    line?.stroke.steps[0],
    ends.find((one) => one.name === name)?.before?.step,
  ];
  if (line?.order !== "steps" || first === undefined || last === undefined) return null;
  return { first, last, interval: (last - first) / Math.max(line.stats.count - 1, 1) };
}

type Counts = Pick<Milestone<unknown>, "step" | "epoch" | "counter">;

/** What must be added to the rising `counts` to give the chart's steps, or null if they do not fit. */
function offsetOf(
  counts: number[],
  isStep: boolean,
  { first, last, interval }: ChartSteps,
): number | null {
  const [lowest = 0, highest = 0] = [counts[0], counts.at(-1)];
  // The chart counts from 0, and the checkpoints count what is complete.
  if (highest === last + 1 && first === 0 && lowest > 0) return -1;
  const gap = counts.reduce(
    (most, count, i) => Math.max(most, count - (counts[i - 1] ?? count)),
    0,
  );
  // In any other unit, the chart would end before the last checkpoint, or after the next was due.
  if (isStep || gap > 1) {
    // A job may stop saving, as when it has broken, but a unit twice as coarse would end halfway.
    const endsNear = last - highest < (gap || highest) || highest > 0.6 * last;
    return highest <= last + Math.max(interval, 1) && endsNear ? 0 : null;
  }
  // Where each epoch is saved, being off by one is being wrong.
  const isSameBase = first > 0 ? highest === last : lowest === 0 && last - highest <= 1;
  return isSameBase && highest <= last ? 0 : null;
}

/** The chart's step for each of a series, oldest first. Null for one that cannot be placed. */
export function placesOnChart(series: readonly Counts[], chart: ChartSteps): (number | null)[] {
  for (const unit of ["step", "epoch", "counter"] as const) {
    const all = series.map((one) => one[unit] ?? Number.NaN);
    // What was saved before the count began again is not on the chart.
    const start = all.findLastIndex((count, i) => count < (all[i - 1] ?? 0));
    const counts = all.map((count, i) => (i >= start && Number.isInteger(count) ? count : null));
    const known = counts.filter((count) => count !== null);
    const offset = known.length > 0 ? offsetOf(known, unit === "step", chart) : null;
    if (offset !== null) return counts.map((count) => (count === null ? null : count + offset));
  }
  return series.map(() => null);
}

/**
 * The one among the folders `saves` into which the training in the folder `own` saved, if that is
 * clear. Each of the two must share more names with the other than any rival does: `ckpts/b` goes with
 * `b/logs`, and not with `a/logs`.
 */
export function savesOfTraining(
  own: string,
  trainings: readonly string[],
  saves: readonly string[],
): string | undefined {
  const sharedBy = (a: string, b: string) =>
    sharedNames(new Set(a.split("/")), new Set(b.split("/")));
  const [only, ...others] = closestTo(own, trainings, saves, sharedBy);
  return others.length === 0 ? only : undefined;
}
