import type { GraphScene } from "#api";
import { formatAmount, type Palette } from "./colours.ts";

function Entry({
  colour,
  text,
  isLine,
}: {
  colour: string | undefined;
  text: string;
  isLine?: boolean;
}) {
  return (
    <li>
      <span class={isLine ? "swatch is-line" : "swatch"} style={{ background: colour }} />
      {text}
    </li>
  );
}

export function Legend({ scene, palette }: { scene: GraphScene; palette: Palette }) {
  const { colouring, categories, boxes } = scene;
  const isRecorded = scene.colourings.includes("time");
  const meaning =
    colouring === "time"
      ? "in ops"
      : isRecorded
        ? "of outputs"
        : "of outputs, from shapes (? counts as 1)";
  return (
    <ul class="graph-legend" aria-label="Legend">
      {categories.map(
        (name, i) =>
          boxes.some((box) => box.shares[i]) && (
            <Entry key={name} colour={palette.colours[i]} text={name} />
          ),
      )}
      {categories.length === 0 && (
        <li>
          0
          <span class="swatch is-ramp" style={{ color: palette.heat }} />
          {`${formatAmount(colouring, palette.most)} ${meaning}`}
        </li>
      )}
      {scene.selected !== null && (
        <>
          <Entry isLine colour={palette.sides.upstream} text="Upstream" />
          <Entry isLine colour={palette.sides.downstream} text="Downstream" />
        </>
      )}
    </ul>
  );
}
