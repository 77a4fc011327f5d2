import type { Unit } from "../../engine/unit.ts";
import type { Options } from "../arguments.ts";
import type { Loaded } from "../load.ts";
import { write } from "../terminal.ts";

async function writeUnits(units: Unit[], purge: boolean): Promise<void> {
  for (const [i, unit] of units.entries()) {
    if (i > 0) await write(",");
    for await (const piece of unit.exportJson(purge)) await write(piece);
  }
}

export async function exportCommand({ runs, dumps }: Loaded, { purge }: Options): Promise<void> {
  await write('{"runs":[');
  await writeUnits(runs, purge);
  await write('],"dumps":[');
  await writeUnits(dumps, purge);
  await write('],"checkpoints":[]}\n');
}
