import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import type { ColumnsPiece, TableCursor } from "#api";
import type { TableRun } from "./scalar-table.ts";

/** A row group is written once it has this many rows. It is all that is held in memory. */
const GROUP_ROWS = 1 << 17;

const TEXT = {
  type: "BYTE_ARRAY",
  converted_type: "UTF8",
  logical_type: { type: "STRING" },
} as const;

const SCHEMA: SchemaElement[] = [
  { name: "scalars", num_children: 6 },
  { name: "run", repetition_type: "REQUIRED", ...TEXT },
  { name: "tag", repetition_type: "REQUIRED", ...TEXT },
  { name: "step", repetition_type: "REQUIRED", type: "INT64" },
  { name: "wall_time", repetition_type: "REQUIRED", type: "DOUBLE" },
  { name: "value", repetition_type: "REQUIRED", type: "DOUBLE" },
  { name: "superseded", repetition_type: "REQUIRED", type: "BOOLEAN" },
];

// Bounds leave out NaN, so a reader that skips row groups by them would miss it.
const DOUBLES = { encoding: "PLAIN", statistics: false } as const;

type RunPiece = ColumnsPiece & { run: string };

function writeGroup(file: ParquetWriter, pieces: RunPiece[], rows: number) {
  const runs = new Array<string>(rows);
  const tags = new Array<string>(rows);
  const steps = new BigInt64Array(rows);
  const wallTimes = new Float64Array(rows);
  const values = new Float64Array(rows);
  const superseded = new Array<boolean>(rows);
  let at = 0;
  for (const piece of pieces) {
    runs.fill(piece.run, at, at + piece.values.length);
    new Uint8Array(steps.buffer).set(piece.steps, at * steps.BYTES_PER_ELEMENT);
    wallTimes.set(piece.wall_times, at);
    values.set(piece.values, at);
    for (const [i, mark] of piece.superseded.entries()) superseded[at + i] = mark === 1;
    for (const { tag, rows: count } of piece.tags) {
      tags.fill(tag, at, at + count);
      at += count;
    }
  }
  return file.write({
    rowGroupSize: rows,
    columnData: [
      { name: "run", data: runs },
      { name: "tag", data: tags },
      { name: "step", data: steps, encoding: "PLAIN" },
      { name: "wall_time", data: wallTimes, ...DOUBLES },
      { name: "value", data: values, ...DOUBLES },
      { name: "superseded", data: superseded },
    ],
  });
}

export async function* parquetTable(runs: Iterable<TableRun>, purge: boolean, createdBy: string) {
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: SCHEMA, createdBy });
  // The writer counts file offsets apart from its place in the buffer, which can so be reused.
  function takeBytes() {
    const bytes = new Uint8Array(writer.getBuffer());
    writer.index = 0;
    return bytes;
  }

  let pieces: RunPiece[] = [];
  let rows = 0;
  for (const { name, unit, series = null } of runs) {
    let from: TableCursor | null = { series: 0, point: 0 };
    while (from) {
      const piece: ColumnsPiece = await unit.ask("run.columns", { from, purge, series });
      from = piece.next;
      pieces.push({ ...piece, run: name });
      rows += piece.values.length;
      if (rows < GROUP_ROWS) continue;
      await writeGroup(file, pieces, rows);
      [pieces, rows] = [[], 0];
      yield takeBytes();
    }
  }
  if (rows > 0) await writeGroup(file, pieces, rows);
  await file.finish();
  yield takeBytes();
}
