import type { PointColours } from "#api";
import { nthColour } from "../../state/run-choice.ts";

/** The code of a point that has no class or shade. */
export const OTHER = 255;
const SHADES = 64;

// Classes lie side by side in their thousands, so they need more hues than runs do.
const CLASSES = [
  ...["#3b7cf0", "#ee8a2b", "#14a38b", "#a55eea", "#e0659f", "#8aab1d", "#35bfe3", "#a0714f"],
  ...["#d9b820", "#d6453d", "#27489c", "#0c6b4a", "#d9a0f2", "#8f2d68", "#5ad178", "#f2a58e"],
  ...["#6b6a12", "#8fb0f7", "#6536b0", "#1b7c94"],
];

const RAMP = [
  [84, 58, 170],
  [47, 127, 200],
  [43, 179, 154],
  [166, 207, 74],
  [240, 200, 40],
];

/** Grows lighter from 0 to 1, and stands out from both themes' surfaces all the way. */
export function shadeOf(share: number): string {
  const place = share * (RAMP.length - 1);
  const [from = [], to = from] = RAMP.slice(Math.floor(place));
  const channels = from.map((start, i) => Math.round(start + ((to[i] ?? 0) - start) * (place % 1)));
  return `rgb(${channels.join(" ")})`;
}

export function colourOfCode(colours: PointColours | null, code: number): string {
  if (!colours) return nthColour(0);
  if (code === OTHER) return "#8b93a1";
  return colours.min === null ? (CLASSES[code] ?? nthColour(code)) : shadeOf(code / (SHADES - 1));
}
