// Checkpoints that one training run saved one after another.

import type { CheckpointSummary, TensorFinding } from "#api";
import { type CheckpointHealth, isFault } from "../checkpoint-health.ts";
import { compareNames } from "./natural-order.ts";

type Placed = { name: string; summary: Pick<CheckpointSummary, "series" | "rank" | "model"> };

export const folderOfCheckpoint = ({ name }: Placed): string =>
  name.slice(0, name.lastIndexOf("/") + 1);

/** Folder by folder, oldest first. */
export const inOrderOfSaving = <T extends Placed>(checkpoints: readonly T[]): T[] =>
  checkpoints.toSorted(
    (a, b) =>
      compareNames(folderOfCheckpoint(a), folderOfCheckpoint(b)) ||
      a.summary.rank - b.summary.rank ||
      compareNames(a.name, b.name),
  );

/** One whose model is unknown, as after damage, stays with the checkpoint before it. */
function byModel<T extends Placed>(namesakes: T[]): T[][] {
  const groups = new Map<string | null, T[]>();
  let model = namesakes.find(({ summary }) => summary.model !== null)?.summary.model ?? null;
  for (const one of namesakes) {
    model = one.summary.model ?? model;
    groups.set(model, [...(groups.get(model) ?? []), one]);
  }
  return [...groups.values()];
}

/** Every checkpoint is in one series, which may have no other. Each is oldest first. */
export function groupSeries<T extends Placed>(checkpoints: readonly T[]): T[][] {
  const groups = new Map<string, T[]>(checkpoints.map(({ summary }) => [summary.series, []]));
  for (const one of inOrderOfSaving(checkpoints)) groups.get(one.summary.series)?.push(one);
  return [...groups.values()].flatMap(byModel);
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
  /** Whether any has no fault in what could be checked, and tensors that could not be. */
  hasUnchecked: boolean;
  /** One for each tensor that was ever bad, earliest first. */
  faults: FirstFault<T>[];
};

/** `series` is oldest first. */
export function judgeSeries<T>(series: readonly Scanned<T>[]): SeriesHealth<T> {
  const faults = new Map<string, FirstFault<T>>();
  const lastGood = new Map<string, T>();
  const judged: SeriesHealth<T> = {
    firstBad: null,
    lastHealthy: null,
    hasUnchecked: false,
    faults: [],
  };
  for (const { checkpoint, health } of series) {
    if (health.isHealthy) judged.lastHealthy = checkpoint;
    if (health.isFaulty) judged.firstBad ??= checkpoint;
    judged.hasUnchecked ||= !health.isHealthy && !health.isFaulty;
    for (const tensor of health.tensors) {
      const { key } = tensor;
      if (tensor.status === "unchecked") continue;
      if (!isFault(tensor)) lastGood.set(key, checkpoint);
      else if (!faults.has(key))
        faults.set(key, { checkpoint, tensor, lastGood: lastGood.get(key) ?? null });
    }
  }
  return { ...judged, faults: [...faults.values()] };
}

/** What to say of a series without a `lastHealthy`. */
export const noneHealthy = ({ hasUnchecked }: { hasUnchecked: boolean }): string =>
  hasUnchecked ? "None is known to be healthy" : "None is healthy";
