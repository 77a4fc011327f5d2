import type { Job } from "./pool.ts";

/** The positions of the files that grew or are new, or null if the unit must be read afresh. */
export function growthOf<Locator>(old: Job<Locator>, job: Job<Locator>): number[] | null {
  const changed: number[] = [];
  if (old.plan.files.some((path, i) => job.plan.files[i] !== path)) return null;
  for (const [i, { size, modified }] of job.files.entries()) {
    const before = old.files[i];
    if (before?.size === size && before.modified === modified) continue;
    if (before && size <= before.size) return null;
    changed.push(i);
  }
  return changed;
}

export function isUnchanged<Locator>(old: Job<Locator>, job: Job<Locator>): boolean {
  return growthOf(old, job)?.length === 0 && JSON.stringify(old.plan) === JSON.stringify(job.plan);
}
