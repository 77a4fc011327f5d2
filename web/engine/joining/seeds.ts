// A setting is what the trials that differ only in their seed have in common.
import { compareNames } from "./natural-order.ts";
import type { Trial } from "./trials.ts";

type Seeded = Pick<Trial, "id" | "name" | "hparams">;

const SEED_KEY = /(^|[^a-z])(seed(_(everything|value|id))?|random_state)$/;
const SEED_IN_NAME = /[-_,. ]?(?<![a-z])seed[-_= ]?(\d+)/i;
const TIME_IN_NAME =
  /[-_. ]*(\d{9,}(\.\d+)?|20\d\d-?\d\d-?\d\d([-_T/]\d\d[-:]?\d\d([-:]?\d\d)?)?)/g;

/** Where a run was written, what it is called, and when and on which machine it ran. */
const PER_RUN_KEY =
  /(^|[^a-z])((output|out|logging|log|save|work|run|exp|checkpoint|ckpt|results?|default_root)_?(dir|path|folder)|(run|trial|job|wandb)[._]?(name|id)|hub_model_id|resume_from_checkpoint|host(name)?|pid|port|device|gpu_id|local_rank|timestamp|start_time|created_at|uuid)$/;
/** These may as well name what is compared, so their values decide. */
const LABEL_KEY = /(^|[^a-z])(name|id|dir|path|file|time|date|tag|comment|run|experiment)$/;
const COMPARED_KEY = /model|arch|backbone|data|env|task|algo|optim/;

const snakeCase = (key: string) => key.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
export const isSeedKey = (key: string): boolean => SEED_KEY.test(snakeCase(key));
const textOf = ({ hparams }: Seeded, key: string) => hparams.get(key)?.text ?? "–";
const withoutDigits = (text: string) => text.replace(/\d+/g, "");
const distinctCount = (texts: string[]) => new Set(texts).size;

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

const nameBy = (keys: string[]) => (trial: Seeded) =>
  keys.map((key) => `${key}=${textOf(trial, key)}`).join(", ");

/**
 * Those of `keys` whose values only go along with the run or its seed. A rate that a search drew
 * for each run differs just as often, and is a setting.
 */
function incidentalKeys(trials: Seeded[], keys: string[], seedOf: (trial: Seeded) => string) {
  const seedCount = (some: Seeded[]) => distinctCount(some.map(seedOf));
  const isDrawn = (key: string) =>
    trials.some(({ hparams }) => {
      const number = hparams.get(key)?.number ?? 0;
      // Larger ones are times.
      return !Number.isInteger(number) && number < 1e9;
    });
  const unshared = keys.filter(
    (key) =>
      !isDrawn(key) &&
      groupsOf(trials, (trial) => textOf(trial, key)).every((same) => seedCount(same) === 1),
  );
  const others = keys.filter((key) => !unshared.includes(key));
  const groups = groupsOf(trials, nameBy(others));
  // Without them, the same seeds are run once for each of several settings.
  const isGrid =
    groups.length < trials.length &&
    seedCount(trials) < trials.length &&
    groups.every((group) => seedCount(group) === group.length);
  if (isGrid) return unshared;
  return unshared.filter((key) => {
    const texts = trials.map((trial) => textOf(trial, key));
    if (trials.every((trial, i) => SEED_IN_NAME.exec(texts[i] ?? "")?.[1] === seedOf(trial)))
      return groups.every(
        (group) => distinctCount(group.map((one) => stemOf(textOf(one, key)))) === 1,
      );
    if (!LABEL_KEY.test(snakeCase(key)) || COMPARED_KEY.test(snakeCase(key))) return false;
    return others.length > 0 || distinctCount(texts.map(withoutDigits)) === 1;
  });
}

/** A name without its seed and its time: "ppo" for "ppo_seed1_20240131". */
const stemOf = (name: string) =>
  name
    .replace(SEED_IN_NAME, "")
    .replace(TIME_IN_NAME, "")
    .replace(/\/\/+/g, "/")
    .replace(/^[-_/]+|[-_/]+$/g, "");

export type Settings = {
  /** By the id of a trial, such as "lr=0.1, width=64". Empty unless a seed was varied. */
  names: ReadonlyMap<number, string>;
  /** The keys that differ from run to run without being a setting, such as "output_dir". */
  perRunKeys: ReadonlySet<string>;
};

/** The seed is read from the config, or else from a name such as "ppo_seed3". */
export function settingsOf(trials: readonly Seeded[]): Settings {
  const configured = trials.filter(({ hparams }) => hparams.size > 0);
  const keys = new Set<string>();
  for (const { hparams } of configured) for (const key of hparams.keys()) keys.add(key);
  const varied = [...keys]
    .filter((key) =>
      configured.some((one, _, [first]) => textOf(one, key) !== textOf(first ?? one, key)),
    )
    .sort(compareNames);
  const seedKeys = varied.filter(isSeedKey);
  const perRunKeys = new Set(varied.filter((key) => PER_RUN_KEY.test(snakeCase(key))));
  const seeds = new Map(
    trials.map((trial) => [
      trial,
      seedKeys.flatMap((key) => trial.hparams.get(key)?.text ?? []).join() ||
        (SEED_IN_NAME.exec(trial.name)?.[1] ?? ""),
    ]),
  );
  const seedOf = (trial: Seeded) => seeds.get(trial) ?? "";
  if (distinctCount(trials.map(seedOf).filter(Boolean)) < 2)
    return { names: new Map(), perRunKeys };

  const candidates = varied.filter((key) => !seedKeys.includes(key) && !perRunKeys.has(key));
  for (const key of incidentalKeys(configured, candidates, seedOf)) perRunKeys.add(key);
  const nameByConfig = nameBy(candidates.filter((key) => !perRunKeys.has(key)));
  const configNameOf = (trial: Seeded) => (trial.hparams.size > 0 ? nameByConfig(trial) : "");
  const known = trials.filter((trial) => trial.hparams.size > 0 || seedOf(trial));
  const names = new Map<number, string>();
  for (const group of groupsOf(known, configNameOf)) {
    // A seed that comes twice shows that the configs leave out something that the names may have.
    const hasTwins = distinctCount(group.map(seedOf)) < group.length;
    for (const trial of group) {
      const isByName = (hasTwins || trial.hparams.size === 0) && SEED_IN_NAME.test(trial.name);
      const parts = [isByName && stemOf(trial.name), configNameOf(trial)];
      names.set(trial.id, parts.filter(Boolean).join(": ") || "all seeds");
    }
  }
  return { names, perRunKeys };
}
