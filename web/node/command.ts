import type { PluginSample } from "#api";
import { parseSamples } from "../engine/samples.ts";

export class UsageError extends Error {}

export type Call = {
  operands: string[];
  /** These know only the options that the command declares. */
  flag(name: string): boolean;
  text(name: string): string | undefined;
  list(name: string): string[];
};

/** What web/node/commands/NAME.ts exports as `command`. The command line finds these by itself,
 * and takes a dash in NAME for a space, as in "checkpoint verify". */
export type Command = {
  /** As the help text names them, such as PATH. */
  operands: string[];
  /** A "list" may be given several times. */
  options: Record<string, "flag" | "text" | "list">;
  /** For the help text: a way to call it, and what that does. */
  usage: [string, string][];
  /** Returns the exit status. */
  run(call: Call): Promise<number>;
};

export function booleanOption(call: Call, name: string, fallback: boolean): boolean {
  const text = call.text(name);
  if (text === undefined) return fallback;
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new UsageError(`--${name} must be true or false, not '${text}'.`);
}

/** `text` is the value of --samples_per_plugin. */
export function samplesOption(text = ""): PluginSample[] {
  const samples = parseSamples(text);
  if (samples) return samples;
  throw new UsageError(`--samples_per_plugin must look like scalars=500,images=0, not '${text}'.`);
}
