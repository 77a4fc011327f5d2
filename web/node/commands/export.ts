import type { PluginSample } from "#api";
import { scalarTable } from "../../engine/scalar-table.ts";
import type { Unit } from "../../engine/unit.ts";
import { booleanOption, type Call, type Command, samplesOption, UsageError } from "../command.ts";
import type { Loaded } from "../load.ts";
import { JSON_START, refuseInputFile, writeOutFile } from "../out-file.ts";
import { write } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const FORMATS = ["json", "csv", "parquet"] as const;

/** `out` is null for standard output. */
type Options = {
  format: (typeof FORMATS)[number];
  purge: boolean;
  out: string | null;
  samples: PluginSample[];
};

async function* jsonOfUnits(units: Unit[], purge: boolean) {
  for (const [i, unit] of units.entries()) {
    if (i > 0) yield ",";
    yield* unit.exportJson(purge);
  }
}

async function* jsonDocument({ runs, dumps, checkpoints }: Loaded, purge: boolean) {
  yield JSON_START;
  yield* jsonOfUnits(runs, purge);
  yield '],"dumps":[';
  yield* jsonOfUnits(dumps, purge);
  yield '],"checkpoints":[';
  yield* jsonOfUnits(checkpoints, purge);
  yield "]}\n";
}

async function exportUnits(loaded: Loaded, options: Options, path: string): Promise<void> {
  const { format, purge, out, samples } = options;
  for (const run of loaded.runs) await run.ask("run.sample", { samples });
  const runs = loaded.runs.map((unit) => ({ name: unit.plan.name, unit }));
  const pieces = format === "json" ? jsonDocument(loaded, purge) : scalarTable(format, runs, purge);
  if (out === null) {
    for await (const piece of pieces) await write(piece);
  } else {
    const files = loaded.units.flatMap((unit) => unit.plan.files);
    await refuseInputFile(out, path, files);
    await writeOutFile(out, pieces);
  }
}

function parseFormat(text: string | undefined, out: string | null): Options["format"] {
  if (text === undefined) {
    return FORMATS.find((format) => out?.toLowerCase().endsWith(`.${format}`)) ?? "json";
  }
  const format = FORMATS.find((known) => known === text);
  if (!format) throw new UsageError(`--format must be json, csv or parquet, not '${text}'.`);
  return format;
}

function parseOptions(call: Call): Options {
  const named = call.text("out");
  if (named === "") throw new UsageError("--out needs the name of a file.");
  const out = named === "-" ? null : (named ?? null);
  const format = parseFormat(call.text("format"), out);
  if (format === "parquet" && out === null && process.stdout.isTTY) {
    throw new UsageError("Parquet is not text. Add --out FILE, or redirect the output.");
  }
  const purge = booleanOption(call, "purge_orphaned_data", true);
  return { format, out, purge, samples: samplesOption(call.text("samples_per_plugin")) };
}

export const command: Command = {
  name: "export",
  operands: ["PATH"],
  options: { format: "text", out: "text", purge_orphaned_data: "text", samples_per_plugin: "text" },
  usage: [
    ["export PATH --format json [--out FILE]", "Print everything, with nothing sampled."],
    [
      "export PATH --format csv|parquet [--out FILE]",
      "Print all scalars as run,tag,step,wall_time,value. FILE's ending gives the default format.",
    ],
    ["export|inspect PATH --purge_orphaned_data=false", "Keep the points that a restart replaced."],
    ["export PATH --samples_per_plugin scalars=500", "Keep a repeatable sample of each tag."],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const options = parseOptions(call);
    const ifNone = "no run, dump or checkpoint was read.";
    return withUnits({ path, kinds: ["run", "dump", "checkpoint"], ifNone }, (loaded) =>
      exportUnits(loaded, options, path),
    );
  },
};
