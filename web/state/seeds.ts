// A setting is what the trials that differ only in their seed have in common.
import { computed } from "@preact/signals";
import { compareNames } from "../engine/joining/natural-order.ts";
import { trials } from "./hparams.ts";

const SEED = /(^|[^a-z])(seed|random_state)$/i;

/** From a run's id to its setting, such as "lr=0.1, width=64". Empty unless a seed was varied. */
export const settingsByRun = computed((): ReadonlyMap<number, string> => {
  const all = trials.value.filter(({ hparams }) => hparams.size > 0);
  const varied = [...new Set(all.flatMap(({ hparams }) => [...hparams.keys()]))]
    .filter((name) =>
      all.some(({ hparams }) => hparams.get(name)?.text !== all[0]?.hparams.get(name)?.text),
    )
    .sort(compareNames);
  const names = varied.filter((name) => !SEED.test(name));
  if (names.length === 0 || names.length === varied.length) return new Map();
  return new Map(
    all.flatMap(({ hparams, members }) => {
      const setting = names.map((name) => `${name}=${hparams.get(name)?.text ?? "–"}`).join(", ");
      return members.map(({ run }) => [run.id, setting] as const);
    }),
  );
});
