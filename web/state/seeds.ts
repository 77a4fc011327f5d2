// A setting is what the trials that differ only in their seed have in common.
import { computed } from "@preact/signals";
import { compareNames } from "../engine/joining/natural-order.ts";
import { trials } from "./hparams.ts";

const SEED = /(^|[^a-z])(seed|random_state)$/i;

/** Trainers keep in the config where a run was written and what it is called. */
const LABEL =
  /^name$|(^|\.)((output|logging|log|save|work|run|checkpoint|ckpt)_?dir|run_(name|id)|hub_model_id)$/i;

/** From a run's id to its setting, such as "lr=0.1, width=64". Empty unless a seed was varied. */
export const settingsByRun = computed((): ReadonlyMap<number, string> => {
  const all = trials.value.map(({ hparams }) => hparams).filter(({ size }) => size > 0);
  const keys = new Set<string>();
  for (const hparams of all) for (const key of hparams.keys()) keys.add(key);
  const isVaried = (key: string) =>
    all.some((one) => one.get(key)?.text !== all[0]?.get(key)?.text);
  if (![...keys].some((key) => SEED.test(key) && isVaried(key))) return new Map();
  const names = [...keys]
    .filter((key) => !SEED.test(key) && !LABEL.test(key) && isVaried(key))
    .sort(compareNames);
  if (names.length === 0) return new Map();
  return new Map(
    trials.value.flatMap(({ hparams, members }) => {
      if (hparams.size === 0) return [];
      const setting = names.map((name) => `${name}=${hparams.get(name)?.text ?? "–"}`).join(", ");
      return members.map(({ run }) => [run.id, setting] as const);
    }),
  );
});
