// How much each tensor changed from one checkpoint of a series to the next. It outlives the view.
import { effect, signal } from "@preact/signals";
import type { Problem } from "#api";
import { diffCheckpoints } from "../engine/checkpoint-diff.ts";
import { problemOf } from "../engine/problem.ts";
import { checkpoints, type OpenCheckpoint } from "./units.ts";

/** The relative change of each parameter that could be compared, by path. */
export type Changes = ReadonlyMap<string, number>;

const known = signal<ReadonlyMap<string, Changes>>(new Map());
export const changesProblem = signal<Problem | undefined>(undefined);

const keyOf = (before: OpenCheckpoint, after: OpenCheckpoint) =>
  `${before.revision} ${after.revision}`;

effect(() => {
  const open = new Set(checkpoints.value.map(({ revision }) => String(revision)));
  const kept = [...known.peek()].filter(([key]) => key.split(" ").every((one) => open.has(one)));
  if (kept.length < known.peek().size) known.value = new Map(kept);
});

/** For each member, its change from the one before, as far as that is known. Reads signals. */
export const changesAlong = (series: readonly OpenCheckpoint[]): (Changes | undefined)[] =>
  series.map((after, i) => {
    const before = series[i - 1];
    return before && known.value.get(keyOf(before, after));
  });

/** Compares the neighbours whose changes are not known yet, until `signal` aborts. */
export async function measureChanges(series: readonly OpenCheckpoint[], signal: AbortSignal) {
  changesProblem.value = undefined;
  try {
    for (const [i, after] of series.entries()) {
      const before = series[i - 1];
      if (!before || known.peek().has(keyOf(before, after))) continue;
      const { tensors } = await diffCheckpoints(before.unit, after.unit, {
        signal,
        role: "parameter",
      });
      const changes = new Map<string, number>();
      for (const { path, before: old, relative_change } of tensors) {
        if (old?.path === path && relative_change !== null) changes.set(path, relative_change);
      }
      known.value = new Map(known.peek()).set(keyOf(before, after), changes);
    }
  } catch (error) {
    if (!signal.aborted) changesProblem.value = problemOf(error);
  }
}
