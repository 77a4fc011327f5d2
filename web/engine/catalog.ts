// Keeps the units of a folder in step with their files. The page, the launcher, the library and the
// commands differ only in how they list the folder, and in what they do with the result.
import type { PluginSample, Problem, UnitKind, UnitPlan } from "#api";
import type { QueryName, ReadExtent, Reply, UnitReport } from "./backend.ts";
import { Mutex } from "./mutex.ts";
import { type FoundUnit, noProgress, type Pool, type Progress } from "./pool.ts";
import { INTERRUPTED, makeProblem, problemOf } from "./problem.ts";
import type { Unit } from "./unit.ts";
import { replyIn } from "./wire.ts";

const PREVIEW_INTERVAL_MS = 500;
/** A unit of this size is previewed after its first block, and a smaller one only if it is slow. */
const LARGE_BYTES = 16 << 20;
/** Beyond the deaths of engines that some unit was blamed for. */
const MOST_INTERRUPTIONS = 5;

const NO_FAILURE = { failure: undefined, interruptions: 0 };

export type UnitName = Pick<UnitPlan, "kind" | "name">;
/** Distinct for every unit of a folder. */
export const keyOf = ({ kind, name }: UnitName): string => `${kind} ${name}`;

let lastSerial = 0;
/** Rises with every call, from 1. Ids and revisions are made of it. */
export const newSerial = (): number => ++lastSerial;

/** What a unit of each kind says of itself. */
export type SummaryOf<Kind extends UnitKind> = Reply<
  (Kind extends "run" ? "training.list" : `${Kind}.summary`) & QueryName
>;

/** A unit as far as it has been read. It is replaced as more is, and never changed. */
export type UnitState<Summary = unknown> = {
  unit: Unit;
  /** Greater than that of every earlier state, of any unit. */
  revision: number;
  summary: Summary;
  /** How much of each of its files `summary` stands for. */
  extents: ReadExtent[];
  problems: Problem[];
  /** During its first reading, and not while it is followed. */
  isReading: boolean;
};

/** One name in the folder. It stays while the name does, though files be replaced or engines die. */
export type CatalogEntry<Locator = unknown> = {
  /** Numbers the entries of all catalogs in the order in which they were listed. */
  readonly id: number;
  /** As of the latest listing. */
  found: FoundUnit<Locator>;
  /** Absent before the unit is read, and after it has failed or left the folder. */
  state?: UnitState | undefined;
  failure?: Problem | undefined;
};

type Entry<Locator> = CatalogEntry<Locator> & {
  /** The unit in its engine, and the files that it was last given. */
  open?: { unit: Unit<Locator>; found: FoundUnit<Locator>; isWhole: boolean } | undefined;
  interruptions: number;
};

/** What a folder holds now. */
export type Listing<Locator> = {
  units: FoundUnit<Locator>[];
  /** What went wrong in listing it. */
  problems: Problem[];
  /** What messages call the unit that is named ".". */
  rootName?: string;
  /** Whether a unit that is not among `units` may only have been missed. It then stays open. */
  mayHide?(name: string): boolean;
  /** Called before a unit is read. What it throws is the unit's failure. */
  check?(found: FoundUnit<Locator>): Promise<void>;
};

export type CatalogOptions<Locator> = {
  samples?: PluginSample[];
  /** Give a unit a state now and then during its first reading. */
  previews?: boolean;
  /** The entry has a new state, or has lost it. In the first case, a rejection fails the unit. */
  onChange?(entry: CatalogEntry<Locator>): void | Promise<void>;
  /** Calls `close` once nothing asks a replaced or removed unit any more. By default, at once. */
  retire?(close: () => void, unit: Unit): void;
};

/** `signal` ends the reading early, and what was read stays. `progress` is counted up. */
export type ReadOptions = { signal?: AbortSignal | undefined; progress?: Progress | undefined };

/** The positions of the files that grew or are new, or null if the unit must be read afresh. */
function growthOf(old: FoundUnit<unknown>, now: FoundUnit<unknown>): number[] | null {
  if (old.plan.files.some((path, i) => now.plan.files[i] !== path)) return null;
  const changed: number[] = [];
  for (const [i, { size, modified }] of now.files.entries()) {
    const before = old.files[i];
    if (before?.size === size && before.modified === modified) continue;
    if (before && size <= before.size) return null;
    changed.push(i);
  }
  return changed;
}

