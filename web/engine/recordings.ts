// Which files of a profiler are worth showing.
import type { ProfileSummary } from "#api";
import { folderOf } from "./format.ts";
import type { Unit } from "./unit.ts";

export type ProfileUnit = { unit: Unit; name: string; summary: ProfileSummary };

/** A snapshot holds memory alone. */
export const isTrace = ({ summary }: ProfileUnit): boolean => summary.format !== "cuda_snapshot";

/** JAX saves a recording as an XSpace and again as JSON, which is then left out. */
export function distinctRecordings<Profile extends ProfileUnit>(all: readonly Profile[]) {
  const spaces = all.filter(({ summary }) => summary.format === "xplane" && summary.spans > 0);
  const twins = new Set(
    spaces.flatMap(({ name }) => [
      name.replace(/\.xplane\.pb$/, ".trace.json.gz"),
      `${folderOf(name)}perfetto_trace.json.gz`,
    ]),
  );
  return all.filter(({ name, summary }) => summary.format !== "chrome" || !twins.has(name));
}
