// How lines of one colour are told apart.
import type { Line } from "./lines.ts";

export type LineStyle = Pick<Line, "colour" | "dash">;

const DASHES = [undefined, [6, 3], [2, 2], [8, 3, 2, 3], [12, 3], [2, 5]];

/** How far towards white, or if negative towards black. More would look superseded. */
const SHADES = [0, 0.35, -0.35];

/** Takes the two spellings of nthColour(), and gives one that any reader of SVG knows. */
function shaded(colour: string, shade: number): string {
  if (shade === 0) return colour;
  const mixed = (value: number, most: number) =>
    Math.round(value + shade * (shade > 0 ? most - value : value));
  if (!colour.startsWith("#"))
    return colour.replace(/\d+(?=%\)$)/, (lightness) => String(mixed(Number(lightness), 100)));
  return colour.replace(/\w\w/g, (byte) =>
    mixed(Number.parseInt(byte, 16), 255).toString(16).padStart(2, "0"),
  );
}

/** Where the dashes run out the shades go on, and the other way round. */
export function lineStyle(colour: string, dashNumber: number, shadeNumber = 0): LineStyle {
  const shade = shadeNumber + Math.floor(dashNumber / DASHES.length);
  const dash = dashNumber + Math.floor(shadeNumber / SHADES.length);
  return {
    colour: shaded(colour, SHADES[shade % SHADES.length] ?? 0),
    dash: DASHES[dash % DASHES.length],
  };
}

/** For a legend. */
export function LineSample({ colour, dash }: LineStyle) {
  return (
    <svg width={14} height={4} aria-hidden="true" style={{ flex: "none" }}>
      <path
        d="M0 2H14"
        stroke={colour}
        stroke-width={3}
        stroke-dasharray={dash?.map((px) => px / 1.5).join(" ")}
      />
    </svg>
  );
}
