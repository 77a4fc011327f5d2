// The one best trial, as the Overview and `check` name it. `tensorloupe best` has the whole order.
import { counted, formatCount, formatNumber } from "../format.ts";
import type { Unit } from "../unit.ts";
import { type Criterion, leadOf } from "./criteria.ts";
import { type Figure, rankTrials } from "./ranking.ts";
import { metricsOf, type Trial, type TrialRun } from "./trials.ts";

export type BestTrial = Figure & {
  name: string;
  /** The part that logs the metric. */
  run: TrialRun;
  criterion: Criterion;
  /** How many trials have the metric, and how many others are as good. */
  rankedCount: number;
  tieCount: number;
};

/** Null if no metric is fit to rank by, or none has a finite value. */
export async function findBestTrial(
  trials: readonly Trial[],
  criteria: readonly Criterion[],
  asking: { unitOf(run: TrialRun): Unit | undefined; purge: boolean },
): Promise<BestTrial | null> {
  const criterion = leadOf(criteria);
  if (!criterion) return null;
  const ranked = await rankTrials(trials, criterion, { ...asking, kind: "best" });
  const [first] = ranked;
  const run = first && metricsOf(first.trial).get(criterion.metric)?.run;
  if (!run || !Number.isFinite(first.value)) return null;
  const { value, step, trial } = first;
  const tieCount = ranked.filter((other) => other.value === value).length - 1;
  return { name: trial.name, run, criterion, value, step, rankedCount: ranked.length, tieCount };
}

/** What follows its name. `hasError` is whether the trial has a finding that is an error. */
export function describeBest(best: Omit<BestTrial, "run">, hasError: boolean): string {
  const { criterion, value, step, rankedCount, tieCount } = best;
  const extreme = criterion.goal === "min" ? "lowest" : "highest";
  const place = step === null ? "" : ` at step ${formatCount(Number(step))}`;
  const figure = `${criterion.metric} is ${formatNumber(value, 4)}${place}`;
  const tie = tieCount > 0 ? `, level with ${counted(tieCount, "other")}` : "";
  return [
    rankedCount > 1
      ? `${figure}, the ${extreme} of the ${formatCount(rankedCount)} runs that log it${tie}.`
      : `${figure}, its ${extreme}. No other run logs it.`,
    criterion.isGuess &&
      `That ${criterion.goal === "min" ? "lower" : "higher"} is better is a guess.`,
    hasError && "This run also has an error.",
  ]
    .filter(Boolean)
    .join(" ");
}
