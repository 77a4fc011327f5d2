// The health scans of the open checkpoints. They outlive the view that began them.
import { computed, effect, signal } from "@preact/signals";
import type { Problem } from "#api";
import {
  type ByteProgress,
  type CheckpointHealth,
  scanCheckpoint,
} from "../engine/checkpoint-health.ts";
import {
  groupSeries,
  judgeSeries,
  type SeriesHealth,
} from "../engine/joining/checkpoint-series.ts";
import { problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { refreshNotices } from "./late-notices.ts";
import { checkpoints, type OpenCheckpoint } from "./units.ts";

export type Scan =
  | { state: "waiting" }
  | { state: "running"; progress: ByteProgress }
  | { state: "done"; health: CheckpointHealth }
  | { state: "failed"; problem: Problem }
  | { state: "cancelled" };

/** A checkpoint whose files were replaced has a new unit, and one that grew has new counts. */
type Known = { unit: Unit; stamp: string; scan: Scan };
const stampOf = ({ summary }: OpenCheckpoint) => `${summary.tensors} ${summary.unreadable}`;

const known = signal<ReadonlyMap<number, Known>>(new Map());
let queue: Promise<void> = Promise.resolve();
let cancelling = new AbortController();

function note(checkpoint: OpenCheckpoint, scan: Scan): void {
  const entry = { unit: checkpoint.unit, stamp: stampOf(checkpoint), scan };
  known.value = new Map(known.peek()).set(checkpoint.id, entry);
}

effect(() => {
  const ids = new Set(checkpoints.value.map(({ id }) => id));
  const kept = [...known.peek()].filter(([id]) => ids.has(id));
  if (kept.length < known.peek().size) known.value = new Map(kept);
});

export function scanOf(checkpoint: OpenCheckpoint): Scan | undefined {
  const entry = known.value.get(checkpoint.id);
  const isCurrent = entry?.unit === checkpoint.unit && entry.stamp === stampOf(checkpoint);
  return isCurrent ? entry.scan : undefined;
}

export const isUnderWay = (scan: Scan | undefined): boolean =>
  scan?.state === "waiting" || scan?.state === "running";

async function run(checkpoint: OpenCheckpoint, signal: AbortSignal): Promise<void> {
  const update = (scan: Scan) => signal.aborted || note(checkpoint, scan);
  try {
    const onProgress = (progress: ByteProgress) => update({ state: "running", progress });
    onProgress({ bytesDone: 0, bytes: checkpoint.summary.bytes });
    update({
      state: "done",
      health: await scanCheckpoint(checkpoint.unit, { signal, onProgress }),
    });
  } catch (error) {
    update({ state: "failed", problem: problemOf(error, checkpoint.name) });
  }
  if (!signal.aborted) await refreshNotices(checkpoint.unit);
}

/** Scans them one after another, since they share a disk. Resolves when they are done or cancelled. */
export function startScans(list: readonly OpenCheckpoint[]): Promise<void> {
  const { signal } = cancelling;
  for (const checkpoint of list) {
    if (isUnderWay(scanOf(checkpoint))) continue;
    note(checkpoint, { state: "waiting" });
    queue = queue.then(() => run(checkpoint, signal));
  }
  return queue;
}

export function cancelScans(): void {
  cancelling.abort();
  cancelling = new AbortController();
  const stopped = (entry: Known): Known =>
    isUnderWay(entry.scan) ? { ...entry, scan: { state: "cancelled" } } : entry;
  known.value = new Map([...known.peek()].map(([id, entry]) => [id, stopped(entry)]));
}

export const allSeries = computed(() => groupSeries(checkpoints.value));

/** The checkpoint among those of the same run, oldest first. */
export function seriesOf(checkpoint: OpenCheckpoint): OpenCheckpoint[] {
  return allSeries.value.find((all) => all.some(({ id }) => id === checkpoint.id)) ?? [checkpoint];
}

/** As far as its series has been scanned, which `unscanned` tells. Reads signals. */
export function healthOfSeries(
  checkpoint: OpenCheckpoint,
): SeriesHealth<OpenCheckpoint> & { unscanned: OpenCheckpoint[] } {
  const series = seriesOf(checkpoint);
  const scanned = series.flatMap((member) => {
    const scan = scanOf(member);
    return scan?.state === "done" ? [{ checkpoint: member, health: scan.health }] : [];
  });
  const unscanned = series.filter((member) => scanOf(member)?.state !== "done");
  return { ...judgeSeries(scanned), unscanned };
}
