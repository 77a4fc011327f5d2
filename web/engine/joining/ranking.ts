// Trials in order of a metric, and their settings in order of its mean over the seeds.
import type { Goal, MetricStats } from "#api";
import type { Unit } from "../unit.ts";
import type { Criterion } from "./criteria.ts";
import { compareNames } from "./natural-order.ts";
import { metricsOf, type Trial, type TrialRun } from "./trials.ts";

/** Which figure of a metric counts. "tail" is the mean of its last points. */
export const FIGURES = ["best", "last", "tail"] as const;
export type FigureKind = (typeof FIGURES)[number];

/** `step` is in decimal, and null for the NaN of a dead run. */
export type Figure = { value: number; step: string | null };

const DEAD: Figure = { value: Number.NaN, step: null };

/** Undefined if only a placeholder was logged. Where nothing is finite, the last value says why. */
export function figureOf(stats: MetricStats, kind: FigureKind, goal: Goal): Figure | undefined {
  if (kind === "best") return stats[goal] ?? figureOf(stats, "last", goal);
  return stats.is_dead ? DEAD : (stats[kind] ?? undefined);
}

/** Whether it ends in NaN, an infinity or a dead run's 0, however good it was before. */
export const endsBadly = ({ is_dead, last }: MetricStats): boolean =>
  is_dead || !Number.isFinite(last?.value ?? 0);

/** Negative if `a` is better. What is not finite comes last. */
function compareByGoal(a: number, b: number, goal: Goal): number {
  if (!Number.isFinite(a) || !Number.isFinite(b))
    return Number(Number.isFinite(b)) - Number(Number.isFinite(a));
  return goal === "min" ? a - b : b - a;
}

export type RankedTrial = Figure & { trial: Trial; stats: MetricStats };

type Asking = { unitOf(run: TrialRun): Unit | undefined; kind: FigureKind; purge: boolean };

/** The best first, and ties in order of name. A trial without the metric is left out. */
export async function rankTrials(
  trials: readonly Trial[],
  { metric, goal }: Pick<Criterion, "metric" | "goal">,
  { unitOf, kind, purge }: Asking,
): Promise<RankedTrial[]> {
  const rankedOf = async (trial: Trial) => {
    const source = metricsOf(trial).get(metric);
    const unit = source && unitOf(source.run);
    if (!unit) return [];
    const [stats] = await unit.ask("run.metric_stats", { series: [source.tag.series], purge });
    const figure = stats && figureOf(stats, kind, goal);
    return figure ? [{ ...figure, trial, stats }] : [];
  };
  return (await Promise.all(trials.map(rankedOf)))
    .flat()
    .sort(
      (a, b) => compareByGoal(a.value, b.value, goal) || compareNames(a.trial.name, b.trial.name),
    );
}

/** `mean` is NaN unless every seed's value is finite, and `error`, its standard error, for one seed too. */
export type RankedSetting<Seed> = { name: string; seeds: Seed[]; mean: number; error: number };

/** The best first. `settings` are by the id of a trial, and `unit` is any that is open. */
export async function rankSettings<Seed extends { trial: Trial; value: number }>(
  ranked: readonly Seed[],
  settings: ReadonlyMap<number, string>,
  goal: Goal,
  unit: Unit,
): Promise<RankedSetting<Seed>[]> {
  const groups = new Map<string, Seed[]>();
  for (const seed of ranked) {
    const name = settings.get(seed.trial.id);
    if (name !== undefined && !groups.get(name)?.push(seed)) groups.set(name, [seed]);
  }
  const summarise = async ([name, seeds]: [string, Seed[]]) => {
    const values = seeds.map(({ value }) => value);
    if (!values.every(Number.isFinite)) return { name, seeds, mean: Number.NaN, error: Number.NaN };
    const { centre, high } = await unit.ask("spread", { values, centre: "mean", width: "error" });
    return { name, seeds, mean: centre, error: values.length > 1 ? high - centre : Number.NaN };
  };
  return (await Promise.all([...groups].map(summarise))).sort(
    (a, b) => compareByGoal(a.mean, b.mean, goal) || compareNames(a.name, b.name),
  );
}
