// What the engines are asked for a line, be it of a run or of a group.
import { computed } from "@preact/signals";
import type { Curve, CurveLine, LineOrder, TrackRequest } from "#api";
import type { Arrangement } from "../../state/chart-arrangement.ts";
import { xChoice } from "../../state/scalars-link.ts";
import { purge } from "../../state/settings.ts";
import type { RunSeries } from "../../state/tag-groups.ts";
import type { Interval } from "../../widgets/chart/lines.ts";
import { drawnGroups } from "./group-looks.ts";
import {
  axisOf,
  bandCentre,
  bandWidth,
  clipsOutliers,
  isLog,
  showsSuperseded,
  smoothing,
  stopsAtShortest,
} from "./settings.ts";

/** Every setting that changes what is asked. */
export const drawing = computed(() => ({
  axis: axisOf(xChoice.value),
  purge: purge.value,
  smoothing: smoothing.value,
  isLog: isLog.value,
  isLogX: false,
  clips: clipsOutliers.value,
  showsSuperseded: showsSuperseded.value,
  groups: drawnGroups.value,
  centre: bandCentre.value,
  width: bandWidth.value,
  stopsAtShortest: stopsAtShortest.value,
}));

/** The toolbar's settings, with a chart's own in their place. Dates have no log scale. */
export function drawingOf(own: Arrangement): typeof drawing.value {
  const shared = drawing.value;
  const axis = own.x ? axisOf(own.x) : shared.axis;
  return {
    ...shared,
    axis,
    smoothing: own.smoothing ?? shared.smoothing,
    isLog: own.log_y ?? shared.isLog,
    isLogX: own.log_x === true && axis.kind !== "clock",
  };
}

export type Asking = typeof drawing.value & { range: Interval | null; pixels: number };
export type Look = { label: string; colour: string; dashNumber: number };

export function trackOf({ run, series, derived }: RunSeries, asking: Asking): TrackRequest {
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
    is_log_x: asking.isLogX,
    formula: derived?.formula ?? "",
    baseline: derived?.baseline ?? [],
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
