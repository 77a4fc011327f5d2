// The latest comparison of two checkpoints. It outlives the view, so that a look at one of its
// tensors does not lose it.
import { signal } from "@preact/signals";
import type { Problem } from "#api";
import { type CheckpointDiff, diffCheckpoints } from "../engine/checkpoint-diff.ts";
import type { ByteProgress } from "../engine/checkpoint-health.ts";
import { problemOf } from "../engine/problem.ts";
import { refreshNotices } from "./late-notices.ts";
import type { OpenCheckpoint } from "./units.ts";

export type Comparison =
  | { state: "running"; progress: ByteProgress }
  | { state: "done"; diff: CheckpointDiff }
  | { state: "failed"; problem: Problem }
  | { state: "cancelled" };

const latest = signal<{ pair: OpenCheckpoint[]; comparison: Comparison } | null>(null);
let cancelling: AbortController | undefined;

export function comparisonOf(...pair: [OpenCheckpoint, OpenCheckpoint]): Comparison | undefined {
  const isSame = ({ unit, summary }: OpenCheckpoint, i: number) =>
    unit === pair[i]?.unit && summary.unreadable === pair[i].summary.unreadable;
  return latest.value?.pair.every(isSame) ? latest.value.comparison : undefined;
}

export function cancelComparison(): void {
  cancelling?.abort();
  const was = latest.peek();
  if (was?.comparison.state === "running")
    latest.value = { ...was, comparison: { state: "cancelled" } };
}

export async function startComparison(before: OpenCheckpoint, after: OpenCheckpoint) {
  cancelling?.abort();
  cancelling = new AbortController();
  const { signal } = cancelling;
  const update = (comparison: Comparison) => {
    if (!signal.aborted) latest.value = { pair: [before, after], comparison };
  };
  const onProgress = (progress: ByteProgress) => update({ state: "running", progress });
  onProgress({ bytesDone: 0, bytes: before.summary.bytes + after.summary.bytes });
  try {
    const diff = await diffCheckpoints(before.unit, after.unit, { signal, onProgress });
    update({ state: "done", diff });
    for (const { unit } of [before, after]) await refreshNotices(unit);
  } catch (error) {
    update({ state: "failed", problem: problemOf(error) });
  }
}
