// From what the engine says of a box to how it is painted. Colours are given as values, not as
// CSS variables, so that the saved SVG is the same picture.
import type { GraphBox, GraphColouring, GraphScene } from "#api";
import { formatBytes } from "../../engine/format.ts";
import { formatMicros } from "../../engine/memory.ts";
import { nthColour } from "../../state/run-choice.ts";
import { cssValue } from "../../widgets/canvas.ts";

const HEAT = "#a55eea";

export type Paint = {
  colour: string;
  /** How strongly the colour tints the box. */
  opacity: number;
  /** Says in words what the colour does, unless the box's own text does. */
  note: string;
};

export const formatAmount = (colouring: GraphColouring, amount: number): string =>
  colouring === "time" ? formatMicros(amount) : formatBytes(amount);

export function paletteOf(scene: GraphScene) {
  const { colouring, categories } = scene;
  const plain = cssValue("muted");
  const colours =
    colouring === "health"
      ? ["healthy", "inf", "nan", "nan"].map(cssValue)
      : categories.map((_, i) => nthColour(i));
  const most = scene.boxes.reduce((a, box) => (box.is_open ? a : Math.max(a, box.amount ?? 0)), 0);

  function paintOf(box: GraphBox): Paint | null {
    if (box.amount !== null) {
      const opacity = 0.03 + 0.55 * (box.amount / (most || 1));
      return { colour: HEAT, opacity, note: formatAmount(colouring, box.amount) };
    }
    const last = box.shares.findLastIndex((share) => share > 0);
    const [colour, name] = [colours[last], categories[last]];
    if (!colour || name === undefined) return null;
    if (colouring === "health") {
      return { colour, opacity: last === 0 ? 0.08 : 0.2, note: last === 0 ? "" : name };
    }
    if (colouring === "op_type" && box.kind !== "node") return null;
    if (box.shares.findIndex((share) => share > 0) !== last) return null;
    const isTold = colouring === "device" && categories.length > 1;
    return { colour, opacity: 0.16, note: isTold ? name.slice(-24) : "" };
  }

  return {
    colours,
    heat: HEAT,
    most,
    paintOf,
    text: cssValue("text"),
    muted: plain,
    border: cssValue("line-strong"),
    surface: cssValue("surface"),
    panel: cssValue("panel"),
    raised: cssValue("raised"),
    accent: cssValue("accent"),
    font: cssValue("mono"),
    sides: {
      none: plain,
      upstream: cssValue("negative"),
      downstream: cssValue("positive"),
      both: cssValue("accent"),
    },
  };
}

export type Palette = ReturnType<typeof paletteOf>;
