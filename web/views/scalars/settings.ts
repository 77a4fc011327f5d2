// How the charts are drawn. All of it lives in the address.

import { batch, type Signal, signal } from "@preact/signals";
import type { XAxis } from "#api";
import { addressed, addressedChoice, addressedList, isTextList } from "../../state/address.ts";
import { arrangementOf, forgetSharedXAxis, isWeight } from "../../state/chart-arrangement.ts";
import { followName, followPattern } from "../../state/renames.ts";
import { isLinked, markedStep, unitKeyOf, xChoice, zooms } from "../../state/scalars-link.ts";
import { runs } from "../../state/units.ts";
import type { Interval, XKind } from "../../widgets/chart/lines.ts";
import type { Chart } from "./charts.ts";

export const TAG_AXIS = "tag:";
export const BY_HPARAM = "hparam:";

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

/** Whether the training and validation versions of a quantity share a chart. */
export const drawsPairs = addressed("pairs", true);
/** The titles of the sections that are folded, or unfolded if they begin folded. */
export const folded = addressedList("folded");
export const formulas = addressedList("derived");
/** The name of the training that `baseline()` in a formula stands for. */
export const baselineName = addressed("baseline", "");
followName(baselineName);

export type Axis = { axis: XAxis; tag: string | null; name: string; kind: XKind };

/** `choice` is as `xChoice`. */
export function axisOf(choice: string): Axis {
  if (choice === "relative")
    return { axis: choice, tag: null, name: "time since start", kind: "duration" };
  if (choice === "wall") return { axis: choice, tag: null, name: "wall time", kind: "clock" };
  if (!choice.startsWith(TAG_AXIS)) return { axis: "step", tag: null, name: "step", kind: "count" };
  const tag = choice.slice(TAG_AXIS.length);
  return { axis: "tag", tag, name: tag, kind: "number" };
}

export const unitOf = ({ key, members }: Chart): string =>
  unitKeyOf(
    key,
    members.flatMap(({ tag }) => tag.sources),
  );

/** A tag's zoom goes with it to wherever it is drawn. */
function zoomKeysOf(chart: Chart): string[] {
  const { key, tags } = chart;
  if (isLinked.value) return [unitOf(chart), ...(arrangementOf(key).x ? [] : [""])];
  return [key, ...tags.flatMap((tag) => [`tag:${tag}`, `pin:${tag}`])];
}

export function zoomOf(chart: Chart): Interval | null {
  const zoom = zoomKeysOf(chart)
    .map((key) => zooms.value.find(([other]) => other === key))
    .find(Boolean);
  return zoom ? { from: zoom[1], to: zoom[2] } : null;
}

export function setZoom(chart: Chart, range: Interval | null): void {
  const own = zoomKeysOf(chart);
  const others = zooms.value.filter(([key]) => !own.includes(key));
  zooms.value =
    range && range.from < range.to ? [...others, [unitOf(chart), range.from, range.to]] : others;
}

/** A zoom means nothing on another axis. */
export function setXChoice(choice: string): void {
  batch(() => {
    xChoice.value = choice;
    zooms.value = [];
    markedStep.value = null;
    forgetSharedXAxis();
  });
}

const cursors = new Map<string, Signal<number | null>>();

/** The x under the pointer, on the chart or on one that is linked to it. */
export function cursorOf(chart: Chart): Signal<number | null> {
  const cursor = cursors.get(unitOf(chart)) ?? signal(null);
  cursors.set(unitOf(chart), cursor);
  return cursor;
}

export const toggled = (list: string[], item: string): string[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
