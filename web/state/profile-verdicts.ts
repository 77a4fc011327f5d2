import { type JudgedProfile, judgeProfile } from "../engine/profile.ts";
import type { OpenProfile } from "./profiles.ts";

export type Judged = JudgedProfile<OpenProfile>;

const asked = new WeakMap<OpenProfile["summary"], Promise<Judged>>();

/** One question serves every view. It takes a pass over the trace, so do not ask during its load. */
export async function verdictOf(profile: OpenProfile): Promise<Judged> {
  const judged = asked.get(profile.summary) ?? judgeProfile(profile);
  asked.set(profile.summary, judged);
  judged.catch(() => asked.delete(profile.summary));
  return { ...(await judged), name: profile.name };
}

/** Of those that can be judged. The others say why where they are shown alone. */
export async function verdictsOf(profiles: OpenProfile[]): Promise<Judged[]> {
  const all = await Promise.allSettled(profiles.filter((one) => !one.isReading).map(verdictOf));
  return all.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
}
