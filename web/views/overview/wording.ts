// The Overview's sentences about the scalars of a training.
import type { Breakdown, ChartSpot, Restart, TrainingSummary } from "#api";
import { counted, formatCount, formatNumber } from "../../engine/format.ts";

/** "loss", or "loss (writer 2)". */
export const curveOf = ({ metric, line }: ChartSpot): string =>
  line ? `${metric} (${line})` : metric;

/** Where steps go back or never move, a step alone does not tell the place. */
export function placeOf({ step, x }: ChartSpot): string {
  const position = x === step ? "" : ` (position ${formatCount(x)} in order of writing)`;
  return `step ${formatCount(step)}${position}`;
}

export const breakOf = (spot: ChartSpot, value: number): string =>
  `${curveOf(spot)} is ${formatNumber(value)} at ${placeOf(spot)}`;

/** What follows breakOf(). */
export function sequelOf(breakdown: Breakdown): string {
  const { first, value, first_nan_step, count, points, ends_finite, is_routine } = breakdown;
  const turns =
    !Number.isNaN(value) && first_nan_step !== null
      ? `, and NaN at step ${formatCount(first_nan_step)}`
      : "";
  // Of several lines, the one that broke first need not be one that stays broken.
  const subject = first.line && !ends_finite ? `At least one ${first.line.split(" ")[0]}` : "It";
  const share = `${formatCount(count)} of ${counted(points, "point")}`;
  const fate =
    count === points
      ? "It is never finite."
      : `${subject} ${ends_finite ? "recovers" : "does not recover"} (${share}).`;
  const comfort = is_routine ? " That is often routine outside losses and gradients." : "";
  return `${turns}. ${fate}${comfort}`;
}

/** `act` is the link, and `sequel` ends its sentence. */
export function restartOf({ resumed, reached_step }: Restart, { attempts }: TrainingSummary) {
  const step = formatCount(resumed.step);
  if (reached_step === null) return { act: `Restarted at step ${step}`, sequel: "." };
  const reached = formatCount(reached_step);
  if (reached_step < resumed.step)
    return { act: `Resumed at step ${step}`, sequel: ` after step ${reached}.` };
  const isFromStart = resumed.step <= (attempts[0]?.first_step ?? 0);
  const lost = reached_step === resumed.step ? "that step" : `steps ${step} to ${reached}`;
  return {
    act: `${isFromStart ? "Started again at" : "Went back to"} step ${step}`,
    sequel: ` after step ${reached}, superseding ${lost}.`,
  };
}
