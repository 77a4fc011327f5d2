// How the charts are drawn. All of it lives in the address.

import { batch, computed, signal } from "@preact/signals";
import type { XAxis } from "#api";
import { addressed, addressedChoice, addressedList, isTextList } from "../../state/address.ts";
import { followPattern } from "../../state/renames.ts";
import { isLinked, markedStep, xChoice, zooms } from "../../state/scalars-link.ts";
import { runs } from "../../state/units.ts";
import type { Interval, XKind } from "../../widgets/chart/lines.ts";

export const MOST_SMOOTHING = 0.999;
export const TAG_AXIS = "tag:";
export const BY_HPARAM = "hparam:";

const isWeight = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= MOST_SMOOTHING;

export const smoothing = addressed("smoothing", 0, { accepts: isWeight, persists: true });
export const isLog = addressed("log", false);
export const clipsOutliers = addressed("clip", false, { persists: true });
export const showsSuperseded = addressed("replaced", true, { persists: true });

/** "", "setting", "pattern", or BY_HPARAM and a name. */
export const groupBy = addressed("group", "");
export const groupPattern = addressed("group_pattern", "");
followPattern(groupPattern);
export const bandCentre = addressedChoice("centre", ["mean", "median"], true);
export const bandWidth = addressedChoice("band", ["range", "spread", "error", "confidence"], true);
export const stopsAtShortest = addressed("shortest", false);

/** Pins are remembered from one project to the next, and a link must not name another's tags. */
function pinsOfOpenRuns(all: string[]): string[] | undefined {
  if (runs.value.length === 0) return undefined;
  return all.filter((pin) => runs.value.some((run) => run.summary.tags.some((t) => t.tag === pin)));
}

export const pins = addressedList("pins", { persists: true, partInLink: pinsOfOpenRuns });
export const combined = addressed<string[][]>("combined", [], {
  accepts: (value): value is string[][] => Array.isArray(value) && value.every(isTextList),
});

export type Axis = { axis: XAxis; tag: string | null; name: string; kind: XKind };

export const xAxis = computed((): Axis => {
  const choice = xChoice.value;
  if (choice === "relative")
    return { axis: choice, tag: null, name: "time since start", kind: "duration" };
  if (choice === "wall") return { axis: choice, tag: null, name: "wall time", kind: "clock" };
  if (!choice.startsWith(TAG_AXIS)) return { axis: "step", tag: null, name: "step", kind: "count" };
  const tag = choice.slice(TAG_AXIS.length);
  return { axis: "tag", tag, name: tag, kind: "number" };
});

const zoomKey = (chart: string) => (isLinked.value ? "" : chart);

export function zoomOf(chart: string): Interval | null {
  const zoom = zooms.value.find(([key]) => key === zoomKey(chart));
  return zoom ? { from: zoom[1], to: zoom[2] } : null;
}

export function setZoom(chart: string, range: Interval | null): void {
  const others = zooms.value.filter(([key]) => key !== zoomKey(chart));
  zooms.value =
    range && range.from < range.to ? [...others, [zoomKey(chart), range.from, range.to]] : others;
}

/** A zoom means nothing on another axis. */
export function setXChoice(choice: string): void {
  batch(() => {
    xChoice.value = choice;
    zooms.value = [];
    markedStep.value = null;
  });
}

export const linkedCursor = signal<number | null>(null);

export const toggled = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
