// Draws a scene through a painter, so that the screen and a saved figure are the same picture.
import { type Box, type Frame, MARKER_LANE_PX } from "./frame.ts";
import type { Line, Points } from "./lines.ts";

export type Pen = {
  moveTo(x: number, y: number): void;
  lineTo(x: number, y: number): void;
  dot(x: number, y: number, radius: number): void;
};

export type Ink = {
  stroke?: string;
  fill?: string;
  width?: number;
  dash?: number[] | undefined;
  opacity?: number;
};

export type Painter = {
  path(ink: Ink, draw: (pen: Pen) => void): void;
  /** `y` is the middle of the text. */
  text(text: string, x: number, y: number, anchor: "start" | "middle" | "end"): void;
  clipped(box: Box, draw: () => void): void;
};

export type Palette = { grid: string; muted: string; nan: string; inf: string };

const FAINT = 0.25;
const GHOSTLY = 0.4;
const CROWDED_POINTS = 5000;
const MARKER_PX = 3.5;
const SPARSE_PX_PER_POINT = 14;
/** A point beyond the axes may lie further off than a path can reach. */
const FARTHEST_PX = 1e6;

const reachable = (px: number) => Math.min(Math.max(px, -FARTHEST_PX), FARTHEST_PX);

/** The stretches of a line between the values that have no place, as pixels. */
function stretchesOf({ x, y }: Points, frame: Frame): [number, number][][] {
  const stretches: [number, number][][] = [[]];
  for (let i = 0; i < y.length; i++) {
    const top = frame.topOf(y[i] ?? 0);
    if (!Number.isNaN(top))
      stretches.at(-1)?.push([reachable(frame.leftOf(x[i] ?? 0)), reachable(top)]);
    else if (stretches.at(-1)?.length) stretches.push([]);
  }
  return stretches;
}

function trace(pen: Pen, pixels: [number, number][]): void {
  pixels.forEach((at, i) => {
    i === 0 ? pen.moveTo(at[0], at[1]) : pen.lineTo(at[0], at[1]);
  });
}

function paintStroke(
  painter: Painter,
  frame: Frame,
  points: Points,
  { colour, dash }: Line,
  { isCrowded, opacity = 1 }: { isCrowded: boolean; opacity?: number },
): void {
  const stretches = stretchesOf(points, frame);
  const widthPx = frame.box.right - frame.box.left;
  // A crowded chart is solid anyway, and a hairline is many times faster to draw.
  const width = isCrowded || points.x.length > 2 * widthPx ? 1 : 1.5;
  painter.path({ stroke: colour, width, dash, opacity }, (pen) => {
    for (const stretch of stretches) trace(pen, stretch);
  });
  const isSparse = opacity === 1 && points.x.length * SPARSE_PX_PER_POINT < widthPx;
  const dots = stretches.filter((stretch) => isSparse || stretch.length === 1).flat();
  if (dots.length === 0) return;
  painter.path({ fill: colour, opacity }, (pen) => {
    for (const [left, top] of dots) pen.dot(left, top, 2.5);
  });
}

function paintBand(painter: Painter, frame: Frame, { band, colour }: Line): void {
  if (!band) return;
  // On a log scale a band that reaches zero runs to the bottom edge.
  const floored = ({ x, y }: Points) => ({
    x,
    y: y.map((value) =>
      Number.isFinite(value) && Number.isNaN(frame.topOf(value)) ? frame.y.from : value,
    ),
  });
  let [lowers, uppers] = [
    stretchesOf(floored(band.lower), frame),
    stretchesOf(floored(band.upper), frame),
  ];
  if (lowers.length !== uppers.length) [lowers, uppers] = [[lowers.flat()], [uppers.flat()]];
  painter.path({ fill: colour, opacity: 0.18 }, (pen) => {
    for (const [i, lower] of lowers.entries())
      trace(pen, [...lower, ...(uppers[i] ?? []).toReversed()]);
  });
}

