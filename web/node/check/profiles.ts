// What `check` says of a folder's profiles. A bottleneck is no finding, and never fails the check.
import { bottlenecksAmong } from "../../engine/joining/bottlenecks.ts";
import { judgeAll } from "../../engine/profile.ts";
import { distinctRecordings, isTrace } from "../../engine/recordings.ts";
import type { Loaded } from "../load.ts";

export async function profilesOf(loaded: Loaded) {
  const traces = distinctRecordings(loaded.summarised("profile")).filter(isTrace);
  if (traces.length === 0) return null;
  const { bottlenecks, stragglers, unclear } = bottlenecksAmong(await judgeAll(traces));
  return {
    bottlenecks: bottlenecks.map(({ profile: { name, diagnosis }, others }) => {
      const { is_clear: _, ...verdict } = diagnosis;
      return { profile: name, ...verdict, also_in: others.map((other) => other.name) };
    }),
    stragglers: stragglers.map(({ profile, message }) => ({ profile: profile.name, message })),
    unclear: unclear.map(({ name }) => name),
  };
}
