// What a chart is given to draw.

/** `x` rises. `y` may hold NaN and infinities, which break a line. */
export type Points = { x: Float64Array; y: Float64Array };

export type Line = Points & {
  label: string;
  colour: string;
  dash?: number[] | undefined;
  /** The unsmoothed values at the same x. They are drawn faintly beneath. */
  raw?: Float64Array | undefined;
  /** Shaded between these two. */
  band?: { lower: Points; upper: Points } | undefined;
  /** What a group's band is, such as "±1 standard error". A figure must say it. */
  bandName?: string;
  /** How many of a group's runs remain, if not all. A chart and its figure must say it. */
  remark?: string;
  /** Superseded points. They are drawn faintly, and a blow-up among them is left off the axis. */
  ghosts?: (Points & Pick<Line, "noteAt">)[];
  /** Places along x to mark with a dashed rule. */
  rules?: Iterable<number>;
  /** What the tooltip says of a point in place of its x. */
  noteAt?: ((index: number) => string) | undefined;
};

export type Interval = { from: number; to: number };

/** Whole numbers, seconds since a start, seconds since 1970, or anything. */
export type XKind = "count" | "duration" | "clock" | "number";

export type Scene = {
  lines: Line[];
  /** What x stands for, such as "step". */
  xName: string;
  /** What one place on x is called, if not by `xName`. */
  xNoun?: string | undefined;
  xKind?: XKind;
  isLog?: boolean;
  /** Points whose x is not positive then have no place. */
  isLogX?: boolean;
  /** An end that is given takes the place of the fitted one, unless a log scale lacks it. */
  yLimits?: Partial<Record<keyof Interval, number | undefined>> | undefined;
  /** Null shows everything. */
  zoom: Interval | null;
  /** Confines the y axis to about this, and marks the points beyond it at the edge. */
  clip?: Interval | null;
  /** Room at the foot of the plot that the y axis leaves free, for what is laid over it. */
  footPx?: number;
};

/** The index of the point whose x is nearest. Requires one. */
export function nearestIndex(xs: Float64Array, x: number): number {
  const after = xs.findIndex((other) => other >= x);
  if (after <= 0) return after === 0 ? 0 : xs.length - 1;
  return x - (xs[after - 1] ?? 0) < (xs[after] ?? 0) - x ? after - 1 : after;
}
