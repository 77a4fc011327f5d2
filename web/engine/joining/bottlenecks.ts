// What a folder's profiles have to say, the same in the Overview and from `check`.
import { counted } from "../format.ts";
import type { JudgedProfile } from "../profile.ts";
import { ranksAmong } from "./ranks.ts";

/** `profile` speaks for `others`, which have the same bottleneck. */
export type SharedBottleneck<Profile> = { profile: Profile; others: Profile[] };

/**
 * A job writes a file for each rank and each cycle, so each clear bottleneck is told once, by the
 * profile in which it has the largest share. Ranks that wait for a straggler are told by that one.
 */
export function bottlenecksAmong<Profile extends JudgedProfile>(profiles: Profile[]) {
  const jobs = ranksAmong(profiles).filter(({ straggler }) => straggler);
  const waiting = new Set(
    jobs.flatMap(({ ranks }) =>
      ranks.flatMap(({ profile }) =>
        profile.diagnosis.bottleneck === "communication" ? profile : [],
      ),
    ),
  );
  const clear = profiles
    .filter((profile) => profile.diagnosis.is_clear && !waiting.has(profile))
    .sort((a, b) => (b.diagnosis.share ?? 0) - (a.diagnosis.share ?? 0));
  const groups = new Map<unknown, SharedBottleneck<Profile>>();
  for (const profile of clear) {
    const { bottleneck } = profile.diagnosis;
    if (!groups.get(bottleneck)?.others.push(profile))
      groups.set(bottleneck, { profile, others: [] });
  }
  return {
    bottlenecks: [...groups.values()],
    stragglers: jobs.flatMap(({ straggler, message }) =>
      straggler ? { profile: straggler.profile, message } : [],
    ),
    unclear: profiles.filter(({ diagnosis }) => !diagnosis.is_clear),
  };
}

export const describeAlike = (count: number): string =>
  `${counted(count, "other profile")} ${count === 1 ? "has" : "have"} the same bottleneck.`;

export const describeUnclear = (count: number): string =>
  `${counted(count, "profile")} ${count === 1 ? "shows" : "show"} no clear bottleneck.`;
