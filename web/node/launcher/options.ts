// What a call without a command asks for.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { PluginSample } from "#api";
import type { Launch } from "../../engine/launcher-wire.ts";
import { samplesOption, UsageError } from "../command.ts";
import { type Auth, TOKEN_VARIABLE } from "./access.ts";
import { Flags } from "./flags.ts";
import { localPath, parseSpec, type Root } from "./roots.ts";

const MOST_THREADS_BY_DEFAULT = 8;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i;

export type ServeOptions = {
  roots: Root[];
  /** As the user wrote it. */
  location: string;
  /** Null stands for every interface. */
  host: string | null;
  /** Null stands for the default port or the next free one. */
  port: number | null;
  /** Empty, or like "/a/b". Encoded as in an address. */
  prefix: string;
  auth: Auth;
  threads: number;
  samples: PluginSample[];
  /** For how long an unchanged event file is followed. 0 follows only the last of each run. */
  inactiveSeconds: number;
  launch: Launch;
};

export type InspectOptions = { path: string; isOneFile: boolean; tag: string };

/** `notes` are for the user, about flags that change nothing. */
export type Options = { notes: string[] } & ({ serve: ServeOptions } | { inspect: InspectOptions });

function idleFlags(flags: Flags): string[] {
  const given = {
    reload_task: flags.matching(
      "reload_task",
      /^(auto|thread|process|blocking)$/i,
      "auto, thread, process or blocking",
    ),
    generic_data: flags.matching("generic_data", /^(auto|true|false)$/i, "auto, true or false"),
    load_fast: flags.matching("load_fast", /^(auto|true|false)$/i, "auto, true or false"),
    detect_file_replacement: flags.boolean("detect_file_replacement"),
  };
  const names = Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : name));
  return [...names, ...flags.idle].map(
    (name) => `--${name} is accepted, and changes nothing here.`,
  );
}

function logdirOf(flags: Flags): string {
  const [operand, extra] = flags.operands;
  if (operand === undefined) return flags.text("logdir") ?? "";
  if (flags.text("logdir") || flags.text("logdir_spec")) {
    throw new UsageError(`'${operand}' is no flag, and the folder has been named already.`);
  }
  if (!["", ".index"].some((ending) => existsSync(localPath(operand) + ending))) {
    throw new UsageError(`There is no command, folder or file '${operand}'.`);
  }
  if (extra !== undefined) {
    throw new UsageError(`'${extra}' follows the folder. For several, use --logdir_spec.`);
  }
  return operand;
}

function inspectOptions(flags: Flags): InspectOptions {
  if (flags.text("logdir_spec")) throw new UsageError("--inspect does not take --logdir_spec.");
  const [logdir, file = ""] = [logdirOf(flags), flags.text("event_file")];
  if (!logdir === !file) {
    throw new UsageError("--inspect needs exactly one of --logdir and --event_file.");
  }
  return { path: localPath(logdir || file), isOneFile: !logdir, tag: flags.text("tag") ?? "" };
}

function portOf(flags: Flags): number | null {
  const what = "a number from 0 to 65535, or default";
  const text = flags.matching("port", /^(\d+|default)$/, what) ?? "default";
  if (Number(text) > 65_535) throw new UsageError(`--port must be ${what}, not '${text}'.`);
  return text === "default" ? null : Number(text);
}

function prefixOf(flags: Flags): string {
  const text = flags.matching("path_prefix", /^(\/|$)/, "a path that starts with /") ?? "";
  const address = new URL("http://localhost");
  address.pathname = text;
  return address.pathname.replace(/\/+/g, "/").replace(/\/$/, "");
}

function authOf(flags: Flags): Auth {
  if (flags.text("token") !== undefined) {
    throw new UsageError(
      `Other users can read a flag in ps. Set ${TOKEN_VARIABLE} in the environment instead.`,
    );
  }
  const text = flags.matching("auth", /^(auto|always|off)$/i, "auto, always or off");
  return (text?.toLowerCase() ?? "auto") as Auth;
}

function inactiveSecondsOf(flags: Flags): number {
  const seconds = flags.number("reload_multifile_inactive_secs", /^-?\d+$/, "a whole number") ?? -1;
  if (flags.boolean("reload_multifile") === false) return 0;
  return seconds < 0 ? Number.POSITIVE_INFINITY : seconds;
}

function serveOptions(flags: Flags): ServeOptions {
  const [logdir, spec = ""] = [logdirOf(flags), flags.text("logdir_spec")];
  if (logdir && spec) throw new UsageError("Give either --logdir or --logdir_spec, not both.");
  const roots = logdir ? [{ name: "", path: localPath(logdir) }] : parseSpec(spec);
  if (roots.length === 0) {
    throw new UsageError("Name a folder, as in tensorloupe --logdir logs, or a command.");
  }
  const host = flags.matching("host", /\S/, "a name or an address");
  const bindsAll = flags.boolean("bind_all");
  if (bindsAll && host) throw new UsageError("Give either --host or --bind_all, not both.");
  const threads = flags.number("max_reload_threads", /^[1-9]\d{0,2}$/, "a number from 1 to 999");
  return {
    roots,
    location: logdir || spec,
    host: bindsAll ? null : (host?.replace(/^\[(.*)\]$/, "$1") ?? "localhost"),
    port: portOf(flags),
    prefix: prefixOf(flags),
    auth: authOf(flags),
    threads: threads ?? Math.min(availableParallelism(), MOST_THREADS_BY_DEFAULT),
    samples: samplesOption(flags.text("samples_per_plugin")),
    inactiveSeconds: inactiveSecondsOf(flags),
    launch: {
      purge: flags.boolean("purge_orphaned_data"),
      reload_interval: flags.number("reload_interval", DECIMAL, "a number of seconds"),
      window_title: flags.text("window_title"),
      samples_per_plugin: flags.text("samples_per_plugin"),
    },
  };
}

export function parseOptions(words: string[]): Options {
  // TensorBoard's own name for what it does by default.
  const flags = new Flags(words[0] === "serve" ? words.slice(1) : words);
  if (flags.text("db") || flags.boolean("db_import")) {
    throw new UsageError(
      "--db and --db_import are not supported. To query scalars as a table, export them: " +
        "tensorloupe export PATH --format parquet --out scalars.parquet.",
    );
  }
  const notes = idleFlags(flags);
  if (flags.boolean("inspect")) return { notes, inspect: inspectOptions(flags) };
  for (const name of ["tag", "event_file"] as const) {
    if (flags.text(name)) notes.push(`--${name} changes nothing without --inspect.`);
  }
  return { notes, serve: serveOptions(flags) };
}
