// The access tokens and passwords that sharing would give away. No value ever gets this far.
import type { SecretPlace } from "#api";
import { counted } from "./format.ts";
import type { Unit } from "./unit.ts";

const MOST_NAMED = 5;

/** Of the runs among `units`. A config that serves several is named once. */
export async function secretsIn(units: readonly Unit[]): Promise<SecretPlace[]> {
  const ask = (unit: Unit) =>
    unit
      .ask("training.secrets", {})
      .catch(() => unit.plan.files.map((path) => ({ key: "whatever could not be checked", path })));
  const places = await Promise.all(units.filter(({ plan }) => plan.kind === "run").map(ask));
  return [...new Map(places.flat().map((one) => [JSON.stringify(one), one])).values()];
}

export const SECRETS_WARNING =
  "These look like access tokens or passwords. They are masked on screen, but not in the files, " +
  "so whoever gets those can read them:";

/** A line for each key, since a sweep repeats one secret in each of its runs. */
export function secretLines(places: readonly SecretPlace[]): string[] {
  const pathsByKey = new Map<string, string[]>();
  for (const { key, path } of places) {
    if (!pathsByKey.get(key)?.push(path)) pathsByKey.set(key, [path]);
  }
  return [...pathsByKey].map(([key, paths]) => {
    const rest = paths.length - MOST_NAMED;
    const more = rest > 0 ? ` and ${counted(rest, "more file")}` : "";
    return `${key || "a comment or unread text"} in ${paths.slice(0, MOST_NAMED).join(", ")}${more}`;
  });
}
