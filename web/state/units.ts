// The units that are open, and the trainings and runs in them.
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
import { baseName } from "../engine/format.ts";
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
  whole: OpenTraining | undefined;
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
export const profiles = unitsOf("profile");

const ids = new Map<string, number>();

/** What has the name of its unit has its id too. */
function idOf({ id, unit }: Named<unknown>, path: string): number {
  if (path === unit.plan.name) return id;
  const key = `${id} ${path}`;
  const own = ids.get(key) ?? newSerial();
  ids.set(key, own);
  return own;
}

/** A piece of `whole` is named like "exp (attempt 2)", and its parts "exp (attempt 2)/train". */
function trainingOf(
  source: Named<UnitTrainings>,
  summary: TrainingSummary,
  whole?: OpenTraining,
): OpenTraining {
  const { origin } = source;
  const name = whole ? `${whole.name} ${baseName(summary.name)}` : nameOfPath(origin, summary.name);
  const id = idOf(source, summary.name);
  const training: OpenTraining = { ...source, id, name, summary, source, whole, parts: [] };
  training.parts = summary.parts.map((part) => ({
    ...source,
    id: idOf(source, part.name),
    name: whole ? name + (part.label && `/${part.label}`) : nameOfPath(origin, part.name),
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
export const wholeRuns = computed(() => wholeTrainings.value.flatMap(({ parts }) => parts));

/** By the id of a training that is split: its unit, with the list that holds its pieces. */
export const splitSources = signal<ReadonlyMap<number, Named<UnitTrainings>>>(new Map());

function piecesOf(whole: OpenTraining): OpenTraining[] {
  const source = splitSources.value.get(whole.id);
  // The addresses in a list mean nothing to a unit that was read afresh.
  if (source?.unit !== whole.source.unit) return [whole];
  const pieces = source.summary.trainings.filter((one) => one.split_from === whole.summary.name);
  return pieces.length > 0 ? pieces.map((piece) => trainingOf(source, piece, whole)) : [whole];
}

/** What the run list shows. */
export const trainings = computed(() => wholeTrainings.value.flatMap(piecesOf));
export const runs = computed(() => trainings.value.flatMap(({ parts }) => parts));

/**
 * The parts that are worth a line in a list. The others are the empty folder above those of
 * `add_scalars`, and the records of `add_hparams`. Never empty.
 */
export function mainPartsOf({ parts }: OpenTraining): OpenRun[] {
  if (parts.length === 1) return parts;
  const main = parts.filter(
    ({ part, summary }) => !part.holds_results && summary.tags.some((t) => t.plugin !== "hparams"),
  );
  return main.length > 0 ? main : parts;
}

/** The other names that TensorBoard, and so a stored link, has for a run: its attempts' folders. */
export function folderNamesOf({ training: { source }, part, origin }: OpenRun): string[] {
  return part.logs
    .flatMap((position) => source.summary.logs[position] ?? [])
    .filter((log) => !log.is_text && log.name !== part.name)
    .map((log) => nameOfPath(origin, log.name));
}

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
