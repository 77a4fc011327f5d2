// Which trainings are shown as one run for each attempt or writer.
import { computed, effect } from "@preact/signals";
import type { UnitTrainings } from "#api";
import { addressedList } from "./address.ts";
import { followNames } from "./renames.ts";
import { RunAnswers } from "./run-answers.ts";
import { type OpenTraining, splitSources, wholeTrainings } from "./units.ts";

export const SPLITS = ["attempts", "writers"] as const;
export type Split = (typeof SPLITS)[number];

/** Each item is "attempts:" or "writers:", and the name of a training. */
const spelled = addressedList("split");

followNames(spelled, (list, rename) =>
  list.map((item) => item.replace(/(?<=^\w+:).*/s, (name) => rename(name))),
);

export const canSplit = ({ summary }: OpenTraining, by: Split): boolean =>
  summary[`can_split_${by}`];

/** Those that the address names and that can be split so, as one of a growing job may later. */
export const splits = computed(() => {
  const items = new Set(spelled.value);
  if (items.size === 0) return [];
  return wholeTrainings.value.flatMap((training) => {
    const by = SPLITS.find((by) => items.has(`${by}:${training.name}`) && canSplit(training, by));
    return by ? [{ training, by }] : [];
  });
});

/** With null, joins them again. */
export function setSplit(wholes: readonly OpenTraining[], by: Split | null): void {
  const own = new Set(wholes.flatMap(({ name }) => SPLITS.map((any) => `${any}:${name}`)));
  const added = by ? wholes.map(({ name }) => `${by}:${name}`) : [];
  spelled.value = [...spelled.value.filter((item) => !own.has(item)), ...new Set(added)];
}

const lists = new RunAnswers<OpenTraining["source"]>();

effect(() => {
  lists.want(
    splits.value.map(({ training, by }) => ({
      run: training,
      key: by,
      async ask() {
        const { source } = training;
        const summary: UnitTrainings = await source.unit.ask("training.list", { split: by });
        return { ...source, summary };
      },
    })),
  );
});

effect(() => {
  const answered = splits.value.flatMap(({ training: { id }, by }) => {
    const { question, value } = lists.answers.value.get(id) ?? {};
    return value && question?.key === by ? [[id, value] as const] : [];
  });
  if (answered.length + splitSources.peek().size > 0) splitSources.value = new Map(answered);
});
