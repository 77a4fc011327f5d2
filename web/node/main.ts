import { version } from "../../package.json";
import { messageOf, ProblemError } from "../engine/problem.ts";
import { parseCall, usage } from "./arguments.ts";
import { UsageError } from "./command.ts";
import { warn, write } from "./terminal.ts";

async function run(args: string[]): Promise<number> {
  const parsed = await parseCall(args);
  if (parsed === "launch") return (await import("./launcher/main.ts")).launch(args);
  if (typeof parsed === "string") {
    await write(parsed === "help" ? await usage() : `${version}\n`);
    return 0;
  }
  const [command, call] = parsed;
  return command.run(call);
}

function statusAfter(error: unknown): number {
  if (error instanceof UsageError) {
    warn(`${error.message} See tensorloupe --help.`);
    return 2;
  }
  warn(error instanceof ProblemError ? error.message : `Unexpected failure: ${messageOf(error)}`);
  return 1;
}

/** Does what the command line says, and returns the exit status. */
export function main(args: string[]): Promise<number> {
  // write() hears of a failed write by itself, and a lost warning must not change the exit status.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return run(args).catch(statusAfter);
}
