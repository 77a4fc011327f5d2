import { parseArgs } from "node:util";
import { messageOf } from "../engine/problem.ts";

export const USAGE = `Usage: tensorloupe COMMAND PATH [options]

PATH is a log folder, a debugger dump or one file of either. It is searched at every depth.

Commands:
  inspect PATH [--json]        Read every record and summarise the runs and dumps.
  why PATH [--json]            Say where a dump's NaN or Inf began.
  export PATH --format json    Print everything, with nothing sampled.
  export PATH --format csv     Print all scalars as run,tag,step,wall_time,value.
  export PATH --format parquet --out FILE
                               Write the same table for pandas, DuckDB or Spark.

Options:
  --out FILE                   Write to FILE, whose ending gives the default format (export).
  --purge_orphaned_data=false  Keep the points that a restart replaced (inspect, export).
  --help, --version

Exit status: 0 if something was read, even with damage; 1 if nothing could be; 2 for a wrong call.
`;

export class UsageError extends Error {}

const COMMAND_OPTIONS = {
  inspect: ["json", "purge_orphaned_data"],
  why: ["json"],
  export: ["format", "out", "purge_orphaned_data"],
};

const FORMATS = ["json", "csv", "parquet"] as const;

export type CommandName = keyof typeof COMMAND_OPTIONS;
export type Options = {
  json: boolean;
  purge: boolean;
  format: (typeof FORMATS)[number];
  /** Null for standard output. */
  out: string | null;
};
export type Call = "help" | "version" | { command: CommandName; path: string; options: Options };

const isCommand = (name: string): name is CommandName => Object.hasOwn(COMMAND_OPTIONS, name);

function parseBoolean(flag: string, text: string): boolean {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new UsageError(`--${flag} must be true or false, not '${text}'.`);
}

function parseFormat(text: string | undefined, out: string | null): Options["format"] {
  if (text === undefined) {
    return FORMATS.find((format) => out?.toLowerCase().endsWith(`.${format}`)) ?? "json";
  }
  const format = FORMATS.find((known) => known === text);
  if (!format) throw new UsageError(`--format must be json, csv or parquet, not '${text}'.`);
  return format;
}

function parseWords(args: string[]) {
  const flag = { type: "boolean" } as const;
  const text = { type: "string" } as const;
  const options = { json: flag, version: flag, format: text, out: text, purge_orphaned_data: text };
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: { ...options, help: { ...flag, short: "h" } },
    });
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/\. .*/s, "."));
  }
}

export function parseCall(args: string[]): Call {
  const { values, positionals } = parseWords(args);
  if (values.help) return "help";
  if (values.version) return "version";
  const [command, path, extra] = positionals;
  if (command === undefined) throw new UsageError("No command was given.");
  if (!isCommand(command)) throw new UsageError(`There is no command '${command}'.`);
  if (!path) throw new UsageError(`${command} needs a PATH.`);
  if (extra !== undefined)
    throw new UsageError(`${command} takes one PATH, but '${extra}' follows it.`);
  const foreign = Object.keys(values).find((name) => !COMMAND_OPTIONS[command].includes(name));
  if (foreign) throw new UsageError(`${command} has no option --${foreign}.`);
  if (values.out === "") throw new UsageError("--out needs the name of a file.");
  const out = values.out === "-" ? null : (values.out ?? null);
  const format = parseFormat(values.format, out);
  const purge = parseBoolean("purge_orphaned_data", values.purge_orphaned_data ?? "true");
  return { command, path, options: { json: values.json ?? false, purge, format, out } };
}
