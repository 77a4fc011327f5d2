import type { Problem } from "#api";
import { groupTrials, type TrialRun, type TrialTraining } from "../engine/joining/trials.ts";
import type { Unit } from "../engine/unit.ts";
import type { Loaded } from "./load.ts";

/** `problems` are those of the configs, each once though a file may serve several trainings. */
export async function trialsOf({ trainings }: Loaded) {
  const units: Unit[] = [];
  const all: TrialTraining[] = [];
  const problems = new Map<string, Problem>();
  for (const { unit, summary } of trainings) {
    const config = await unit.ask("training.config", {});
    for (const problem of config.problems) problems.set(problem.path + problem.message, problem);
    const parts: TrialRun[] = [];
    for (const part of summary.parts) {
      const own = unit.at(part);
      const { tags } = part.summary;
      const hasRecords = tags.some(({ plugin }) => plugin === "hparams");
      parts.push({
        id: units.push(own) - 1,
        name: part.name,
        label: part.label,
        holdsResults: part.holds_results,
        tags,
        hparams: hasRecords ? await own.ask("run.hparams", {}) : undefined,
      });
    }
    const { name } = summary;
    const settings = new Map(config.entries.map((entry) => [entry.key, entry]));
    all.push({ id: all.length, origin: ".", path: name, name, config: settings, parts });
  }

  return {
    trials: groupTrials(all),
    unitOf: ({ id }: TrialRun) => units[id],
    problems: [...problems.values()],
  };
}
