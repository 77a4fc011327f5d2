// What a chart draws, and the arithmetic of fitting it in.

export type Line = {
  label: string;
  colour: string;
  /** Rising. */
  x: Float64Array;
  /** May hold NaN and infinities, which break the line and get a marker. */
  y: Float64Array;
  /** Places along x to mark with a dashed rule. */
  rules?: Iterable<number>;
};

export type Interval = { from: number; to: number };

function extentOf(values: Iterable<number>): Interval | null {
  let from = Number.POSITIVE_INFINITY;
  let to = Number.NEGATIVE_INFINITY;
  for (const value of values) {
    from = Math.min(from, value);
    to = Math.max(to, value);
  }
  return from <= to ? { from, to } : null;
}

export function xInterval(lines: Line[]): Interval {
  const { from, to } = extentOf(
    lines.flatMap(({ x }) => [...x.subarray(0, 1), ...x.subarray(-1)]),
  ) ?? {
    from: 0,
    to: 1,
  };
  const least = Math.max(1, Math.abs(from) * 1e-9);
  return to - from >= least ? { from, to } : { from: from - least, to: to + least };
}

/** Where a value lies on the y axis. NaN if it has no place there. */
export function plotted(value: number, isLog: boolean): number {
  if (!Number.isFinite(value)) return Number.NaN;
  return isLog ? (value > 0 ? Math.log10(value) : Number.NaN) : value;
}

/**
 * The y axis that hides no point within `shown`, counted in `unit`s: a power of ten that keeps the
 * axis's own arithmetic away from the ends of what a double can hold.
 */
export function yAxis(lines: Line[], shown: Interval, isLog: boolean): Interval & { unit: number } {
  function* places(isWanted: (x: number) => boolean) {
    for (const line of lines) {
      for (const [i, x] of line.x.entries()) {
        const place = plotted(line.y[i] ?? Number.NaN, isLog);
        if (!Number.isNaN(place) && isWanted(x)) yield place;
      }
    }
  }
  const extent = extentOf(places((x) => x >= shown.from && x <= shown.to)) ??
    extentOf(places(() => true)) ?? { from: 0, to: 1 };
  const largest = Math.max(-extent.from, extent.to);
  const isExtreme = largest > 1e12 || (largest < 1e-6 && largest > 0);
  const unit = isExtreme ? 10 ** Math.max(Math.floor(Math.log10(largest)), -300) : 1;
  const [from, to] = [extent.from / unit, extent.to / unit];
  const size = largest / unit;
  const margin = to - from > size * 1e-9 ? (to - from) * 0.06 : size * 0.1 || 1;
  return { from: from - margin, to: to + margin, unit };
}

/** The index of the point whose x is nearest. Requires one. */
export function nearestIndex(xs: Float64Array, x: number): number {
  const after = xs.findIndex((other) => other >= x);
  if (after <= 0) return after === 0 ? 0 : xs.length - 1;
  return x - (xs[after - 1] ?? 0) < (xs[after] ?? 0) - x ? after - 1 : after;
}
