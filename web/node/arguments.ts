import { basename } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../engine/problem.ts";
import { type Call, type Command, UsageError } from "./command.ts";
import { LAUNCHER_HELP } from "./launcher/help.ts";

/** A command is named after its file, with a space for a dash. Only the one that runs is loaded. */
const COMMANDS = Object.entries(
  import.meta.glob<Command>("./commands/*.ts", { import: "command" }),
).map(([path, load]) => ({ name: basename(path, ".ts").replace("-", " "), load }));

export async function usage(): Promise<string> {
  const commands = await Promise.all(COMMANDS.map(({ load }) => load()));
  return `Usage: tensorloupe PATH [flags]             Serve the page, and read PATH for it.
       tensorloupe COMMAND PATH [options]

PATH is a folder or one file. It is searched at every depth.

Commands:
${commands.flatMap((command) => command.usage.map(([call, effect]) => `  ${call}\n      ${effect}`)).join("\n")}
  record --out DIR SCRIPT [ARG...]
      Run a PyTorch script, and write a dump for why. Only the Python package's command has it.
  --help, --version

${LAUNCHER_HELP}

Exit status: 0 if something was read, even with damage; 1 if nothing could be, or the output could
not be written whole; 2 for a wrong call; 3 if check has found an error.
`;
}

function parseWords(name: string, args: string[], command: Command) {
  const options = Object.entries(command.options).map(([name, kind]) => {
    const type = kind === "flag" ? "boolean" : "string";
    return [name, { type, multiple: kind === "list" }] as const;
  });
  try {
    return parseArgs({ args, allowPositionals: true, options: Object.fromEntries(options) });
  } catch (error) {
    throw new UsageError(`${name}: ${messageOf(error).replace(/\. .*/s, ".")}`);
  }
}

/** "launch" is any call that names no command. */
export async function parseCall(
  args: string[],
): Promise<"help" | "version" | "launch" | [Command, Call]> {
  if (args.some((word) => /^(-h|--help(full)?)$/.test(word))) return "help";
  if (args.some((word) => /^--version(_tb)?$/.test(word))) return "version";
  if (args[0] === "record") {
    throw new UsageError(
      "record is part of the Python package: run python -m tensorloupe record. For a folder, write ./record.",
    );
  }
  const named = COMMANDS.find(({ name }) => name.split(" ").every((word, i) => args[i] === word));
  if (!named) {
    const family = COMMANDS.filter(({ name }) => name.startsWith(`${args[0]} `));
    if (family.length === 0) return "launch";
    const choices = family.map(({ name }) => name.split(" ")[1]).join(", ");
    throw new UsageError(`${args[0]} needs one of ${choices}. For a folder, write ./${args[0]}.`);
  }
  const { name } = named;
  const command = await named.load();
  const { operands } = command;
  const { values, positionals } = parseWords(name, args.slice(name.split(" ").length), command);
  const missing = operands.find((_, i) => !positionals[i]);
  if (missing) throw new UsageError(`${name} needs a ${missing}.`);
  const extra = positionals[operands.length];
  if (extra !== undefined) {
    throw new UsageError(`${name} takes ${operands.join(" and ")}, but '${extra}' follows.`);
  }
  const call: Call = {
    operands: positionals,
    flag: (option) => values[option] === true,
    text: (option) => values[option]?.toString(),
    list: (option) => [values[option] ?? []].flat().map(String),
  };
  return [command, call];
}
