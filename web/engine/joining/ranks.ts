// The profiles of one job's ranks, side by side. Clocks of different hosts differ, so only lengths
// are compared.
import type { StepPart } from "#api";
import { baseName, folderOf } from "../format.ts";
import { formatMicros } from "../memory.ts";
import type { JudgedProfile } from "../profile.ts";
import { PARTS } from "../step-parts.ts";
import { compareNames } from "./natural-order.ts";

/** Times are for one step on average, or for the whole recording if it has none. */
export type Rank<Profile> = {
  profile: Profile;
  label: string;
  step_us: number;
  parts_us: number[];
  collective_us: number;
};

export type Ranks<Profile> = {
  ranks: Rank<Profile>[];
  straggler: Rank<Profile> | undefined;
  message: string;
};

/** The difference in collective time, as a share of a step, from which a rank is named. */
const LEAST_LAG = 0.1;

/** TensorFlow and JAX write no rank, but a file for each host into one folder. */
function labelOf({ name, summary }: JudgedProfile): string | undefined {
  if (summary.rank !== null) return `rank ${summary.rank}`;
  const isOfHost =
    summary.format === "xplane" && /(^|\/)plugins\/profile\/[^/]+\/[^/]+$/.test(name);
  return isOfHost ? baseName(name).replace(/\.xplane\.pb$/, "") : undefined;
}

type Member<Profile> = Pick<Rank<Profile>, "profile" | "label">;

/** While one rank warms up the others wait in a collective, so that step counts for none of them. */
function ranksOf<Profile extends JudgedProfile>(job: Member<Profile>[]): Rank<Profile>[] {
  const hasWarmUp = job.some(({ profile }) => profile.outline.verdict.warm_up);
  return job.map(({ profile, label }) => {
    const { counted, counted_steps, warm_up } = profile.outline.verdict;
    const skipped = hasWarmUp && !warm_up && counted_steps > 1 ? profile.firstStep?.split : null;
    const steps = Math.max(counted_steps - (skipped ? 1 : 0), 1);
    const meanOf = (us: number, skippedUs = 0) => Math.max(us - skippedUs, 0) / steps;
    const parts_us = counted.parts_us.map((us, i) => meanOf(us, skipped?.parts_us[i]));
    const step_us = parts_us.reduce((a, b) => a + b, 0);
    const collective_us = meanOf(counted.collective_us, skipped?.collective_us);
    return { profile, label, step_us, parts_us, collective_us };
  });
}

/** A collective includes the wait for the last rank to join it, so that rank's is the shortest. */
function judgeRanks<Profile extends JudgedProfile>(ranks: Rank<Profile>[]): Ranks<Profile> {
  const last = ranks.reduce((a, b) => (b.collective_us < a.collective_us ? b : a));
  const first = ranks.reduce((a, b) => (b.collective_us > a.collective_us ? b : a));
  const lag = first.collective_us - last.collective_us;
  const size = first.profile.summary.world_size ?? 0;
  const lacksRanks = size > ranks.length;
  const missing = lacksRanks
    ? ` Only ${ranks.length} of ${size} ranks are here, and all of them may be waiting for another.`
    : "";
  if (last.collective_us === 0) {
    const message = `The record cannot tell which rank is slowest: ${last.label} has no collective.`;
    return { ranks, straggler: undefined, message };
  }
  if (lag < LEAST_LAG * first.step_us) {
    const message = `${lacksRanks ? "None of these ranks" : "No rank"} holds the others up: their times in collectives are within ${formatMicros(lag)} of each other.${missing}`;
    return { ranks, straggler: undefined, message };
  }
  const excess = (part: StepPart) =>
    (last.parts_us[PARTS.indexOf(part)] ?? 0) - (first.parts_us[PARTS.indexOf(part)] ?? 0);
  const part = PARTS.reduce((most, other) => (excess(other) > excess(most) ? other : most));
  const each = first.profile.outline.verdict.counted_steps > 0 ? " a step" : "";
  const why =
    excess(part) > lag / 2 && part !== "communication"
      ? ` It has ${formatMicros(excess(part))} more ${part === "transfer" ? "copy" : part} time.`
      : "";
  const message = `The straggler${lacksRanks ? " among these ranks" : ""} is ${last.label}: ${first.label} waits ${formatMicros(lag)}${each} longer in collectives.${why}${missing}`;
  return { ranks, straggler: last, message };
}

/**
 * Ranks belong together if they recorded the same steps, in one folder or in folders that differ
 * only in a rank's number. If a rank has two such files, they are of two jobs and none is compared.
 */
export function ranksAmong<Profile extends JudgedProfile>(profiles: Profile[]): Ranks<Profile>[] {
  const jobs = new Map<string, Member<Profile>[]>();
  for (const profile of profiles) {
    const label = labelOf(profile);
    if (label === undefined || profile.diagnosis.bottleneck === null) continue;
    const folder = folderOf(profile.name).replace(/(rank|worker|node|host)[-_]?\d+/gi, "$1");
    const key = JSON.stringify([folder, profile.summary.world_size, profile.firstStep?.name]);
    jobs.set(key, [...(jobs.get(key) ?? []), { profile, label }]);
  }
  return [...jobs.values()]
    .filter((job) => job.length > 1 && new Set(job.map(({ label }) => label)).size === job.length)
    .map((job) => judgeRanks(ranksOf(job.sort((a, b) => compareNames(a.label, b.label)))));
}
