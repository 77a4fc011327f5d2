import { scalarTable } from "../../engine/scalar-table.ts";
import type { Unit } from "../../engine/unit.ts";
import type { Options } from "../arguments.ts";
import type { Loaded } from "../load.ts";
import { JSON_START, refuseInputFile, writeOutFile } from "../out-file.ts";
import { write } from "../terminal.ts";

async function* jsonOfUnits(units: Unit[], purge: boolean) {
  for (const [i, unit] of units.entries()) {
    if (i > 0) yield ",";
    yield* unit.exportJson(purge);
  }
}

async function* jsonDocument({ runs, dumps }: Loaded, purge: boolean) {
  yield JSON_START;
  yield* jsonOfUnits(runs, purge);
  yield '],"dumps":[';
  yield* jsonOfUnits(dumps, purge);
  yield '],"checkpoints":[]}\n';
}

export async function exportCommand(loaded: Loaded, options: Options, path: string): Promise<void> {
  const { format, purge, out } = options;
  const runs = loaded.runs.map((unit) => ({ name: unit.plan.name, unit }));
  const pieces = format === "json" ? jsonDocument(loaded, purge) : scalarTable(format, runs, purge);
  if (out === null) {
    for await (const piece of pieces) await write(piece);
  } else {
    const files = [...loaded.runs, ...loaded.dumps].flatMap((unit) => unit.plan.files);
    await refuseInputFile(out, path, files);
    await writeOutFile(out, pieces);
  }
}
