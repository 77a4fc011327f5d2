// The units that are open.
import { computed, signal } from "@preact/signals";
import type { DumpSummary, RunSummary, UnitKind } from "#api";
import type { QueryName, Reply } from "../engine/backend.ts";
import type { UnitState } from "../engine/catalog.ts";
import type { FolderFiles } from "./folder-files.ts";

/** A unit as far as it has been read. It is replaced as more is, so views can depend on it. */
export type Snapshot<Summary> = UnitState<Summary> & {
  /** Numbers the units in the order in which they were added. */
  id: number;
  /** The name of the folder that was dropped. */
  origin: string;
  /** Of every file in the folder that was dropped. */
  paths: string[];
  /** One object for all units of a folder. */
  files: FolderFiles;
};

export type Named<Summary> = Snapshot<Summary> & { name: string };
export type OpenRun = Named<RunSummary>;
export type OpenDump = Named<DumpSummary>;
export type OpenCheckpoint = Named<SummaryOf<"checkpoint">>;

type SummaryOf<Kind extends UnitKind> = Reply<`${Kind}.summary` & QueryName>;

const snapshots = signal<ReadonlyMap<number, Snapshot<unknown>>>(new Map());

/** Of every kind, in the order in which they were added. */
export const openUnits = computed(() => {
  const all = [...snapshots.value.values()].sort((a, b) => a.id - b.id);
  const hasSeveralOrigins = all.some(({ origin }) => origin !== all[0]?.origin);
  return all.map((snapshot): Named<unknown> => {
    const { origin, unit } = snapshot;
    const path = unit.plan.name;
    const isRoot = /^\.(#\d+)?$/.test(path);
    if (isRoot) return { ...snapshot, name: origin + path.slice(1) };
    return { ...snapshot, name: hasSeveralOrigins ? `${origin}/${path}` : path };
  });
});

/** Changes only when a unit of its own kind does. */
function unitsOf<Kind extends UnitKind>(kind: Kind) {
  let last: Named<SummaryOf<Kind>>[] = [];
  return computed(() => {
    const now = openUnits.value.filter(({ unit }) => unit.plan.kind === kind) as typeof last;
    const isSame = (open: Named<unknown>, i: number) =>
      open.revision === last[i]?.revision && open.name === last[i].name;
    if (now.length !== last.length || !now.every(isSame)) last = now;
    return last;
  });
}

export const runs = unitsOf("run");
export const dumps = unitsOf("dump");
export const checkpoints = unitsOf("checkpoint");
export const models = unitsOf("model");
export const projectors = unitsOf("projector");

const pending = new Map<number, Snapshot<unknown> | null>();

/** Notes a unit's latest state, or with null its end. Views see it at the next `publishUnits()`. */
export function stageUnit(id: number, snapshot: Snapshot<unknown> | null): void {
  pending.set(id, snapshot);
}

export const hasStagedUnits = (): boolean => pending.size > 0;

/** A thousand runs that each redrew the page on arrival would keep it busy. */
export function publishUnits(): void {
  if (pending.size === 0) return;
  const next = new Map(snapshots.peek());
  for (const [id, snapshot] of pending) snapshot ? next.set(id, snapshot) : next.delete(id);
  pending.clear();
  snapshots.value = next;
}
