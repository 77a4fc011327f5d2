import type { Size } from "../../widgets/use-size.ts";

const LEAST_CHART = { width: 340, height: 230 };
/** Charts side by side are no higher than this, however few there are. */
const MOST_ROW_PX = 440;

/**
 * Columns and a row's height such that a whole number of rows fills `size`. Few charts grow into
 * the room. `isPlain` says that each takes one place, and `hasTable` that a table follows them.
 */
export function gridOf(
  { width, height }: Size,
  count: number,
  { hasTable = false, isPlain = true } = {},
) {
  const mostColumns = Math.max(Math.floor(width / LEAST_CHART.width), 1);
  const mostRows = Math.max(Math.floor(height / LEAST_CHART.height), 1);
  const needed = Math.max(Math.ceil(count / mostColumns), 1);
  if (!isPlain || needed > mostRows)
    return { columns: mostColumns, rowPx: Math.max(height / mostRows, LEAST_CHART.height) };
  const rows = Math.min(needed + Number(hasTable), mostRows);
  const rowPx = Math.min(height / rows, rows === 1 && count > 1 ? MOST_ROW_PX : height);
  return { columns: Math.ceil(count / needed) || 1, rowPx: Math.max(rowPx, LEAST_CHART.height) };
}
