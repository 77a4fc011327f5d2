#!/usr/bin/env node
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { version } from "../../package.json";
import { describeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { parseCall, USAGE, UsageError } from "./arguments.ts";
import { exportCommand } from "./commands/export.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { whyCommand } from "./commands/why.ts";
import { load, localPool } from "./load.ts";
import { warn, write } from "./terminal.ts";

const COMMANDS = { export: exportCommand, inspect: inspectCommand, why: whyCommand };

async function main(args: string[]): Promise<number> {
  const call = parseCall(args);
  if (typeof call === "string") {
    await write(call === "help" ? USAGE : `${version}\n`);
    return 0;
  }
  const { format, out } = call.options;
  if (format === "parquet" && out === null && process.stdout.isTTY) {
    throw new UsageError("Parquet is not text. Add --out FILE, or redirect the output.");
  }
  const pool = localPool(join(dirname(fileURLToPath(import.meta.url)), "core.wasm"));
  const loaded = await load(pool, call.path, call.command === "why" ? "dump" : undefined);
  const wasRead = loaded.runs.length + loaded.dumps.length > 0;
  if (wasRead) await COMMANDS[call.command](loaded, call.options, call.path);
  const problems = await loaded.problems();
  for (const problem of problems) warn(describeProblem(problem));
  if (!wasRead && call.command === "why") {
    warn(`${call.path}: no debugger dump was read. Record one with enable_dump_debug_info().`);
  }
  return wasRead ? 0 : 1;
}

// A reader such as `head` may close the pipe when it has seen enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") warn(`Cannot write the result: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof UsageError) {
    warn(`${error.message} See tensorloupe --help.`);
    return 2;
  }
  warn(error instanceof ProblemError ? error.message : `Unexpected failure: ${messageOf(error)}`);
  return 1;
});
