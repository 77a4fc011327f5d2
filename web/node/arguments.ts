import { parseArgs } from "node:util";
import { messageOf } from "../engine/problem.ts";

export const USAGE = `Usage: tensorloupe COMMAND PATH [options]

PATH is a log folder, a debugger dump or one file of either. It is searched at every depth.

Commands:
  inspect PATH [--json]        Read every record and summarise the runs and dumps.
  why PATH [--json]            Say where a dump's NaN or Inf began.
  export PATH --format json    Print everything, with nothing sampled.

Options:
  --purge_orphaned_data=false  Keep the points that a restart replaced (inspect, export).
  --help, --version

Exit status: 0 if something was read, even with damage; 1 if nothing could be; 2 for a wrong call.
`;

export class UsageError extends Error {}

const COMMAND_OPTIONS = {
  inspect: ["json", "purge_orphaned_data"],
  why: ["json"],
  export: ["format", "purge_orphaned_data"],
};

export type CommandName = keyof typeof COMMAND_OPTIONS;
export type Options = { json: boolean; purge: boolean };
export type Call = "help" | "version" | { command: CommandName; path: string; options: Options };

const isCommand = (name: string): name is CommandName => Object.hasOwn(COMMAND_OPTIONS, name);

function parseBoolean(flag: string, text: string): boolean {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new UsageError(`--${flag} must be true or false, not '${text}'.`);
}

function parseWords(args: string[]) {
  const flag = { type: "boolean" } as const;
  const text = { type: "string" } as const;
  const options = { json: flag, version: flag, format: text, purge_orphaned_data: text };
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
  if ((values.format ?? "json") !== "json") {
    throw new UsageError(`--format must be json, not '${values.format}'.`);
  }
  const purge = parseBoolean("purge_orphaned_data", values.purge_orphaned_data ?? "true");
  return { command, path, options: { json: values.json ?? false, purge } };
}
