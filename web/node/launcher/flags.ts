// TensorBoard's flags, spelled as its parser takes them.
import { UsageError } from "../command.ts";

/** These tune TensorBoard's own logging and serving. Wrappers pass them, and here they do nothing. */
const IDLE_SWITCHES = ["alsologtostderr", "logtostderr", "showprefixforinfo"].flatMap((name) => [
  name,
  `no${name}`,
]);
const IDLE_WITH_VALUES = [
  ...["verbosity", "stderrthreshold", "logger_levels", "log_dir"],
  ...["reuse_port", "extra_data_server_flags", "grpc_creds_type"],
];

const SWITCHES = ["bind_all", "inspect", "db_import"] as const;
const WITH_VALUES = [
  ...["logdir", "logdir_spec", "host", "port", "path_prefix", "window_title"],
  ...["purge_orphaned_data", "samples_per_plugin", "max_reload_threads", "reload_interval"],
  ...["reload_multifile", "reload_multifile_inactive_secs", "tag", "event_file", "db"],
  ...["reload_task", "generic_data", "load_fast", "detect_file_replacement", "auth", "token"],
] as const;

export type FlagName = (typeof SWITCHES)[number] | (typeof WITH_VALUES)[number];

/** The words of one call. Of a flag that is repeated, the last counts. */
export class Flags {
  readonly operands: string[] = [];
  readonly #values = new Map<string, string>();

  constructor(words: string[]) {
    const rest = [...words];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      if (word === "--") this.operands.push(...rest.splice(0));
      else if (word.startsWith("-")) this.#addFlag(word, rest);
      else this.operands.push(word);
    }
  }

  #addFlag(word: string, rest: string[]): void {
    const long = word.replace(/^-v(?==|$)/, "--verbosity");
    const [, name = "", attached] = /^--([^=]*)(?:=(.*))?$/s.exec(long) ?? [];
    const isSwitch = [...SWITCHES, ...IDLE_SWITCHES].includes(name);
    if (!isSwitch && ![...WITH_VALUES, ...IDLE_WITH_VALUES].includes(name)) {
      throw new UsageError(`There is no flag '${word.split("=")[0]}'.`);
    }
    const takesNext = (isSwitch ? /^(true|false)$/i : /^(?!--)/).test(rest[0] ?? "--");
    const value = attached ?? (takesNext ? rest.shift() : isSwitch ? "true" : undefined);
    if (value === undefined) throw new UsageError(`--${name} needs a value.`);
    this.#values.set(name, value);
  }

  /** The names of those given that have no meaning here, whatever their value. */
  get idle(): string[] {
    return [...IDLE_SWITCHES, ...IDLE_WITH_VALUES].filter((name) => this.#values.has(name));
  }

  text(name: FlagName): string | undefined {
    return this.#values.get(name);
  }

  /** `what` describes the values that `form` matches. */
  matching(name: FlagName, form: RegExp, what: string): string | undefined {
    const text = this.text(name);
    if (text === undefined || form.test(text)) return text;
    throw new UsageError(`--${name} must be ${what}, not '${text}'.`);
  }

  boolean(name: FlagName): boolean | undefined {
    const text = this.matching(name, /^(true|false)$/i, "true or false");
    return text === undefined ? undefined : text.toLowerCase() === "true";
  }

  number(name: FlagName, form: RegExp, what: string): number | undefined {
    const text = this.matching(name, form, what);
    return text === undefined ? undefined : Number(text);
  }
}
