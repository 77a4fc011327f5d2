import type { PointColours } from "#api";
import { formatCount, formatNumber } from "../../engine/format.ts";
import { colourOfCode, OTHER, shadeOf } from "./palette.ts";

type Props = {
  colours: PointColours;
  /** The class that stands out, by its code. */
  chosen: number | null;
  onChoose: (code: number | null) => void;
};

export function Legend({ colours, chosen, onChoose }: Props) {
  const { classes, min, max, others } = colours;
  const entries = classes.map((entry, code) => ({ ...entry, code }));
  if (others > 0)
    entries.push({ name: min === null ? "other" : "no number", count: others, code: OTHER });
  const ramp = `linear-gradient(to right, ${[0, 1, 2, 3, 4, 5, 6].map((i) => shadeOf(i / 6))})`;
  return (
    <ul class="point-legend" aria-label="Colours">
      {min !== null && max !== null && (
        <li>
          {formatNumber(min, 4)} <span class="point-ramp" style={{ background: ramp }} />{" "}
          {formatNumber(max, 4)}
        </li>
      )}
      {entries.map(({ name, count, code }) => (
        <li key={code}>
          <button
            type="button"
            title={`Pick out ${name}`}
            aria-pressed={code === chosen}
            onClick={() => onChoose(code === chosen ? null : code)}
          >
            <span class="swatch" style={{ background: colourOfCode(colours, code) }} />
            <span class="clipped">{name}</span>
            <span class="muted">{formatCount(count)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
