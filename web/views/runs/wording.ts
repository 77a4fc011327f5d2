// How a training's times and steps are put. A text log may have no times.
import type { AttemptSummary } from "#api";
import { formatCount, formatTime } from "../../engine/format.ts";
import type { OpenTraining } from "../../state/units.ts";
import { formatDuration } from "../../widgets/chart/ticks.ts";

const UNKNOWN = "unknown";

export function startOf({ parts, summary }: OpenTraining): string {
  const times = [...parts.map((run) => run.summary.start_time), summary.attempts[0]?.began_at];
  const known = times.filter((time) => typeof time === "number");
  return known.length > 0 ? formatTime(Math.min(...known)) : UNKNOWN;
}

export const durationOf = ({ summary: { duration } }: OpenTraining): string =>
  duration === null ? UNKNOWN : formatDuration(Number(duration.toPrecision(duration < 60 ? 2 : 9)));

export const lastStepOf = ({ summary: { last_step } }: OpenTraining): string =>
  last_step === null ? "–" : formatCount(last_step);

export function stepsOf({ first_step, highest_step }: AttemptSummary): string {
  if (first_step === null || highest_step === null) return "no steps";
  if (first_step === highest_step) return `step ${formatCount(first_step)}`;
  return `steps ${formatCount(first_step)} to ${formatCount(highest_step)}`;
}

export function timesOf({ began_at, ended_at }: AttemptSummary): string {
  if (began_at === null || ended_at === null) return `times ${UNKNOWN}`;
  const [began, ended] = [formatTime(began_at), formatTime(ended_at)];
  const day = began.slice(0, began.indexOf(" ") + 1);
  return began === ended ? began : `${began} to ${ended.replace(day, "")}`;
}
