// The configs of the open trainings, and the trials that those make up.
import { computed, effect, type ReadonlySignal } from "@preact/signals";
import type { Problem, RunHparams } from "#api";
import {
  groupTrials,
  type Settings,
  type Trial,
  type TrialTraining,
} from "../engine/joining/trials.ts";
import { makeProblem } from "../engine/problem.ts";
import { RunAnswers } from "./run-answers.ts";
import { type OpenTraining, runs, trainings } from "./units.ts";

export type TrainingConfig = { settings: Settings; problems: Problem[] };

const NO_CONFIG: TrainingConfig = { settings: new Map(), problems: [] };

const configs = new RunAnswers<TrainingConfig>();
/** What the hparams plugin says beside the values. */
const records = new RunAnswers<RunHparams>();

async function askConfig({ unit }: OpenTraining): Promise<TrainingConfig> {
  const { entries, problems } = await unit.ask("training.config", {});
  return { settings: new Map(entries.map((entry) => [entry.key, entry])), problems };
}

effect(() => {
  configs.want(
    trainings.value
      .filter(({ summary }) => summary.config_version)
      .map((run) => ({ run, version: run.summary.config_version, ask: () => askConfig(run) })),
  );
  records.want(
    runs.value.flatMap((run) => {
      // Lightning's placeholder is no metric until it gets a value.
      const tags = run.summary.tags.filter((t) => t.plugin === "hparams" || t.tag === "hp_metric");
      if (!tags.some(({ plugin }) => plugin === "hparams")) return [];
      const version = tags.map(({ tag, points }) => `${tag} ${points}`).join();
      return { run, version, ask: () => run.unit.ask("run.hparams", {}) };
    }),
  );
});

/** Undefined until it has been read. */
export function configOfTraining({ id, summary }: OpenTraining): TrainingConfig | undefined {
  if (!summary.config_version) return NO_CONFIG;
  const answer = configs.answers.value.get(id);
  return answer?.problem ? { ...NO_CONFIG, problems: [answer.problem] } : answer?.value;
}

export const trialTrainings: ReadonlySignal<TrialTraining[]> = computed(() =>
  trainings.value.map((training) => ({
    id: training.id,
    origin: training.origin,
    name: training.name,
    path: training.summary.name,
    config: (configOfTraining(training) ?? NO_CONFIG).settings,
    parts: training.parts.map(({ id, name, part, summary }) => ({
      id,
      name,
      label: part.label,
      holdsResults: part.holds_results,
      tags: summary.tags,
      hparams: records.answers.value.get(id)?.value,
    })),
  })),
);

export const trials: ReadonlySignal<Trial[]> = computed(() => groupTrials(trialTrainings.value));

/** From a run's id to the hyperparameters of its trial. A run without any has no entry. */
export const hparamsByRun: ReadonlySignal<ReadonlyMap<number, Settings>> = computed(
  () =>
    new Map(
      trials.value
        .filter(({ hparams }) => hparams.size > 0)
        .flatMap(({ hparams, members }) => members.map(({ run }) => [run.id, hparams] as const)),
    ),
);

export const hparamProblems: ReadonlySignal<Problem[]> = computed(() => {
  const ofRecords = [...records.answers.value.values()].flatMap(({ question, value, problem }) => {
    const undecodable = (tag: string) =>
      makeProblem("bad_hparams", question.run.name, `'${tag}' cannot be decoded. It is left out.`);
    return problem ?? value?.undecodable_tags.map(undecodable) ?? [];
  });
  const ofConfigs = trainings.value.flatMap((one) => configOfTraining(one)?.problems ?? []);
  // A file may serve several trainings.
  return [...new Map(ofConfigs.map((one) => [one.path + one.message, one])).values(), ...ofRecords];
});
