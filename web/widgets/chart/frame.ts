// Fits a scene into a box: the axes, and where each value goes.
import type { Size } from "../use-size.ts";
import type { Interval, Line, Points, Scene } from "./lines.ts";
import { linearTicks, logTicks, placeIn, type Tick, widestLabel, xTicks } from "./ticks.ts";

/** Above and below the plot, for the markers of values that have no place in it. */
export const MARKER_LANE_PX = 12;

export type Box = { left: number; top: number; right: number; bottom: number };

export type Frame = {
  box: Box;
  x: Interval;
  y: Interval;
  xTicks: Tick[];
  yTicks: Tick[];
  /** NaN for an x that has no place on the axis. */
  leftOf(x: number): number;
  xAt(left: number): number;
  /** NaN for a value that has no place on the axis. It may lie outside the box. */
  topOf(y: number): number;
};

/** Superseded values of up to so many times those that count get room on the y axis. */
const GHOST_ROOM = 8;
/** More, for the value with which they begin: a loss may have fallen a long way since. */
const GHOST_START_ROOM = 100;

function countingPoints({ x, y, raw, band }: Line): Points[] {
  return [{ x, y }, ...(raw ? [{ x, y: raw }] : []), ...(band ? [band.lower, band.upper] : [])];
}

function extentOf(numbers: number[]): Interval | null {
  const known = numbers.filter((number) => !Number.isNaN(number));
  if (known.length === 0) return null;
  return {
    from: known.reduce((a, b) => Math.min(a, b)),
    to: known.reduce((a, b) => Math.max(a, b)),
  };
}

/** The least and the greatest finite y above `floor`, among the points within `range` of x. */
function extremesOf({ x, y }: Points, floor: number, range?: Interval): number[] {
  const { from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY } = range ?? {};
  let least = Number.POSITIVE_INFINITY;
  let greatest = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < x.length; i++) {
    const at = x[i] ?? 0;
    const value = y[i] ?? 0;
    if (at < from || at > to || !(value > floor && value < Number.POSITIVE_INFINITY)) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return least <= greatest ? [least, greatest] : [];
}

/** Of a ghost's extremes and its first value, those that would not press `counting` flat. */
function roomFor(ghost: Points, counting: Interval | null, floor: number, x?: Interval): number[] {
  const extremes = extremesOf(ghost, floor, x);
  const size = counting ? Math.max(-counting.from, counting.to) : 0;
  if (!counting || size === 0) return extremes;
  const start = extremesOf({ x: ghost.x.subarray(0, 1), y: ghost.y }, floor, x).filter(
    (value) => Math.abs(value) <= GHOST_START_ROOM * size,
  );
  const most = Math.max(GHOST_ROOM * size, 2 * Math.abs(start[0] ?? 0));
  // Only a log scale has a floor, and only there do tiny values take room.
  const least = floor === 0 ? counting.from / GHOST_START_ROOM : 0;
  return [...start, ...extremes].filter((y) => Math.abs(y) <= most && Math.abs(y) >= least);
}

/** Adds a margin, and gives an interval that is too narrow to divide some width. */
function padded({ from, to }: Interval, share: number, width: (size: number) => number): Interval {
  const size = Math.max(-from, to);
  const margin =
    to - from > Math.max(size * 1e-13, 1e-305) ? to * share - from * share : width(size);
  return {
    from: Math.max(from - margin, -Number.MAX_VALUE),
    to: Math.min(to + margin, Number.MAX_VALUE),
  };
}

/** What the x axis spans, as it is and in the units that are spread evenly. */
function xSpanOf(all: Points[], { zoom, isLogX }: Scene): { x: Interval; even: Interval } {
  const firstOf = ({ x }: Points) => (isLogX ? x.find((at) => at > 0) : x[0]);
  const ends = all.flatMap((points) => {
    const first = firstOf(points);
    return first === undefined ? [] : [first, points.x.at(-1) ?? first];
  });
  const whole = extentOf(ends);
  if (!isLogX) {
    const x = padded(zoom ?? whole ?? { from: 0, to: 1 }, 0, (size) => Math.max(size * 1e-12, 1));
    return { x, even: x };
  }
  const to = zoom && zoom.to > 0 ? zoom.to : (whole?.to ?? 10);
  const from = zoom && zoom.from > 0 ? zoom.from : Math.min(whole?.from ?? 1, to);
  const x = to > from * (1 + 1e-12) ? { from, to } : { from: from / 2, to: to * 2 };
  return { x, even: { from: Math.log10(x.from), to: Math.log10(x.to) } };
}

