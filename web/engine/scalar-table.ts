// Scalars as one table, run,tag,step,wall_time,value,superseded, for the page and the command line alike.
import type { CsvPiece, TableCursor } from "#api";
import type { Unit } from "./unit.ts";

export type TableFormat = "csv" | "parquet";
/** `unit` is about one log: see `Unit.at()`. With `series`, in rising order, the others are left out. */
export type TableRun = { name: string; unit: Unit; series?: number[] | null };

const CSV_HEADER = "run,tag,step,wall_time,value,superseded\n";
/** Stands in the footer of a Parquet file. */
export const PARQUET_CREATOR = "tensorloupe";

async function* csvTable(runs: Iterable<TableRun>, purge: boolean) {
  yield new TextEncoder().encode(CSV_HEADER);
  for (const { name, unit, series = null } of runs) {
    let from: TableCursor | null = { series: 0, point: 0 };
    while (from) {
      const piece: CsvPiece = await unit.ask("run.csv", { from, purge, run_name: name, series });
      if (piece.text.length > 0) yield piece.text;
      from = piece.next;
    }
  }
}

/** The file in pieces of a few megabytes at most. Each run is taken when its turn comes. */
export async function* scalarTable(
  format: TableFormat,
  runs: Iterable<TableRun>,
  purge: boolean,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  if (format === "csv") yield* csvTable(runs, purge);
  else yield* (await import("./parquet-table.ts")).parquetTable(runs, purge, PARQUET_CREATOR);
}
