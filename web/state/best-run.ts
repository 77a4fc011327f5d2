// The best of all open trainings, as `tensorloupe best` has it.
import { computed } from "@preact/signals";
import { type Criterion, criteriaOf, leadOf } from "../engine/joining/criteria.ts";
import { type Figure, rankTrials } from "../engine/joining/ranking.ts";
import { metricsOf } from "../engine/joining/trials.ts";
import { trials } from "./hparams.ts";
import { purge } from "./settings.ts";
import { type OpenRun, runs } from "./units.ts";

/** Of every metric, the most telling first. It changes whenever a training does. */
export const criteria = computed(() => criteriaOf(trials.value));

export type BestRun = Figure & {
  name: string;
  /** The part that logs the metric. It leads to its training. */
  run: OpenRun;
  criterion: Criterion;
  /** How many trainings have the metric, and how many others are as good. */
  rankedCount: number;
  tieCount: number;
};

/** Null if no metric is fit to rank by, or none has a finite value. Ask again when `criteria` changes. */
export async function findBestRun(): Promise<BestRun | null> {
  const criterion = leadOf(criteria.value);
  if (!criterion) return null;
  const byId = new Map(runs.value.map((run) => [run.id, run]));
  const ranked = await rankTrials(trials.value, criterion, {
    unitOf: ({ id }) => byId.get(id)?.unit,
    kind: "best",
    purge: purge.value,
  });
  const [first] = ranked;
  const run = first && byId.get(metricsOf(first.trial).get(criterion.metric)?.run.id ?? -1);
  if (!run || !Number.isFinite(first.value)) return null;
  const { value, step, trial } = first;
  const tieCount = ranked.filter((other) => other.value === value).length - 1;
  return { name: trial.name, run, criterion, value, step, rankedCount: ranked.length, tieCount };
}
