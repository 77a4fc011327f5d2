// Where the user is in the Scalars view.
import { batch } from "@preact/signals";
import type { ChartSpot } from "#api";
import { addressed } from "./address.ts";
import { runFilter, tagFilter } from "./filters.ts";
import { listedRuns, shownRuns, showOnlyRuns, showRuns } from "./run-choice.ts";
import { type OpenTraining, runs } from "./units.ts";
import { chosenView } from "./view.ts";

/** Among more lines than this, one run's is hard to make out. */
const MOST_LINES_BESIDE = 8;

/** The key of the chart that fills the screen, if any. */
export const expanded = addressed("full", "");

/** "step", "relative", "wall", or "tag:" and a tag. */
export const xChoice = addressed("x", "step");

/** The place on the axis of steps that a link points out. */
export const markedStep = addressed<number | null>("mark", null, {
  accepts: (value): value is number => Number.isFinite(value),
});

/** Of the chart with that key, or with "" of all linked charts. */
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

/** Fills the screen with a tag's chart, with the spot's run or its pieces on it, and marks it. */
export function showOnChart(whole: OpenTraining, { run, tag, x, around }: ChartSpot): void {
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
    zooms.value =
      around && around.from < around.to
        ? [[isLinked.value ? "" : key, around.from, around.to]]
        : [];
    markedStep.value = x;
    expanded.value = key;
    chosenView.value = "Scalars";
  });
}
