// Which rows pass the columns' filters, in which order, and which is best.
import { computed, signal } from "@preact/signals";
import { compareCells } from "./cells.ts";
import {
  type Column,
  goalOf,
  isFigure,
  metricColumns,
  nameColumn,
  valueColumns,
} from "./columns.ts";
import { parseCondition } from "./conditions.ts";
import { criteriaByMetric, namedRows, type Row } from "./rows.ts";
import { conditions, metricChoice, sortChoice } from "./settings.ts";

/** Ids of rows, which the table and the plots both mark. */
export const selectedId = signal<number | null>(null);
export const hoveredId = signal<number | null>(null);

export const matchingRows = computed(() => {
  let rows = namedRows.value;
  for (const { key, cellOf } of valueColumns.value) {
    const test = parseCondition(conditions.get(key));
    if (test) rows = rows.filter((row) => test(cellOf(row)));
  }
  return rows;
});

export const sorting = computed(() => {
  const choice = sortChoice.value;
  const key = choice.replace(/^-/, "");
  const column = [nameColumn.value, ...valueColumns.value].find((other) => other.key === key);
  return { column: column ?? nameColumn.value, direction: column && key !== choice ? -1 : 1 };
});

/** Rows that tie stay in order of name. */
export const sortedRows = computed(() => {
  const { column, direction } = sorting.value;
  if (column.kind === "name") {
    return direction > 0 ? matchingRows.value : matchingRows.value.toReversed();
  }
  return matchingRows.value.toSorted((a, b) =>
    compareCells(column.cellOf(a), column.cellOf(b), direction),
  );
});

/** The direction that puts the best first. */
export const bestFirst = (column: Column): number =>
  isFigure(column) && goalOf(column.name) === "max" ? -1 : 1;

export function sortBy(column: Column): void {
  const now = sorting.value;
  const direction = now.column.key === column.key ? -now.direction : bestFirst(column);
  sortChoice.value = (direction < 0 ? "-" : "") + column.key;
}

export type Winner = { row: Row; value: number };

/** The best finite value among the matching rows, for each column that has a goal. */
export const winners = computed(() => {
  const byColumn = new Map<Column, Winner>();
  for (const column of metricColumns.value.filter(isFigure)) {
    const direction = bestFirst(column);
    for (const row of matchingRows.value) {
      const value = column.cellOf(row)?.number ?? Number.NaN;
      const best = byColumn.get(column);
      if (Number.isFinite(value) && (!best || direction * value < direction * best.value)) {
        byColumn.set(column, { row, value });
      }
    }
  }
  return byColumn;
});

/**
 * The column that says which run is best: the metric that is sorted by, or else the first. An
 * actor's loss or a counter is none unless the user chose it.
 */
export const leadColumn = computed(() => {
  const { column } = sorting.value;
  if (isFigure(column)) return column;
  const [first] = metricColumns.value;
  if (!first || metricChoice.value?.includes(first.name)) return first;
  return criteriaByMetric.value.get(first.name)?.isFit ? first : undefined;
});
