// Which runs are drawn, and in which colours. All views share this.

import { computed } from "@preact/signals";
import { addressedList } from "./address.ts";
import { runFilter } from "./filters.ts";
import { matcherOf } from "./patterns.ts";
import { followNames, followPattern } from "./renames.ts";
import { type OpenRun, runs } from "./units.ts";

/** More lines than this say nothing, so further runs start out hidden. */
const SHOWN_AT_FIRST = 100;

// Red and amber are left to NaN and Inf.
const PALETTE = [
  "#3b7cf0",
  "#14a38b",
  "#a55eea",
  "#e0659f",
  "#7a9c1e",
  "#22a7d6",
  "#a0714f",
  "#7d8799",
];

/**
 * A rule, which also decides about runs that appear later, and the runs that depart from it:
 * ["only", NAME, ...] shows none, and ["except", NAME, ...] shows all. ["first", "+NAME", "-NAME",
 * ...] shows the first SHOWN_AT_FIRST of those that are listed, as does the empty list.
 */
const spelled = addressedList("shown");

type Rule = "only" | "except" | "first";

/** `exceptions` says by name whether a run is shown. */
type Choice = { rule: Rule; exceptions: Map<string, boolean> };

function parseChoice([kind = "first", ...names]: string[]): Choice {
  if (kind === "first")
    return { rule: kind, exceptions: new Map(names.map((n) => [n.slice(1), n.startsWith("+")])) };
  const rule = kind === "except" ? kind : "only";
  return { rule, exceptions: new Map(names.map((name) => [name, rule === "only"])) };
}

function spellChoice({ rule, exceptions }: Choice): string[] {
  if (rule !== "first") return [rule, ...exceptions.keys()];
  const names = [...exceptions].map(([name, isShown]) => (isShown ? "+" : "-") + name);
  return names.length > 0 ? [rule, ...names] : [];
}

followPattern(runFilter);
followNames(spelled, (list, rename) => {
  const { rule, exceptions } = parseChoice(list);
  const renamed = [...exceptions].map(([name, isShown]) => [rename(name), isShown] as const);
  return spellChoice({ rule, exceptions: new Map(renamed) });
});

export const listedRuns = computed(() => {
  const matches = matcherOf(runFilter.value);
  return runs.value.filter((run) => matches(run.name));
});

export const shownRuns = computed(() => {
  const { rule, exceptions } = parseChoice(spelled.value);
  return listedRuns.value.filter(
    ({ name }, position) =>
      exceptions.get(name) ?? (rule === "first" ? position < SHOWN_AT_FIRST : rule === "except"),
  );
});

/** Shows or hides these. The other runs stay as they are, as does the rule for new ones. */
export function showRuns(affected: readonly OpenRun[], isShown: boolean): void {
  const { rule, exceptions } = parseChoice(spelled.value);
  // These are among the first under any filter.
  const first = new Set(runs.value.slice(0, SHOWN_AT_FIRST).map(({ name }) => name));
  for (const { name } of affected) {
    const followsRule =
      rule === "first" ? isShown && first.has(name) : isShown === (rule === "except");
    if (followsRule) exceptions.delete(name);
    else exceptions.set(name, isShown);
  }
  spelled.value = spellChoice({ rule, exceptions });
}

/** Hides every other run, and those that appear later. */
export function showOnlyRuns(wanted: readonly OpenRun[]): void {
  spelled.value = ["only", ...wanted.map(({ name }) => name)];
}

/** All or none of the runs that pass the filter. With no filter that goes for later runs too. */
export function showListedRuns(isShown: boolean): void {
  if (runFilter.value) showRuns(listedRuns.value, isShown);
  else spelled.value = [isShown ? "except" : "only"];
}

/** The nth of an endless series of distinct colours. */
export function nthColour(n: number): string {
  // A golden share of the hues that are neither red nor amber.
  const stride = 260 * 0.382;
  return PALETTE[n] ?? `hsl(${(70 + ((n * stride) % 260)).toFixed(0)} 55% ${45 + (n % 3) * 7}%)`;
}

/** A run keeps its colour whatever is filtered, hidden or added. */
export const colourOf = ({ id }: OpenRun): string => nthColour(id);
