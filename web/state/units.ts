// The units that are open.
import { computed, signal } from "@preact/signals";
import type {
  DumpSummary,
  PartSummary,
  RunSummary,
  TrainingSummary,
  UnitKind,
  UnitTrainings,
} from "#api";
import { newSerial, type SummaryOf, type UnitState } from "../engine/catalog.ts";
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

/** One job, or one attempt or writer of a job that the user has split. `unit` is about it. */
export type OpenTraining = Named<TrainingSummary> & {
  /** The unit of `openUnits` that it comes from. */
  source: Named<UnitTrainings>;
  /** Never empty. */
  parts: OpenRun[];
  /** If it is an attempt or a writer, the training that it was split from. */
  whole?: OpenTraining;
};

/** What views draw: one part of a training, such as Keras's "validation". `unit` is about it. */
export type OpenRun = Named<RunSummary> & { training: OpenTraining; part: PartSummary };
export type OpenDump = Named<DumpSummary>;
export type OpenCheckpoint = Named<SummaryOf<"checkpoint">>;

const snapshots = signal<ReadonlyMap<number, Snapshot<unknown>>>(new Map());

const ordered = computed(() => [...snapshots.value.values()].sort((a, b) => a.id - b.id));

const hasSeveralOrigins = computed(() =>
  ordered.value.some(({ origin }, _, [first]) => origin !== first?.origin),
);

/** What the page calls a path in the dropped folder `origin`. */
export function nameOfPath(origin: string, path: string): string {
  if (/^\.(#\d+)?$/.test(path)) return origin + path.slice(1);
  return hasSeveralOrigins.value ? `${origin}/${path}` : path;
}

/** Of every kind, in the order in which they were added. */
export const openUnits = computed(() =>
  ordered.value.map(
    (open): Named<unknown> => ({ ...open, name: nameOfPath(open.origin, open.unit.plan.name) }),
  ),
);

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

const trainingUnits = unitsOf("run");
export const dumps = unitsOf("dump");
export const checkpoints = unitsOf("checkpoint");
export const models = unitsOf("model");
export const projectors = unitsOf("projector");

const ids = new Map<string, number>();

/** What has the name of its unit has its id too. */
function idOf({ id, unit }: Named<unknown>, path: string): number {
  if (path === unit.plan.name) return id;
  const key = `${id} ${path}`;
  const own = ids.get(key) ?? newSerial();
  ids.set(key, own);
  return own;
}

function trainingOf(source: Named<UnitTrainings>, summary: TrainingSummary): OpenTraining {
  const placed = (path: string) => ({
    ...source,
    id: idOf(source, path),
    name: nameOfPath(source.origin, path),
  });
  const training: OpenTraining = { ...placed(summary.name), summary, source, parts: [] };
  training.parts = summary.parts.map((part) => ({
    ...placed(part.name),
    unit: source.unit.at(part),
    summary: part.summary,
    training,
    part,
  }));
  training.unit = training.parts[0]?.unit ?? source.unit;
  return training;
}

/** As they were read, whatever the user has split. */
export const wholeTrainings = computed(() =>
  trainingUnits.value.flatMap((source) =>
    source.summary.trainings.map((summary) => trainingOf(source, summary)),
  ),
);

export const trainings = computed(() => wholeTrainings.value);
export const runs = computed(() => trainings.value.flatMap(({ parts }) => parts));

/** The id in `openUnits` of a unit, or of the one that a run or a training comes from. */
export function unitIdOf(open: { id: number } | OpenRun | OpenTraining): number {
  if ("training" in open) return open.training.source.id;
  return "source" in open ? open.source.id : open.id;
}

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
