// Where the user is in the Scalars view.
import { batch } from "@preact/signals";
import type { ChartSpot, TagSummary } from "#api";
import { addressed } from "./address.ts";
import { arrange, arrangementOf, OFF_X_AXIS } from "./chart-arrangement.ts";
import { runFilter, tagFilter } from "./filters.ts";
import { listedRuns, shownRuns, showOnlyRuns, showRuns } from "./run-choice.ts";
import { type OpenTraining, runs } from "./units.ts";
import { chosenView } from "./view.ts";

/** Among more lines than this, one run's is hard to make out. */
const MOST_LINES_BESIDE = 8;

/** The key of the chart that fills the screen, if any. */
export const expanded = addressed("full", "");

/** Whether tags are drawn as the rows of a heat map, in place of charts. */
export const showsHeatMap = addressed("heat", false);

/** "step", "relative", "wall", or "tag:" and a tag. */
export const xChoice = addressed("x", "step");

/** The place on the axis of steps that a link points out. */
export const markedStep = addressed<number | null>("mark", null, {
  accepts: (value): value is number => Number.isFinite(value),
});

/**
 * Its key is one from `unitKeyOf()`. With "" it is of all linked charts on the toolbar's x axis,
 * whatever their unit.
 */
type Zoom = [key: string, from: number, to: number];

const isZoom = (value: unknown) =>
  Array.isArray(value) &&
  typeof value[0] === "string" &&
  Number.isFinite(value[1]) &&
  Number.isFinite(value[2]) &&
  value[1] < value[2];

export const zooms = addressed<Zoom[]>("zoom", [], {
  accepts: (value): value is Zoom[] => Array.isArray(value) && value.every(isZoom),
});

export const isLinked = addressed("link", true, { persists: true });

/** Linked charts share a zoom and a cursor if their x has the same unit. They then share this key. */
export function unitKeyOf(chartKey: string, tags: readonly TagSummary[]): string {
  const x = arrangementOf(chartKey).x ?? xChoice.value;
  if (!isLinked.value) return chartKey;
  if (x !== "step") return `unit:${x}`;
  if (tags.some(({ counter }) => counter === "positions")) return chartKey;
  return tags.every(({ counter }) => counter === "slower") ? "unit:slower" : "unit:step";
}

/** Fills the screen with a tag's chart, with the spot's run or its pieces on it, and marks it. */
export function showOnChart(
  whole: OpenTraining,
  { run, tag, x, around }: Pick<ChartSpot, "run" | "tag" | "x" | "around">,
): void {
  const key = `tag:${tag}`;
  const label = whole.summary.parts.find(({ name }) => name === run)?.label;
  const own = runs.value.filter(({ training }) => (training.whole ?? training).id === whole.id);
  const wanted = own.filter(({ part }) => part.label === label);
  batch(() => {
    if (!wanted.every((one) => listedRuns.value.includes(one))) runFilter.value = "";
    const shown = new Set(shownRuns.value.map(({ training }) => training));
    if (shown.size > MOST_LINES_BESIDE) showOnlyRuns(own);
    else if (!wanted.every((one) => shownRuns.value.includes(one))) showRuns(wanted, true);
    tagFilter.value = "";
    xChoice.value = "step";
    if (![undefined, "step"].includes(arrangementOf(key).x))
      arrange(key, { ...OFF_X_AXIS, x: undefined });
    const tags = shownRuns.value.flatMap(({ summary }) =>
      summary.tags.filter((one) => one.is_scalar && one.tag === tag),
    );
    zooms.value =
      around && around.from < around.to ? [[unitKeyOf(key, tags), around.from, around.to]] : [];
    markedStep.value = x;
    expanded.value = key;
    chosenView.value = "Scalars";
  });
}
