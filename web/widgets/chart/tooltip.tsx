import { digitsApart, formatNumber } from "../../engine/format.ts";
import type { Frame } from "./frame.ts";
import { LineSample } from "./line-style.tsx";
import { type Line, nearestIndex, type Scene } from "./lines.ts";
import { X_FORMATS } from "./ticks.ts";

const MOST_TOOLTIP_ROWS = 10;

export function Tooltip({
  lines,
  xName,
  xKind = "count",
  frame,
  pointer,
}: Scene & { frame: Frame; pointer: { left: number; top: number } }) {
  const x = frame.xAt(pointer.left);
  const ghosts = lines.flatMap(({ ghosts = [], label, colour, dash }): Line[] =>
    ghosts
      .filter((ghost) => x >= (ghost.x[0] ?? Number.NaN) && x <= (ghost.x.at(-1) ?? Number.NaN))
      .map((ghost) => ({ ...ghost, colour, dash, label: `${label} (superseded)` })),
  );
  const points = [...lines, ...ghosts]
    .filter((line) => line.x.length > 0)
    .map((line) => {
      const i = nearestIndex(line.x, x);
      const y = line.y[i] ?? 0;
      return { line, i, y, distance: Math.abs(frame.topOf(y) - pointer.top) || 0 };
    })
    .sort((a, b) => a.distance - b.distance);
  const listed = points.slice(0, MOST_TOOLTIP_ROWS).sort((a, b) => b.y - a.y || 0);
  const digits = digitsApart(
    listed.map(({ y }) => y),
    7,
  );
  const isOnLeft = pointer.left < (frame.box.left + frame.box.right) / 2;
  return (
    <div
      class="chart-tooltip"
      role="status"
      style={
        isOnLeft
          ? { left: `${pointer.left + 12}px` }
          : { right: `calc(100% - ${pointer.left - 12}px)` }
      }
    >
      {listed.map(({ line, i, y }, row) => (
        <div key={row}>
          <LineSample colour={line.colour} dash={line.dash} />
          <span class="clipped">{line.label}</span>
          <b>{formatNumber(y, digits)}</b>
          <span class="muted">
            {line.raw && `raw ${formatNumber(line.raw[i] ?? 0, digits)}, `}
            {line.noteAt?.(i) ?? `${xName} ${X_FORMATS[xKind](line.x[i] ?? 0)}`}
          </span>
        </div>
      ))}
      {points.length > listed.length && (
        <p class="muted">and {points.length - listed.length} further away</p>
      )}
    </div>
  );
}
