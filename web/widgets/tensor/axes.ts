import type { AxisPick, SliceLayout } from "#api";

export type GridCell = { row: number; column: number };

/** The index in the whole tensor, along each axis, of a cell of the slice's grid. */
export function indicesOf({ picks, columns }: SliceLayout, { row, column }: GridCell): number[] {
  let position = row * columns + column;
  return picks
    .toReversed()
    .map(({ start, step, count }) => {
      const index = start + step * (position % count);
      position = Math.floor(position / count);
      return index;
    })
    .reverse();
}

/** The axes whose indices label the rows, and the one, if any, that labels the columns. */
export function gridAxes({ picks }: SliceLayout): { down: number[]; across: number | undefined } {
  const kept = [...picks.keys()].filter((axis) => picks[axis]?.is_kept);
  return kept.length < 2
    ? { down: kept, across: undefined }
    : { down: kept.slice(0, -1), across: kept.at(-1) };
}

function spellPick({ start, step, count, is_kept }: AxisPick, extent: number): string {
  if (!is_kept) return String(start);
  if (count === 0) return "0:0";
  if (step === 1 && count === extent) return ":";
  const stop = start + step * count;
  return `${start}:${stop < 0 ? "" : stop}${step === 1 ? "" : `:${step}`}`;
}

/** The slice's notation, with one axis set to an index or, by null, taken whole. */
export function withAxis(
  { picks, shape }: SliceLayout,
  axis: number,
  index: number | null,
): string {
  return picks
    .map((pick, i) => (i === axis ? String(index ?? ":") : spellPick(pick, shape[i] ?? 0)))
    .join(", ");
}
