// How the config of a training that went wrong differs from those of its healthy siblings.
import type { ConfigEntry } from "#api";
import { baseName, counted, formatCount } from "../format.ts";
import { compareNames } from "./natural-order.ts";
import { isSeedKey, settingsOf } from "./seeds.ts";
import type { Settings } from "./trials.ts";

export type Configured = { name: string; config: Settings };

/** Values are spelled as the Hyperparameters table has them. Null where the key is absent. */
export type DifferingSetting = { key: string; value: string | null; healthy: (string | null)[] };

/** `settings` may be empty, and holds a seed only if nothing else differs. */
export type ConfigDifference = { siblings: string[]; settings: DifferingSetting[] };

/** Comparing every broken run of a large sweep with every healthy one would take seconds. */
const MOST_SIBLINGS = 50;
const MOST_SIBLINGS_NAMED = 2;
const MOST_VALUES_NAMED = 4;

/** The usual causes of trouble are listed first. */
const SUSPECT =
  /(?<![a-z])(lr|learning.?rate|warmup|clip|grad|fp16|bf16|precision|amp|batch|optim|momentum|beta|eps|decay)/i;

function sharedFolders(a: string, b: string): number {
  const [own, other] = [a.split("/"), b.split("/")];
  const differing = own.findIndex((name, i) => name !== other[i]);
  return differing < 0 ? own.length : differing;
}

function hasSourceOf({ config }: Configured, entry: ConfigEntry | undefined): boolean {
  return (
    !!entry &&
    [...config.values()].some(({ source }) => baseName(source) === baseName(entry.source))
  );
}

/** The nearest of those whose configs have mostly the same keys, and so are of the same program. */
function siblingsOf(own: Configured, healthy: readonly Configured[]): Configured[] {
  const siblings: Configured[] = [];
  const byNearness = healthy
    .map((one) => ({ one, nearness: sharedFolders(own.name, one.name) }))
    .sort((a, b) => b.nearness - a.nearness);
  let nearest = 0;
  for (const { one, nearness } of byNearness) {
    if (nearness < nearest || siblings.length === MOST_SIBLINGS) break;
    const shared = [...own.config.keys()].filter((key) => one.config.has(key)).length;
    if (2 * shared <= Math.max(own.config.size, one.config.size)) continue;
    siblings.push(one);
    nearest = nearness;
  }
  return siblings;
}

/**
 * The settings whose value no healthy sibling has. If there is none, as in a grid, those in which it
 * differs from the most similar sibling. Null if there is nothing to compare with.
 */
export function configDifference(
  own: Configured,
  healthy: readonly Configured[],
): ConfigDifference | null {
  const siblings = siblingsOf(own, healthy);
  const all = [own, ...siblings];
  const { perRunKeys } = settingsOf(
    all.map(({ name, config }, id) => ({ id, name, hparams: config })),
  );
  const keys = [...new Set(all.flatMap(({ config }) => [...config.keys()]))].filter(
    (key) => !perRunKeys.has(key) && !all.some(({ config }) => config.get(key)?.is_secret),
  );
  const textOf = ({ config }: Configured, key: string) => config.get(key)?.text ?? null;
  const differs = (other: Configured, key: string) => {
    const [a, b] = [own.config.get(key), other.config.get(key)];
    // What only one of them has a file for, such as trainer_state.json, is unknown in the other.
    if (!a || !b) return hasSourceOf(a ? other : own, a ?? b);
    // 1 and 1.0 are one value, but wide integers are told apart by their digits.
    const isSameNumber = Number.isSafeInteger(a.number) && a.number === b.number;
    return a.text !== b.text && !isSameNumber;
  };
  const told = (others: Configured[], differing: string[]) => ({
    siblings: others.map(({ name }) => name),
    settings: differing
      .sort((a, b) => Number(SUSPECT.test(b)) - Number(SUSPECT.test(a)) || compareNames(a, b))
      .map((key) => ({
        key,
        value: textOf(own, key),
        healthy: [
          ...new Set(
            others
              .toSorted(
                (a, b) => (a.config.get(key)?.number ?? 0) - (b.config.get(key)?.number ?? 0),
              )
              .map((other) => textOf(other, key)),
          ),
        ],
      })),
  });

  const chosen = keys.filter((key) => !isSeedKey(key));
  const [closest] = siblings
    .map((one) => ({ one, differing: chosen.filter((key) => differs(one, key)) }))
    .sort((a, b) => a.differing.length - b.differing.length);
  if (!closest) return null;
  const unique = closest.differing.filter((key) => siblings.every((one) => differs(one, key)));
  if (unique.length > 0) return told(siblings, unique);
  const { one, differing } = closest;
  return told([one], differing.length > 0 ? differing : keys.filter((key) => differs(one, key)));
}

/** "learning_rate is 0.3, against 0.01 or 0.03". */
export function describeSetting({ key, value, healthy }: DifferingSetting): string {
  const spell = (text: string | null) => (text === null ? "absent" : text || '""');
  const named = healthy.slice(0, MOST_VALUES_NAMED).map(spell);
  if (healthy.length > named.length)
    named.push(counted(healthy.length - named.length, "other value"));
  const others = [named.slice(0, -1).join(", "), named.at(-1)].filter(Boolean).join(" or ");
  return `${key} is ${spell(value)}, against ${others}`;
}

/** What goes before the settings, or stands alone if there are none. */
export function describeSiblings({ siblings, settings }: ConfigDifference): string {
  const whom =
    siblings.length <= MOST_SIBLINGS_NAMED
      ? `the healthy run${siblings.length > 1 ? "s" : ""} ${siblings.join(" and ")}`
      : `${formatCount(siblings.length)} healthy runs`;
  return settings.length > 0 ? `Compared with ${whom}:` : `No setting differs from ${whom}.`;
}