function isUpToDate({ open, found }: Entry<unknown>): boolean {
  if (!open?.isWhole || growthOf(open.found, found)?.length !== 0) return false;
  return JSON.stringify(open.found.plan) === JSON.stringify(found.plan);
}

/** Gives an open unit its grown files. Undefined if it must be read afresh instead. */
async function extended<Locator>({ open, found }: Entry<Locator>) {
  const changed = open && growthOf(open.found, found);
  if (!open || !changed) return undefined;
  const locators = found.files.map((file) => file.locator);
  const didGrow = await open.unit.extend(found.plan, locators, changed).catch(() => false);
  return didGrow ? open.unit : undefined;
}

function stateOf(unit: Unit, report: UnitReport, isReading: boolean): Omit<UnitState, "revision"> {
  return { unit, ...report, summary: replyIn(report.summary), isReading };
}

/** A dump's source and graphs are read before any of its records. */
function isBlankDump(summary: unknown): boolean {
  const { traces, executions } = summary as { traces?: unknown; executions?: unknown };
  return traces === 0 && executions === 0;
}

/**
 * Of a file that grew only the new bytes are read, and a unit whose files were replaced keeps its
 * state until its successor is complete. A unit that fails is tried again at every update, unless it
 * killed or filled its engine: that one waits for other files, or for `clearFailures()`. The units
 * that merely shared a dead engine are read again. Updates take turns, and do not reject.
 */
export class Catalog<Locator> {
  /** As of the last update that ended: those of the listing, and why entries have no state. */
  problems: Problem[] = [];
  readonly #pool: Pool<Locator>;
  readonly #options: CatalogOptions<Locator>;
  readonly #mutex = new Mutex();
  #entries: Entry<Locator>[] = [];
  #listing: Listing<Locator> = { units: [], problems: [] };
  #deathsSeen: number;

  constructor(pool: Pool<Locator>, options: CatalogOptions<Locator> = {}) {
    this.#pool = pool;
    this.#options = options;
    this.#deathsSeen = pool.deaths;
  }

  /** In the order of the latest listing, whether read, unread or failed. */
  get entries(): readonly CatalogEntry<Locator>[] {
    return this.#entries;
  }

  /** Whether an engine has died, and its units have yet to be read again. */
  get needsRecovery(): boolean {
    return this.#deathsSeen !== this.#pool.deaths;
  }

