// Which of the open trials differ only in their seed.
import { computed } from "@preact/signals";
import { settingsOf } from "../engine/joining/seeds.ts";
import { trials } from "./hparams.ts";

export const trialSettings = computed(() => settingsOf(trials.value));

/** From a run's id to its setting, such as "lr=0.1, width=64". Empty unless a seed was varied. */
export const settingsByRun = computed(
  (): ReadonlyMap<number, string> =>
    new Map(
      trials.value.flatMap(({ id, members }) => {
        const setting = trialSettings.value.names.get(id);
        return setting === undefined ? [] : members.map(({ run }) => [run.id, setting] as const);
      }),
    ),
);
