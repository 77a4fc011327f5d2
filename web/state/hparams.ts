// The hyperparameters of the open runs, and the trials that the runs make up.
import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { Problem, RunHparams } from "#api";
import { groupTrials, type Trial, type TrialRun } from "../engine/joining/trials.ts";
import { makeProblem } from "../engine/problem.ts";
import { RunAnswers } from "./run-answers.ts";
import { runs } from "./units.ts";

const records = new RunAnswers<RunHparams>();

effect(() => {
  records.want(
    runs.value
      .filter((run) => run.summary.tags.some((tag) => tag.plugin === "hparams"))
      .map((run) => ({ run, ask: () => run.unit.ask("run.hparams", {}) })),
  );
});

export const trialRuns: ReadonlySignal<TrialRun[]> = computed(() =>
  runs.value.map(({ id, origin, name, part, summary }) => ({
    id,
    origin,
    name,
    path: part.name,
    tags: summary.tags,
    hparams: records.answers.value.get(id)?.value,
  })),
);

export const trials: ReadonlySignal<Trial[]> = computed(() => groupTrials(trialRuns.value));

/**
 * From a run's id to the exact text of each hyperparameter of its trial, by name. A run without
 * any has no entry.
 */
export const hparamsByRun: ReadonlySignal<ReadonlyMap<number, ReadonlyMap<string, string>>> =
  computed(() => {
    const byRun = new Map<number, ReadonlyMap<string, string>>();
    for (const { hparams, members } of trials.value) {
      if (hparams.size === 0) continue;
      const texts = new Map([...hparams].map(([name, { text }]) => [name, text]));
      for (const { run } of members) byRun.set(run.id, texts);
    }
    return byRun;
  });

export const hparamProblems: ReadonlySignal<Problem[]> = computed(() =>
  [...records.answers.value.values()].flatMap(({ question, value, problem }) => {
    const undecodable = (tag: string) =>
      makeProblem("bad_hparams", question.run.name, `'${tag}' cannot be decoded. It is left out.`);
    return problem ?? value?.undecodable_tags.map(undecodable) ?? [];
  }),
);
