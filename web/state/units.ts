// The runs and dumps that are open.
import { computed, type Signal, signal } from "@preact/signals";
import type { DumpSummary, Problem, RunSummary } from "#api";
import type { Unit } from "../engine/unit.ts";

/** A unit as far as it has been read. It is replaced as more is, so views can depend on it. */
export type Snapshot<Summary> = {
  /** Numbers the units in the order in which they were added. */
  id: number;
  /** The name of the folder that was dropped. */
  origin: string;
  unit: Unit;
  /** Distinct for every snapshot of every unit. */
  revision: number;
  summary: Summary;
  problems: Problem[];
  /** During its first reading, and not while it is followed. */
  isReading: boolean;
  /** Of every file in the folder that was dropped, and the content of one of them. */
  paths: string[];
  readFile(path: string): Promise<Blob>;
};

export type Named<Summary> = Snapshot<Summary> & { name: string };
export type OpenRun = Named<RunSummary>;
export type OpenDump = Named<DumpSummary>;

const runSnapshots = signal<ReadonlyMap<number, Snapshot<RunSummary>>>(new Map());
const dumpSnapshots = signal<ReadonlyMap<number, Snapshot<DumpSummary>>>(new Map());

const hasSeveralOrigins = computed(() => {
  const all = [...runSnapshots.value.values(), ...dumpSnapshots.value.values()];
  return all.some(({ origin }) => origin !== all[0]?.origin);
});

function namedInOrder<Summary>(snapshots: Signal<ReadonlyMap<number, Snapshot<Summary>>>) {
  return computed(() =>
    [...snapshots.value.values()]
      .sort((a, b) => a.id - b.id)
      .map((snapshot): Named<Summary> => {
        const { origin, unit } = snapshot;
        const path = unit.plan.name;
        const isRoot = /^\.(#\d+)?$/.test(path);
        if (isRoot) return { ...snapshot, name: origin + path.slice(1) };
        return { ...snapshot, name: hasSeveralOrigins.value ? `${origin}/${path}` : path };
      }),
  );
}

export const runs = namedInOrder(runSnapshots);
export const dumps = namedInOrder(dumpSnapshots);

const pendingRuns = new Map<number, Snapshot<RunSummary> | null>();
const pendingDumps = new Map<number, Snapshot<DumpSummary> | null>();

/** Notes a unit's latest state, or with null its end. Views see it at the next `publishUnits()`. */
export const stageRun = (id: number, run: Snapshot<RunSummary> | null) => pendingRuns.set(id, run);
export const stageDump = (id: number, dump: Snapshot<DumpSummary> | null) =>
  pendingDumps.set(id, dump);

function publish<T>(pending: Map<number, T | null>, published: Signal<ReadonlyMap<number, T>>) {
  if (pending.size === 0) return;
  const next = new Map(published.peek());
  for (const [id, snapshot] of pending) snapshot ? next.set(id, snapshot) : next.delete(id);
  pending.clear();
  published.value = next;
}

/** A thousand runs that each redrew the page on arrival would keep it busy. */
export function publishUnits(): void {
  publish(pendingRuns, runSnapshots);
  publish(pendingDumps, dumpSnapshots);
}
