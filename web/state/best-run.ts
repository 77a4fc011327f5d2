// The best of all open trainings, as `tensorloupe best` has it.
import { computed } from "@preact/signals";
import { type BestTrial, findBestTrial } from "../engine/joining/best-trial.ts";
import { criteriaOf } from "../engine/joining/criteria.ts";
import { trials } from "./hparams.ts";
import { purge } from "./settings.ts";
import { type OpenRun, runs } from "./units.ts";

/** Of every metric, the most telling first. It changes whenever a training does. */
export const criteria = computed(() => criteriaOf(trials.value));

/** `run` leads to its training. */
export type BestRun = Omit<BestTrial, "run"> & { run: OpenRun };

/** Ask again when `criteria` changes. */
export async function findBestRun(): Promise<BestRun | null> {
  const byId = new Map(runs.value.map((run) => [run.id, run]));
  const best = await findBestTrial(trials.value, criteria.value, {
    unitOf: ({ id }) => byId.get(id)?.unit,
    purge: purge.value,
  });
  const run = best && byId.get(best.run.id);
  return run ? { ...best, run } : null;
}
