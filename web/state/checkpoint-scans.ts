// The health scans of the open checkpoints. They outlive the view that began them.
import { computed, effect, signal } from "@preact/signals";
import type { Problem } from "#api";
import {
  type ByteProgress,
  type CheckpointHealth,
  scanCheckpoint,
} from "../engine/checkpoint-health.ts";
import { judgeSeries, type SeriesHealth } from "../engine/joining/checkpoint-series.ts";
import { problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { checkpointSeries } from "./checkpoint-link.ts";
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

/** A scan reads every byte. Up to these, in all, it is over before anyone could ask for it. */
const MOST_BYTES_UNASKED = 64e6;
const MOST_CHECKPOINTS_UNASKED = 200;

export const bytesOfCheckpoints = (list: readonly OpenCheckpoint[]): number =>
  list.reduce((sum, { summary }) => sum + summary.bytes, 0);

/** Scans those that have had no scan, if they are small and are not data. */
export function scanIfSmall(list: readonly OpenCheckpoint[]): void {
  const fresh = list.filter((one) => !scanOf(one) && !one.summary.looks_like_data);
  if (fresh.length <= MOST_CHECKPOINTS_UNASKED && bytesOfCheckpoints(fresh) <= MOST_BYTES_UNASKED)
    void startScans(fresh);
}

/** Undefined unless its scan is done. Reads signals. */
export function healthOf(checkpoint: OpenCheckpoint): CheckpointHealth | undefined {
  const scan = scanOf(checkpoint);
  return scan?.state === "done" ? scan.health : undefined;
}

/** Without those that look like data, in which a NaN is no fault. */
export const allSeries = computed(() =>
  checkpointSeries.value.filter(([first]) => !first?.summary.looks_like_data),
);

/** The checkpoint among those of the same run, oldest first. */
export function seriesOf(checkpoint: OpenCheckpoint): OpenCheckpoint[] {
  return (
    checkpointSeries.value.find((all) => all.some(({ id }) => id === checkpoint.id)) ?? [checkpoint]
  );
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
