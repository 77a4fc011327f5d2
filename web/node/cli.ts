#!/usr/bin/env node
import { version } from "../../package.json";
import { messageOf, ProblemError } from "../engine/problem.ts";
import { parseCall, usage } from "./arguments.ts";
import { UsageError } from "./command.ts";
import { warn, write } from "./terminal.ts";

async function main(args: string[]): Promise<number> {
  const parsed = parseCall(args);
  if (parsed === "launch") return (await import("./launcher/main.ts")).launch(args);
  if (typeof parsed === "string") {
    await write(parsed === "help" ? usage() : `${version}\n`);
    return 0;
  }
  const [command, call] = parsed;
  return command.run(call);
}

// write() hears of a failed write by itself, and a lost warning must not change the exit status.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  if (error instanceof UsageError) {
    warn(`${error.message} See tensorloupe --help.`);
    return 2;
  }
  warn(error instanceof ProblemError ? error.message : `Unexpected failure: ${messageOf(error)}`);
  return 1;
});
