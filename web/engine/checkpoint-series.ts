// Checkpoints that one training run saved one after another.
import type { TensorFinding } from "#api";
import { type CheckpointHealth, isFault } from "./checkpoint-health.ts";

const NUMBER = /\d+(?:\.\d+)?/g;

/** Names are of one series if they differ only in the numbers of their last numbered part. */
function placeOf(name: string): { pattern: string; numbers: number[] } {
  const parts = name.split("/");
  let numbered = parts.length - 1;
  while (numbered > 0 && !/\d/.test(parts[numbered] ?? "")) numbered--;
  const part = parts[numbered] ?? "";
  parts[numbered] = part.replace(NUMBER, "\0");
  return { pattern: parts.join("/"), numbers: (part.match(NUMBER) ?? []).map(Number) };
}

/** Every checkpoint is in one series, which may have no other. Each is oldest first. */
export function groupSeries<T>(checkpoints: readonly T[], nameOf: (item: T) => string): T[][] {
  const groups = new Map<string, { item: T; numbers: number[] }[]>();
  for (const item of checkpoints) {
    const { pattern, numbers } = placeOf(nameOf(item));
    const group = groups.get(pattern) ?? [];
    groups.set(pattern, group);
    group.push({ item, numbers });
  }
  return [...groups.values()].map((group) =>
    group
      .sort((a, b) => a.numbers.map((n, i) => n - (b.numbers[i] ?? 0)).find(Boolean) ?? 0)
      .map(({ item }) => item),
  );
}

export type Scanned<T> = { checkpoint: T; health: CheckpointHealth };

export type FirstFault<T> = {
  /** The first in which the tensor is bad, and the tensor as it is there. */
  checkpoint: T;
  tensor: TensorFinding;
  /** The latest before that one which holds the tensor. */
  lastGood: T | null;
};

export type SeriesHealth<T> = {
  firstBad: T | null;
  /** The latest with no fault at all. */
  lastHealthy: T | null;
  /** One for each tensor that was ever bad, earliest first. */
  faults: FirstFault<T>[];
};

/** `series` is oldest first. */
export function judgeSeries<T>(series: readonly Scanned<T>[]): SeriesHealth<T> {
  const faults = new Map<string, FirstFault<T>>();
  const lastGood = new Map<string, T>();
  const judged: SeriesHealth<T> = { firstBad: null, lastHealthy: null, faults: [] };
  for (const { checkpoint, health } of series) {
    if (health.isHealthy) judged.lastHealthy = checkpoint;
    else judged.firstBad ??= checkpoint;
    for (const tensor of health.tensors) {
      const { key } = tensor;
      if (!isFault(tensor)) lastGood.set(key, checkpoint);
      else if (!faults.has(key))
        faults.set(key, { checkpoint, tensor, lastGood: lastGood.get(key) ?? null });
    }
  }
  return { ...judged, faults: [...faults.values()] };
}