  /** Closes what is gone, and reads what is new. */
  update(listing: Listing<Locator>, options: ReadOptions = {}): Promise<void> {
    return this.#mutex.run(() => {
      this.#takeListing(listing);
      return this.#catchUp(options);
    });
  }

  /** Repeats the last update if an engine has died since. */
  recover(options: ReadOptions = {}): Promise<void> {
    return this.#mutex.run(async () => (this.needsRecovery ? this.#catchUp(options) : undefined));
  }

  /** Has the next update try every unit, even one that has killed or filled an engine. */
  clearFailures(): void {
    for (const entry of this.#entries) Object.assign(entry, NO_FAILURE);
  }

  #takeListing(listing: Listing<Locator>): void {
    const unlisted = new Map(this.#entries.map((entry) => [keyOf(entry.found.plan), entry]));
    this.#listing = listing;
    this.#entries = listing.units.map((found) => {
      const entry = unlisted.get(keyOf(found.plan)) ?? { id: newSerial(), found, interruptions: 0 };
      unlisted.delete(keyOf(found.plan));
      // Files that only grew still hold what went wrong.
      if (entry.failure && !growthOf(entry.found, found)) Object.assign(entry, NO_FAILURE);
      return Object.assign(entry, { found });
    });
    for (const entry of unlisted.values()) {
      if (entry.state && listing.mayHide?.(entry.found.plan.name)) this.#entries.push(entry);
      else this.#close(entry);
    }
  }

  async #catchUp({ signal, progress = noProgress() }: ReadOptions): Promise<void> {
    const skipped: string[] = [];
    let isDue = (entry: Entry<Locator>) => !isUpToDate(entry);
    for (;;) {
      await this.#closeLostUnits();
      const due = this.#worthTrying().filter(isDue);
      if (due.length === 0) break;
      progress.bytes += due.reduce((sum, { found }) => sum + found.bytes, 0);
      const units = due.map((entry) => ({ ...entry.found, entry }));
      await this.#pool.run(units, async ({ entry, bytes }, open) => {
        const name = this.#nameOf(entry);
        if (signal?.aborted) {
          entry.failure = undefined;
          return void skipped.push(name);
        }
        let counted = 0;
        const onProgress = (bytesRead: number) => {
          progress.current = name;
          progress.bytesRead += bytesRead - counted;
          counted = bytesRead;
        };
        await this.#read(entry, open, onProgress, signal).catch((error) =>
          this.#close(entry, problemOf(error, name)),
        );
        onProgress(bytes);
      });
      isDue = ({ failure }) => failure?.code === INTERRUPTED.code;
    }
    this.problems = [...this.#listing.problems, ...this.#entries.flatMap((e) => e.failure ?? [])];
    if (skipped[0] === undefined) return;
    const cancelled = makeProblem("cancelled", skipped[0], "not read: loading was cancelled.");
    this.problems.push({ ...cancelled, count: skipped.length });
  }

  /** The limit on interruptions ends the reading if engines die with no unit to blame. */
  #worthTrying(): Entry<Locator>[] {
    const harmless = this.#entries.filter(
      ({ failure }) => failure?.code !== "worker_died" && failure?.code !== "out_of_memory",
    );
    const limit = MOST_INTERRUPTIONS + this.#entries.length - harmless.length;
    return harmless.filter(({ failure, interruptions }) => !failure || interruptions < limit);
  }

  async #closeLostUnits(): Promise<void> {
    while (this.needsRecovery) {
      this.#deathsSeen = this.#pool.deaths;
      const checks = this.#entries.map(async (entry) => {
        const [first] = (await entry.open?.unit.ask("unit.problems", {}).catch(() => [])) ?? [];
        if (first?.code !== "worker_died" && first?.code !== INTERRUPTED.code) return;
        this.#close(entry, { ...first, path: this.#nameOf(entry) });
      });
      await Promise.all(checks);
    }
  }

  async #read(
    entry: Entry<Locator>,
    openUnit: () => Promise<Unit<Locator>>,
    onProgress: (bytes: number) => void,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const { found, open: old } = entry;
    const { samples = [], previews } = this.#options;
    await this.#listing.check?.(found);
    const unit = (await extended(entry)) ?? (await openUnit());
    entry.open = { unit, found, isWhole: false };
    try {
      if (unit !== old?.unit && found.plan.kind === "run" && samples.length > 0)
        await unit.ask("run.sample", { samples });
      const report = await (previews && !old
        ? this.#readWithPreviews(entry, unit, onProgress, signal)
        : unit.read(onProgress, signal));
      const state = stateOf(unit, report, false);
      await this.#setState(entry, state);
      entry.open.isWhole = !state.problems.some(({ code }) =>
        /^(cancelled|unreadable)$/.test(code),
      );
    } finally {
      if (old && old.unit !== unit) this.#retire(old.unit);
    }
  }

  async #readWithPreviews(
    entry: Entry<Locator>,
    unit: Unit,
    onProgress: (bytes: number) => void,
    signal: AbortSignal | undefined,
  ): Promise<UnitReport> {
    let dueAt = entry.found.bytes >= LARGE_BYTES ? 0 : performance.now() + PREVIEW_INTERVAL_MS;
    let latest: Promise<unknown> = Promise.resolve();
    const preview = async () => {
      const state = stateOf(unit, await unit.preview(), true);
      if (isBlankDump(state.summary)) dueAt = 0;
      else await this.#setState(entry, state);
    };
    const onBytes = (bytes: number) => {
      onProgress(bytes);
      if (performance.now() < dueAt) return;
      dueAt = performance.now() + PREVIEW_INTERVAL_MS;
      latest = preview().catch(() => {}); // The read fails too, and says why.
    };
    return unit.read(onBytes, signal).finally(() => latest);
  }

  async #setState(entry: Entry<Locator>, state: Omit<UnitState, "revision">): Promise<void> {
    entry.state = { ...state, revision: newSerial() };
    entry.failure = undefined;
    await this.#options.onChange?.(entry);
  }

  #close(entry: Entry<Locator>, failure?: Problem): void {
    const { open, state } = entry;
    Object.assign(entry, { open: undefined, state: undefined, failure });
    if (failure?.code === INTERRUPTED.code) entry.interruptions++;
    if (open) this.#retire(open.unit);
    if (state) void this.#options.onChange?.(entry);
  }

  #retire(unit: Unit): void {
    const close = () => void unit.close().catch(() => {});
    if (this.#options.retire) this.#options.retire(close, unit);
    else close();
  }

  #nameOf({ found: { plan } }: Entry<Locator>): string {
    return plan.name === "." ? (this.#listing.rootName ?? ".") : plan.name;
  }
}
