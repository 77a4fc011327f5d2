import type { PluginSample } from "#api";
import { makeProblem, ProblemError } from "../../engine/problem.ts";
import { scalarTable } from "../../engine/scalar-table.ts";
import type { Unit } from "../../engine/unit.ts";
import { type Choice, type ChosenLog, choiceOf, chooseLogs } from "../choice.ts";
import { booleanOption, type Call, type Command, samplesOption, UsageError } from "../command.ts";
import type { Loaded } from "../load.ts";
import type { Content } from "../new-files.ts";
import { isStandardOutput, JSON_START, writeExport } from "../out-file.ts";
import { isOutputRead, warn, write } from "../terminal.ts";
import { withUnits } from "../with-units.ts";

const FORMATS = ["json", "csv", "parquet"] as const;

/** `out` is null for standard output. */
type Options = {
  format: (typeof FORMATS)[number];
  purge: boolean;
  out: string | null;
  force: boolean;
  samples: PluginSample[];
  choice: Choice;
};

async function* jsonOfUnits(units: { unit: Unit; series?: number[] | null }[], purge: boolean) {
  for (const [i, { unit, series }] of units.entries()) {
    if (i > 0) yield ",";
    yield* unit.exportJson(purge, series);
  }
}

async function* jsonDocument({ summarised }: Loaded, logs: ChosenLog[], purge: boolean) {
  yield JSON_START;
  yield* jsonOfUnits(
    logs.filter(({ is_text }) => !is_text),
    purge,
  );
  yield '],"dumps":[';
  yield* jsonOfUnits(summarised("dump"), purge);
  yield '],"checkpoints":[';
  yield* jsonOfUnits(summarised("checkpoint"), purge);
  yield '],"text_logs":[';
  yield* jsonOfUnits(
    logs.filter(({ is_text }) => is_text),
    purge,
  );
  yield "]}\n";
}

/** How often a file could not be read, or no longer held what it did. */
async function failedReads(loaded: Loaded): Promise<number> {
  return (await loaded.problems())
    .filter(({ code }) => code === "unreadable" || code === "changed")
    .reduce((sum, { count }) => sum + count, 0);
}

/** Large values are read again as they are written, so they are lost if their file goes away. */
async function* failingIfIncomplete(loaded: Loaded, pieces: Content, out: string | null) {
  const before = await failedReads(loaded);
  yield* pieces;
  if ((await failedReads(loaded)) === before) return;
  const outcome = out === null ? "The export is incomplete" : `Nothing was written to ${out}`;
  const message = `${outcome}, because a file went away, changed or became unreadable. Export again.`;
  throw new ProblemError(makeProblem("incomplete", "", message));
}

async function exportUnits(loaded: Loaded, options: Options): Promise<number> {
  const { format, purge, force, samples, choice } = options;
  // Replacing that file would lose what `>>` was to append to.
  const out = options.out !== null && (await isStandardOutput(options.out)) ? null : options.out;
  for (const { unit } of loaded.trainings) await unit.ask("run.sample", { samples });
  const logs = await chooseLogs(loaded.logs, choice, format !== "json");
  const runs = logs.map(({ name_in_tables: name, unit, series }) => ({ name, unit, series }));
  const content =
    format === "json" ? jsonDocument(loaded, logs, purge) : scalarTable(format, runs, purge);
  const pieces = failingIfIncomplete(loaded, content, out);
  try {
    if (out !== null) await writeExport(out, pieces, loaded, force);
    else {
      for await (const piece of pieces) {
        await write(piece);
        if (!isOutputRead()) break;
      }
    }
    return 0;
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    warn(error.message); // The problems that follow name the files.
    return 1;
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
  const samples = samplesOption(call.text("samples_per_plugin"));
  return { format, out, force: call.flag("force"), purge, samples, choice: choiceOf(call) };
}

export const command: Command = {
  operands: ["PATH"],
  options: {
    format: "text",
    out: "text",
    force: "flag",
    run: "list",
    tag: "list",
    purge_orphaned_data: "text",
    samples_per_plugin: "text",
  },
  usage: [
    ["export PATH --format json [--out FILE]", "Print everything, with nothing sampled."],
    [
      "export PATH --format csv|parquet [--out FILE]",
      "Print all scalars as run,tag,step,wall_time,value,superseded. FILE's ending gives the default format.",
    ],
    [
      "export PATH --run NAME --tag NAME",
      "Keep only those runs and tags. Each may be repeated, and * stands for any text.",
    ],
    ["export PATH --out FILE --force", "Replace FILE even if it is not an earlier export."],
    [
      "export|inspect PATH --purge_orphaned_data=false",
      "Keep the points that TensorBoard drops after a restart.",
    ],
    ["export PATH --samples_per_plugin scalars=500", "Keep a repeatable sample of each tag."],
  ],
  run(call) {
    const [path = ""] = call.operands;
    const options = parseOptions(call);
    const use = (loaded: Loaded) => exportUnits(loaded, options);
    const { runs, tags } = options.choice;
    if (runs.length + tags.length > 0) {
      return withUnits(
        { path, kinds: ["run"], ifNone: "no event file or text log was read." },
        use,
      );
    }
    const ifNone = "no run, dump or checkpoint was read.";
    return withUnits({ path, kinds: ["run", "dump", "checkpoint"], ifNone }, use);
  },
};
