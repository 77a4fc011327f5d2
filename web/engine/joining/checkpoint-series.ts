// Checkpoints that one training run saved one after another.

import type { CheckpointSummary, TensorFinding } from "#api";
import { type CheckpointHealth, isFault } from "../checkpoint-health.ts";
import { compareNames } from "./natural-order.ts";

export type Placed = {
  name: string;
  summary: Pick<CheckpointSummary, "series" | "rank" | "model" | "progress" | "looks_like_data">;
  /** The dropped folder that it lies in, where there may be several. */
  origin?: string;
};

export const folderOfCheckpoint = ({ name }: { name: string }): string =>
  name.slice(0, name.lastIndexOf("/") + 1);

const storedOrNamed = ({ summary }: Placed, count: "step" | "epoch") =>
  summary.progress[count] ?? summary.series[count];

function groupBy<T>(all: readonly T[], keyOf: (one: T) => unknown): T[][] {
  const groups = new Map<string, T[]>();
  for (const one of all) {
    const key = JSON.stringify(keyOf(one));
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return [...groups.values()];
}

/** By the state file, and then by the first count in which they differ, of those that all have. */
function oldestFirst<T extends Placed>(members: readonly T[]): T[] {
  const most = Math.min(...members.map(({ summary }) => summary.series.counters.length));
  const counts: ((one: Placed) => number | null | undefined)[] = [
    ({ summary }) => summary.rank,
    // Some trainers count steps within each epoch.
    (one) => storedOrNamed(one, "epoch"),
    ({ summary }) => summary.series.step,
    ...Array.from({ length: most }, (_, i) => (one: Placed) => one.summary.series.counters[i]),
    ({ summary }) => summary.progress.step,
  ];
  const known = counts.filter((countOf) => members.every((one) => countOf(one) !== null));
  const compare = (a: T, b: T) =>
    known.reduce((order, countOf) => order || (countOf(a) ?? 0) - (countOf(b) ?? 0), 0);
  return members.toSorted((a, b) => compare(a, b) || compareNames(a.name, b.name));
}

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

/** Words after the counter part a family only if two members have the same counters. */
function byName<T extends Placed>(family: T[]): T[][] {
  const isRepeated =
    groupBy(family, ({ summary }) => summary.series.counters).length < family.length;
  return isRepeated ? groupBy(family, ({ summary }) => summary.series.key) : [family];
}

/** What a state file lists was saved by one manager, whatever the names are. */
function joinListed<T extends Placed>(groups: T[][]): T[][] {
  return groupBy(groups, (members) => {
    const listed = members.find(({ summary }) => summary.rank > 0);
    return listed ? [listed.origin, folderOfCheckpoint(listed)] : members[0]?.name;
  }).map((joined) => joined.flat());
}

/**
 * A "last" or a "best" joins the only series of its model in its folder, if a count that all of
 * them store gives it a place there.
 */
function joinAliases<T extends Placed>(groups: T[][]): T[][] {
  const isAlias = ([first, second]: T[]) => !second && !!first?.summary.series.is_alias;
  const joined = groups.filter((members) => !isAlias(members));
  for (const alias of groups.filter(isAlias).flat()) {
    const isKin = (one: T) =>
      folderOfCheckpoint(one) === folderOfCheckpoint(alias) &&
      one.summary.model === alias.summary.model &&
      (one.summary.series.counters.length > 0 || one.summary.series.is_alias);
    const [home, rival] = joined.filter((members) => members.every(isKin));
    const hasPlace = (["step", "epoch"] as const).some((count) =>
      [alias, ...(home ?? [])].every(({ summary }) => summary.progress[count] !== null),
    );
    if (home && !rival && hasPlace) home.push(alias);
    else joined.push([alias]);
  }
  return joined;
}

/**
 * Every checkpoint is in one series, which may have no other. Each is oldest first. The series go
 * folder by folder, but those that look like data come last.
 */
export function groupSeries<T extends Placed>(checkpoints: readonly T[]): T[][] {
  const families = groupBy(checkpoints, ({ origin, summary }) => [
    origin,
    summary.series.family,
    summary.looks_like_data,
  ]);
  const named = families.flatMap(byName).map(oldestFirst).flatMap(byModel);
  const compare = ([a]: T[], [b]: T[]) =>
    a && b
      ? Number(a.summary.looks_like_data) - Number(b.summary.looks_like_data) ||
        compareNames(folderOfCheckpoint(a), folderOfCheckpoint(b)) ||
        compareNames(a.name, b.name)
      : 0;
  return joinAliases(joinListed(named)).map(oldestFirst).sort(compare);
}

export type Condition = "healthy" | "bad" | "unchecked" | "unscanned";

export function conditionOf(health: CheckpointHealth | undefined): Condition {
  if (!health) return "unscanned";
  return health.isFaulty ? "bad" : health.isHealthy ? "healthy" : "unchecked";
}

/** A checkpoint's place in its training. A count is null where nothing tells it. */
export type Milestone<T> = {
  checkpoint: T;
  /** The optimizer's steps so far. */
  step: number | null;
  /** As it was saved: some trainers count from 0 and others from 1. */
  epoch: number | null;
  /** The number in its name, which may count steps, epochs or saves. */
  counter: number | null;
  condition: Condition;
};

/** `series` is one of `groupSeries()`. `healthOf` gives the scans that are at hand. */
export function milestonesOf<T extends Placed>(
  series: readonly T[],
  healthOf: (checkpoint: T) => CheckpointHealth | undefined = () => undefined,
): Milestone<T>[] {
  const counters = series.map(({ summary }) => summary.series.counters);
  const varying = counters[0]?.findIndex((first, i) => counters.some((all) => all[i] !== first));
  return series.map((checkpoint, i) => ({
    checkpoint,
    step: storedOrNamed(checkpoint, "step"),
    epoch: storedOrNamed(checkpoint, "epoch"),
    counter: counters[i]?.at(varying ?? -1) ?? null,
    condition: conditionOf(healthOf(checkpoint)),
  }));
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
      const { path } = tensor;
      if (tensor.status === "unchecked") continue;
      if (!isFault(tensor)) lastGood.set(path, checkpoint);
      else if (!faults.has(path))
        faults.set(path, { checkpoint, tensor, lastGood: lastGood.get(path) ?? null });
    }
  }
  return { ...judged, faults: [...faults.values()] };
}

/** What to say of a series without a `lastHealthy`. */
export const noneHealthy = ({ hasUnchecked }: { hasUnchecked: boolean }): string =>
  hasUnchecked ? "None is known to be healthy" : "None is healthy";
