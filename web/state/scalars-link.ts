// Where the user is in the Scalars view.
import { batch } from "@preact/signals";
import type { ChartSpot } from "#api";
import { addressed } from "./address.ts";
import { runFilter, tagFilter } from "./filters.ts";
import { listedRuns, shownRuns, showOnlyRuns, showRuns } from "./run-choice.ts";
import type { OpenRun } from "./units.ts";
import { chosenView } from "./view.ts";

/** Among more lines than this, one run's is hard to make out. */
const MOST_LINES_BESIDE = 8;

/** The key of the chart that fills the screen, if any. */
export const expanded = addressed("full", "");

/** "step", "relative", "wall", or "tag:" and a tag. */
export const xChoice = addressed("x", "step");

/** The step that a link points out. */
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

/** Fills the screen with a tag's chart, with `run` on it and the step marked. */
export function showOnChart(run: OpenRun, { tag, step, around }: ChartSpot): void {
  const key = `tag:${tag}`;
  const isRun = ({ id }: OpenRun) => id === run.id;
  batch(() => {
    if (!listedRuns.value.some(isRun)) runFilter.value = "";
    if (shownRuns.value.length > MOST_LINES_BESIDE) showOnlyRuns([run]);
    else if (!shownRuns.value.some(isRun)) showRuns([run], true);
    tagFilter.value = "";
    xChoice.value = "step";
    zooms.value =
      around && around.from < around.to
        ? [[isLinked.value ? "" : key, around.from, around.to]]
        : [];
    markedStep.value = step;
    expanded.value = key;
    chosenView.value = "Scalars";
  });
}
