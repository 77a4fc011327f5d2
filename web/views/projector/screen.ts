// Where points fall on the screen.
import type { Pose } from "../../widgets/pose.ts";
import type { Size } from "../../widgets/use-size.ts";

const EYE = 4;
const MARGIN_PX = 28;
const DEPTHS = 256;

/** The place that the middle of the screen shows, and the pixels to a unit, before any zoom. */
export type Frame = { x: number; y: number; radiusPx: number };

/** A flat picture fills the screen, with one scale for both axes. One that turns needs its ball. */
export function frameOf(places: Float32Array, isFlat: boolean, { width, height }: Size): Frame {
  const room = (pixels: number) => Math.max(pixels - 2 * MARGIN_PX, 1);
  if (!isFlat) return { x: 0, y: 0, radiusPx: Math.min(room(width), room(height) * 1.1) / 2 };
  const [[left, right], [bottom, top]] = [rangeOf(places, 0), rangeOf(places, 1)];
  const radiusPx = Math.min(room(width) / (right - left), room(height) / (top - bottom), 1e4);
  return { x: (left + right) / 2, y: (bottom + top) / 2, radiusPx };
}

function rangeOf(places: Float32Array, axis: number): [number, number] {
  let [least, most] = [0, 0];
  for (let i = axis; i < places.length; i += 3) {
    const place = places[i] ?? 0;
    if (place < least) least = place;
    if (place > most) most = place;
  }
  return [least, most];
}

export type Camera = { frame: Frame; pose: Pose; isFlat: boolean; size: Size };

export class Screen {
  readonly size: Size;
  /** In CSS pixels, by point. */
  readonly xs: Float32Array;
  readonly ys: Float32Array;
  /** From 0 at the back to 255 in front. */
  readonly depths: Uint8Array;
  /** The points on the screen, back to front. */
  readonly visible: Uint32Array;

  constructor(places: Float32Array, { frame, pose, isFlat, size }: Camera) {
    const count = places.length / 3;
    const [xs, ys, depths] = [
      new Float32Array(count),
      new Float32Array(count),
      new Uint8Array(count),
    ];
    [this.size, this.xs, this.ys, this.depths] = [size, xs, ys, depths];
    const [yaw, pitch] = isFlat ? [0, 0] : [pose.yaw, pose.pitch];
    const [cosYaw, sinYaw] = [Math.cos(yaw), Math.sin(yaw)];
    const [cosPitch, sinPitch] = [Math.cos(pitch), Math.sin(pitch)];
    const scale = frame.radiusPx * pose.zoom;
    const starts = new Uint32Array(DEPTHS + 1);
    for (let i = 0; i < count; i++) {
      const x = (places[3 * i] ?? 0) - frame.x;
      const y = (places[3 * i + 1] ?? 0) - frame.y;
      const z = places[3 * i + 2] ?? 0;
      const ahead = z * cosYaw - x * sinYaw;
      const near = y * sinPitch + ahead * cosPitch;
      const shrink = 1 / (1 - near / EYE);
      xs[i] = size.width / 2 + ((z * sinYaw + x * cosYaw) * shrink + pose.x) * scale;
      ys[i] = size.height / 2 - ((y * cosPitch - ahead * sinPitch) * shrink + pose.y) * scale;
      const depth = isFlat ? DEPTHS - 1 : Math.floor((near + 1) * 127.5);
      depths[i] = depth;
      if (this.shows(i)) starts[depth + 1] = (starts[depth + 1] ?? 0) + 1;
    }
    for (let d = 1; d <= DEPTHS; d++) starts[d] = (starts[d] ?? 0) + (starts[d - 1] ?? 0);
    this.visible = new Uint32Array(starts[DEPTHS] ?? 0);
    for (let i = 0; i < count; i++) {
      if (!this.shows(i)) continue;
      const depth = depths[i] ?? 0;
      const place = starts[depth] ?? 0;
      this.visible[place] = i;
      starts[depth] = place + 1;
    }
  }

  shows(point: number): boolean {
    const x = this.xs[point] ?? -1;
    const y = this.ys[point] ?? -1;
    return x >= 0 && x < this.size.width && y >= 0 && y < this.size.height;
  }

  at(point: number): [number, number] {
    return [this.xs[point] ?? Number.NaN, this.ys[point] ?? Number.NaN];
  }

  /** The nearest of `points` within `reach` pixels, or -1. */
  nearest(points: Iterable<number>, x: number, y: number, reach: number): number {
    let [best, bestSquare] = [-1, reach * reach];
    for (const point of points) {
      const square = ((this.xs[point] ?? 0) - x) ** 2 + ((this.ys[point] ?? 0) - y) ** 2;
      if (square > bestSquare) continue;
      best = point;
      bestSquare = square;
    }
    return best;
  }

  /** Visible points that keep `width` or `height` apart. Lower numbers win, so few flicker. */
  spread(width: number, height: number, mask: Uint8Array | null): number[] {
    const columns = Math.ceil(this.size.width / width) + 2;
    const cells = new Int32Array(columns * (Math.ceil(this.size.height / height) + 2)).fill(-1);
    const around = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * columns + column));
    const chosen: number[] = [];
    for (let point = 0; point < this.xs.length; point++) {
      if ((mask && !mask[point]) || !this.shows(point)) continue;
      const x = this.xs[point] ?? 0;
      const y = this.ys[point] ?? 0;
      const cell = (Math.floor(y / height) + 1) * columns + Math.floor(x / width) + 1;
      if (cells[cell] !== -1) continue;
      const isCrowded = around.some((step) => {
        const other = cells[cell + step] ?? -1;
        if (other < 0) return false;
        return (
          Math.abs((this.xs[other] ?? 0) - x) < width &&
          Math.abs((this.ys[other] ?? 0) - y) < height
        );
      });
      if (isCrowded) continue;
      cells[cell] = point;
      chosen.push(point);
    }
    return chosen;
  }
}
