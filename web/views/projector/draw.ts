// Points are stamped straight into pixels: a canvas path for each of 100,000 is far too slow.
import type { PointColours } from "#api";
import { cssValue } from "../../widgets/canvas.ts";
import { channelsOf } from "../../widgets/channels.ts";
import { colourOfCode } from "./palette.ts";
import type { Screen } from "./screen.ts";
import type { Sprites } from "./sprites.ts";

export const SPRITE_PX = 26;
const MOST_NAME_LETTERS = 32;

/** With a mask, the points outside it fade. */
export type Look = { colours: PointColours | null; mask: Uint8Array | null };

const radiusFor = (count: number) => Math.min(Math.max(14 / count ** 0.22, 1), 5);

/** The offsets of a disc's pixels within the image, and how much of each it covers. */
function stampOf(radius: number, imageWidth: number) {
  const reach = Math.ceil(radius - 0.5);
  const [offsets, covers]: [number[], number[]] = [[], []];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(radius + 0.5 - Math.hypot(x, y), 1);
      if (cover < 0.1) continue;
      offsets.push(y * imageWidth + x);
      covers.push(cover);
    }
  }
  return { offsets: Int32Array.from(offsets), covers: Float32Array.from(covers) };
}

let image: ImageData | undefined;

export function drawPoints(context: CanvasRenderingContext2D, screen: Screen, look: Look): void {
  if (context.canvas.width === 0 || context.canvas.height === 0) return;
  // With a border, a stamp at the edge needs no clipping.
  const border = Math.ceil(7 * devicePixelRatio);
  const [width, height] = [context.canvas.width + 2 * border, context.canvas.height + 2 * border];
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const packed = (colour: string) =>
    channelsOf(colour, context).reduce(
      (bits, part, i) => bits | (Math.round(part * 255) << (8 * i)),
      0,
    );
  pixels.fill(packed(cssValue("surface")) | 0xff000000);

  const { colours, mask } = look;
  const palette = Int32Array.from({ length: 256 }, (_, code) =>
    packed(colourOfCode(colours, code)),
  );
  const { xs, ys, depths, visible } = screen;
  const ratio = devicePixelRatio;
  function stamp(points: Uint32Array, opacity: number, radius: number, fixedColour?: number) {
    const { offsets, covers } = stampOf(radius * ratio, width);
    for (const point of points) {
      const colour = fixedColour ?? palette[colours?.codes[point] ?? 0] ?? 0;
      const strength = opacity * (80 + (176 * (depths[point] ?? 0)) / 255);
      const row = (((ys[point] ?? 0) * ratio) | 0) + border;
      const centre = row * width + (((xs[point] ?? 0) * ratio) | 0) + border;
      for (let k = 0; k < offsets.length; k++) {
        const at = centre + (offsets[k] ?? 0);
        const old = pixels[at] ?? 0;
        const alpha = (strength * (covers[k] ?? 0)) | 0;
        // Red and blue are blended in one sum.
        const outer = ((colour & 0xff00ff) * alpha + (old & 0xff00ff) * (256 - alpha)) >>> 8;
        const green = ((colour & 0xff00) * alpha + (old & 0xff00) * (256 - alpha)) >>> 8;
        pixels[at] = (outer & 0xff00ff) | (green & 0xff00) | 0xff000000;
      }
    }
  }
  const bright = mask ? visible.filter((point) => mask[point]) : visible;
  if (mask) stamp(visible, 0.8, radiusFor(visible.length), packed(cssValue("line-strong")));
  stamp(bright, bright.length > 20_000 ? 0.6 : 0.85, radiusFor(bright.length));
  context.putImageData(image, -border, -border);
}

export function drawSprites(
  context: CanvasRenderingContext2D,
  screen: Screen,
  {
    colours,
    sprites,
    points,
  }: { colours: PointColours | null; sprites: Sprites; points: number[] },
): void {
  const [width, height] = sprites.sizeWithin(SPRITE_PX);
  for (const point of points) {
    const [x, y] = screen.at(point);
    context.fillStyle = colours ? colourOfCode(colours, colours.codes[point] ?? 0) : "#8b93a1";
    context.fillRect(x - width / 2 - 2, y - height / 2 - 2, width + 4, height + 4);
    sprites.draw(context, point, x, y, SPRITE_PX);
  }
}

export type Marks = {
  /** Those that get a ring, and their name in bold. */
  ringed: number[];
  /** In order of importance: a name that would cover an earlier one is left out. */
  names: Map<number, string>;
  /** From a point to its ring and its name. */
  gapPx: number;
};

export function drawMarks(context: CanvasRenderingContext2D, screen: Screen, marks: Marks): void {
  const { ringed, names, gapPx } = marks;
  const [ink, paper, face] = [cssValue("text"), cssValue("surface"), cssValue("sans")];
  context.strokeStyle = ink;
  context.lineWidth = 2;
  for (const point of ringed) {
    context.beginPath();
    context.arc(...screen.at(point), gapPx, 0, 2 * Math.PI);
    context.stroke();
  }
  Object.assign(context, { fillStyle: ink, strokeStyle: paper, lineWidth: 3.5, lineJoin: "round" });
  context.textBaseline = "middle";
  const taken: { left: number; right: number; y: number }[] = [];
  for (const [point, name] of names) {
    if (!screen.shows(point)) continue;
    const isRinged = ringed.includes(point);
    const text = name.length > MOST_NAME_LETTERS ? `${name.slice(0, MOST_NAME_LETTERS)}…` : name;
    context.font = `${isRinged ? "600 12.5px" : "11.5px"} ${face}`;
    const { width } = context.measureText(text);
    const [x, y] = screen.at(point);
    const gap = gapPx + (isRinged ? 4 : -1);
    const left = x + gap + width < screen.size.width ? x + gap : x - gap - width;
    const right = left + width + 4;
    if (taken.some((box) => Math.abs(box.y - y) < 14 && box.left < right && left < box.right))
      continue;
    taken.push({ left, right, y });
    // In a crowd, a dot says which point is meant.
    if (!isRinged && screen.visible.length > 1000) {
      context.strokeRect(x - 1, y - 1, 2, 2);
      context.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
    context.strokeText(text, left, y);
    context.fillText(text, left, y);
  }
}