/** `from` and `to` are NaN where there is no limit. One limit keeps the fitted width if it must. */
function limited(fitted: Interval, from: number, to: number): Interval {
  const [hasFrom, hasTo] = [!Number.isNaN(from), !Number.isNaN(to)];
  if (hasFrom && hasTo) return from < to ? { from, to } : fitted;
  const width = (limit: number) => Math.max(fitted.to - fitted.from, Math.abs(limit) * 0.1);
  if (hasFrom) return { from, to: from < fitted.to ? fitted.to : from + width(from) };
  if (hasTo) return { from: fitted.from < to ? fitted.from : to - width(to), to };
  return fitted;
}

/** Unless the scene clips or limits it, the y axis hides nothing that counts within the x axis. */
export function frameOf(scene: Scene, { width, height }: Size): Frame {
  const { lines, xKind = "count", isLog, isLogX, clip, yLimits, footPx = 0 } = scene;
  const all = lines.flatMap(countingPoints);
  const ghosts = lines.flatMap((line) => line.ghosts ?? []);
  const { x, even } = xSpanOf([...all, ...ghosts], scene);

  const place = (y: number) =>
    !Number.isFinite(y) || (isLog && y <= 0) ? Number.NaN : isLog ? Math.log10(y) : y;
  const floor = isLog ? 0 : Number.NEGATIVE_INFINITY;
  function placesIn(range?: Interval): Interval | null {
    const values = all.flatMap((points) => extremesOf(points, floor, range));
    const counting = extentOf(values);
    const faint = ghosts.flatMap((ghost) => roomFor(ghost, counting, floor, range));
    return extentOf([...values, ...faint].map(place));
  }
  const whole = placesIn(x) ?? placesIn() ?? { from: 0, to: 1 };
  const yWidth = (size: number) =>
    isLog ? 0.3 : Math.max(size * 0.1, 1e-300 * Math.sign(size)) || 1;
  let kept = whole;
  if (clip && !Number.isNaN(place(clip.from))) {
    const typical = padded({ from: place(clip.from), to: place(clip.to) }, 0.25, yWidth);
    kept = { from: Math.max(whole.from, typical.from), to: Math.min(whole.to, typical.to) };
  }
  const [least, most] = [yLimits?.from ?? Number.NaN, yLimits?.to ?? Number.NaN];
  const fitted = padded(kept.from <= kept.to ? kept : whole, 0.04, yWidth);
  const places = limited(fitted, place(least), place(most));
  const unplaced = (at: number) =>
    isLog ? Math.min(Math.max(10 ** at, Number.MIN_VALUE), Number.MAX_VALUE) : at;
  // A logarithm and back would lose the tick at a limit.
  const y = {
    from: places.from === place(least) ? least : unplaced(places.from),
    to: places.to === place(most) ? most : unplaced(places.to),
  };

  const [top, bottom] = [MARKER_LANE_PX + 2, height - 18 - MARKER_LANE_PX / 2];
  const foot = bottom - footPx;
  const yTicks = (isLog ? logTicks : linearTicks)(y, Math.max((foot - top) / 26, 2));
  const left = Math.max(34, widestLabel(yTicks) + 10);
  const right = width - 16;
  const xLabelPx = Math.max(xKind === "count" ? 56 : 76, Math.log10(Math.max(x.to, 1)) * 9);
  return {
    box: { left, top, right, bottom },
    x,
    y,
    xTicks: xTicks(x, (right - left) / xLabelPx, xKind, isLogX),
    yTicks,
    leftOf(at) {
      const evenly = !isLogX ? at : at > 0 ? Math.log10(at) : Number.NaN;
      return left + placeIn(even, evenly) * (right - left);
    },
    xAt(at) {
      const evenly = even.from + ((at - left) / (right - left)) * (even.to - even.from);
      return isLogX ? 10 ** evenly : evenly;
    },
    topOf: (value) => foot - placeIn(places, place(value)) * (foot - top),
  };
}
