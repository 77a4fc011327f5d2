// What the engines are asked for a line, be it of a run or of a group.
import { computed } from "@preact/signals";
import type { Curve, CurveLine, LineOrder, TrackRequest } from "#api";
import { purge } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { Interval } from "../../widgets/chart/lines.ts";
import { runGroups } from "./run-groups.ts";
import {
  bandCentre,
  bandWidth,
  clipsOutliers,
  isLog,
  showsSuperseded,
  smoothing,
  stopsAtShortest,
  xAxis,
} from "./settings.ts";

/** Every setting that changes what is asked. */
export const drawing = computed(() => ({
  axis: xAxis.value,
  purge: purge.value,
  smoothing: smoothing.value,
  isLog: isLog.value,
  clips: clipsOutliers.value,
  showsSuperseded: showsSuperseded.value,
  groups: runGroups.value,
  centre: bandCentre.value,
  width: bandWidth.value,
  stopsAtShortest: stopsAtShortest.value,
}));

export type Asking = typeof drawing.value & { range: Interval | null; pixels: number };
export type Look = { label: string; colour: string; dashNumber: number };

export function trackOf({ run, series }: RunSeries, asking: Asking): TrackRequest {
  const { axis, purge, smoothing, range, pixels } = asking;
  const x_series =
    run.summary.tags.find((tag) => tag.is_scalar && tag.tag === axis.tag)?.series ?? null;
  return {
    series,
    purge,
    x_axis: axis.axis,
    x_series,
    smoothing,
    range,
    pixels,
    formula: "",
    baseline: [],
  };
}

export function curveOf(source: RunSeries, asking: Asking): Promise<Curve> {
  const options = {
    is_log: asking.isLog,
    with_superseded: asking.showsSuperseded,
    with_typical: asking.clips,
  };
  return source.run.unit.ask("run.curve", { track: trackOf(source, asking), ...options });
}

export const isOfWriter = ({ name }: CurveLine) => name.startsWith("writer ");

/** Only on the axis of steps does the order of a line change what x means. */
export const orderOf = (line: CurveLine | undefined, { axis }: Asking): LineOrder =>
  line && axis.axis === "step" ? line.order : "steps";

export function extreme(
  pick: (...values: number[]) => number,
  values: (number | null)[],
): number | null {
  const present = values.filter((value) => value !== null);
  return present.length > 0 ? pick(...present) : null;
}

export function unionOf(intervals: (Interval | null)[]): Interval | null {
  const from = extreme(
    Math.min,
    intervals.map((interval) => interval?.from ?? null),
  );
  const to = extreme(
    Math.max,
    intervals.map((interval) => interval?.to ?? null),
  );
  return from === null || to === null ? null : { from, to };
}
