// The steps of keeping a unit up with its files, which the page and the launcher share.
import type { QueryName } from "./backend.ts";
import { growthOf } from "./growth.ts";
import type { Job } from "./pool.ts";
import type { Unit } from "./unit.ts";

const GLIMPSE_INTERVAL_MS = 500;

/** Gives an open unit its newer job. False if it must be read afresh instead. */
export async function tryToExtend<Locator>(
  old: { unit: Unit<Locator>; job: Job<Locator> },
  job: Job<Locator>,
): Promise<boolean> {
  const changed = growthOf(old.job, job);
  const locators = job.files.map((file) => file.locator);
  return changed !== null && old.unit.extend(job.plan, locators, changed).catch(() => false);
}

export async function stateOf(unit: Unit, isReading: boolean) {
  const [summary, extents, problems] = await Promise.all([
    unit.ask(`${unit.plan.kind}.summary` as QueryName, {}),
    unit.extents(),
    // Until the end, a record that is missing may only be unread.
    isReading ? [] : unit.ask("unit.problems", {}),
  ]);
  return { summary, extents, problems, isReading };
}

type Watched = { onProgress(bytes: number): void; signal?: AbortSignal; isUrgent?: boolean };

export type UnitState = Awaited<ReturnType<typeof stateOf>>;

/** A dump's source and graphs are read before any of its records. */
const isBlank = ({ summary }: UnitState) =>
  typeof summary === "object" && summary !== null && "traces" in summary && "executions" in summary
    ? summary.traces === 0 && summary.executions === 0
    : false;

/** Calls `show` now and then during the read; if `isUrgent`, as soon as there is something to see. */
export async function readInView(
  unit: Unit,
  { onProgress, signal, isUrgent }: Watched,
  show: (state: UnitState) => void,
): Promise<void> {
  let dueAt = isUrgent ? 0 : performance.now() + GLIMPSE_INTERVAL_MS;
  let latest: Promise<unknown> = Promise.resolve();
  async function glimpse() {
    const state = await stateOf(unit, true);
    if (isBlank(state)) dueAt = 0;
    else show(state);
  }
  const showProgress = (bytes: number) => {
    onProgress(bytes);
    if (performance.now() < dueAt) return;
    dueAt = performance.now() + GLIMPSE_INTERVAL_MS;
    latest = glimpse().catch(() => {}); // The read fails too, and says why.
  };
  await unit.read(showProgress, signal).finally(() => latest);
}
