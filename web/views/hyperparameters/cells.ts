import type { ConfigEntry, MetricPoint } from "#api";
import { formatNumber } from "../../engine/format.ts";
import { compareNames } from "../../engine/joining/natural-order.ts";

/** One value of the table. `text` is exact, and `label` is what is shown. */
export type Cell = { text: string; label: string; number: number | null };

export const textCell = (text: string): Cell => ({ text, label: text || '""', number: null });

export function hparamCell(
  value: Pick<ConfigEntry, "text" | "number"> | undefined,
): Cell | undefined {
  if (!value || value.number === null) return value && textCell(value.text);
  const { text, number } = value;
  return { text, number, label: Number.isSafeInteger(number) ? text : formatNumber(number) };
}

export function valueCell(point: MetricPoint | null | undefined): Cell | undefined {
  if (!point) return undefined;
  return { text: String(point.value), label: formatNumber(point.value), number: point.value };
}

export function stepCell(point: MetricPoint | null | undefined): Cell | undefined {
  if (!point) return undefined;
  const label = point.step.replace(/\B(?=(\d{3})+$)/g, ",");
  return { text: point.step, label, number: Number(point.step) };
}

function rankOf(cell: Cell | undefined): number {
  if (!cell) return 3;
  if (cell.number === null) return 1;
  return Number.isNaN(cell.number) ? 2 : 0;
}

/** In either direction: numbers, then texts in natural order, then NaN, then nothing. */
export function compareCells(a: Cell | undefined, b: Cell | undefined, direction = 1): number {
  if (rankOf(a) !== rankOf(b) || !a || !b) return rankOf(a) - rankOf(b);
  if (a.number === null || b.number === null) return direction * compareNames(a.text, b.text);
  return direction * (a.number - b.number) || 0;
}