/** A cross for NaN, and a triangle that points to where any other value off the axis lies. */
function paintMarkers(
  painter: Painter,
  frame: Frame,
  line: Line,
  palette: Palette,
  opacity = 1,
): void {
  const { box } = frame;
  const lastDrawn = new Map<string, number>();
  const values = line.raw ?? line.y;
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    if (value >= frame.y.from && value <= frame.y.to) continue;
    const left = frame.leftOf(line.x[i] ?? 0);
    if (left < box.left - 1 || left > box.right + 1) continue;
    const isBelow = value < frame.y.from;
    const kind = `${isBelow} ${Number.isFinite(value) || value}`;
    if (left - (lastDrawn.get(kind) ?? -FARTHEST_PX) < 2.5 * MARKER_PX) continue;
    lastDrawn.set(kind, left);
    const top = isBelow ? box.bottom + MARKER_PX + 1 : box.top - MARKER_LANE_PX / 2;
    const [size, tip] = [MARKER_PX, isBelow ? MARKER_PX : -MARKER_PX];
    if (Number.isNaN(value)) {
      painter.path({ stroke: palette.nan, width: 1.5, opacity }, (pen) => {
        for (const side of [-size, size])
          trace(pen, [
            [left - size, top - side],
            [left + size, top + side],
          ]);
      });
    } else {
      painter.path({ fill: Number.isFinite(value) ? line.colour : palette.inf, opacity }, (pen) =>
        trace(pen, [
          [left, top + tip],
          [left - size * 1.2, top - tip],
          [left + size * 1.2, top - tip],
        ]),
      );
    }
  }
}

function paintAxes(painter: Painter, frame: Frame, palette: Palette): void {
  const { box } = frame;
  const crisp = (px: number) => Math.round(px) + 0.5;
  painter.path({ stroke: palette.grid }, (pen) => {
    for (const left of frame.xTicks.map(({ value }) => crisp(frame.leftOf(value))))
      trace(pen, [
        [left, box.top],
        [left, box.bottom],
      ]);
    for (const top of frame.yTicks.map(({ value }) => crisp(frame.topOf(value))))
      trace(pen, [
        [box.left, top],
        [box.right, top],
      ]);
  });
  for (const { value, label } of frame.xTicks) {
    const left = frame.leftOf(value);
    const overhangs = left + label.length * 3.2 > box.right + 16;
    painter.text(
      label,
      overhangs ? box.right + 16 : left,
      box.bottom + 15,
      overhangs ? "end" : "middle",
    );
  }
  for (const { value, label } of frame.yTicks)
    painter.text(label, box.left - 6, frame.topOf(value), "end");
}

export function paintChart(painter: Painter, frame: Frame, lines: Line[], palette: Palette): void {
  const { box } = frame;
  const isCrowded = lines.reduce((sum, line) => sum + line.x.length, 0) > CROWDED_POINTS;
  const faint = { isCrowded, opacity: FAINT };
  paintAxes(painter, frame, palette);
  painter.clipped({ ...box, left: box.left - 3, right: box.right + 3 }, () => {
    for (const line of lines) {
      paintBand(painter, frame, line);
      for (const ghost of line.ghosts ?? [])
        paintStroke(painter, frame, ghost, line, { isCrowded, opacity: GHOSTLY });
      if (line.raw) paintStroke(painter, frame, { x: line.x, y: line.raw }, line, faint);
      for (const left of [...(line.rules ?? [])].map(frame.leftOf)) {
        painter.path({ stroke: line.colour, dash: [3, 3] }, (pen) =>
          trace(pen, [
            [left, box.top],
            [left, box.bottom],
          ]),
        );
      }
    }
    for (const line of lines) paintStroke(painter, frame, line, line, { isCrowded });
  });
  for (const { ghosts = [], label, colour } of lines) {
    for (const ghost of ghosts)
      paintMarkers(painter, frame, { ...ghost, label, colour }, palette, GHOSTLY);
  }
  for (const line of lines) paintMarkers(painter, frame, line, palette);
}
