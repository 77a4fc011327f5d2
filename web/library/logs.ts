import type { Problem, UnitKind } from "#api";
import type { Source } from "../engine/archive/source.ts";
import { isUnchanged } from "../engine/growth.ts";
import type { Folder, Pool, Surveyed } from "../engine/pool.ts";
import { ProblemError, problemOf } from "../engine/problem.ts";
import {
  closeEntry,
  type Entry,
  type Face,
  isKind,
  type Kind,
  newEntry,
  readEntry,
} from "./entry.ts";
import { notFound, outward, someOf } from "./errors.ts";
import { type HeldUnit, type Session, Turns } from "./held-unit.ts";
import type {
  Checkpoint,
  Diagnostic,
  Dump,
  Logs,
  Model,
  OpenOptions,
  Run,
} from "./public/index.ts";
import { TensorloupeError } from "./public/index.ts";
import { joinBytes } from "./replies.ts";

/** `list` gives the files as they are now. `isLoose` is that of `Pool.survey()`. */
export type Origin<Locator> = {
  pool: Pool<Locator>;
  list(): Promise<Folder<Locator>>;
  isLoose?: boolean;
};

const keyOf = (kind: UnitKind, name: string) => `${kind} ${name}`;

class OpenLogs<Locator> implements Logs {
  #origin: Origin<Locator> | undefined;
  #folder: Folder<Source<Locator>> | undefined;
  #entries = new Map<string, Entry<Locator>>();
  #problems: Problem[] = [];
  readonly #turns = new Turns();
  readonly #session: Session;

  static async open<Locator>(origin: Origin<Locator>, options: OpenOptions): Promise<Logs> {
    const logs = new OpenLogs(origin, options.purgeOrphanedData ?? true);
    await outward(logs.#read(options));
    options.signal?.throwIfAborted();
    return logs;
  }

  private constructor(origin: Origin<Locator>, purge: boolean) {
    this.#origin = origin;
    this.#session = {
      purge,
      paths: () => this.#folder?.paths ?? [],
      readFile: (path) => outward(this.#readFile(path)),
      reload: (held) => this.#reload(held),
    };
  }

  get runs(): Run[] {
    return this.#all("run");
  }
  get dumps(): Dump[] {
    return this.#all("dump");
  }
  get checkpoints(): Checkpoint[] {
    return this.#all("checkpoint");
  }
  get models(): Model[] {
    return this.#all("model");
  }
  run(name?: string): Run {
    return this.#one("run", name);
  }
  dump(name?: string): Dump {
    return this.#one("dump", name);
  }
  checkpoint(name?: string): Checkpoint {
    return this.#one("checkpoint", name);
  }
  model(name?: string): Model {
    return this.#one("model", name);
  }

  activePlugins(): string[] {
    return [...new Set(this.runs.flatMap((run) => run.activePlugins()))].sort();
  }

  pluginContent(plugin: string): Map<string, Map<string, Uint8Array>> {
    const all = this.runs.map((run) => [run.name, run.pluginContent(plugin)] as const);
    return new Map(all.filter(([, content]) => content.size > 0));
  }

  reload(): Promise<void> {
    return this.#reload();
  }

  diagnostics(): Promise<Diagnostic[]> {
    return this.#turns.take(async () => {
      const own = [...this.#entries.values()].map(({ held }) => held.ask("unit.problems", {}));
      return [...this.#problems, ...(await Promise.all(own)).flat()];
    });
  }

  /** The engine is this object's own, so its memory goes with the last reference to it. */
  close(): Promise<void> {
    return this.#turns.take(async () => {
      for (const { held } of this.#entries.values()) held.current = undefined;
      this.#entries.clear();
      this.#origin = this.#folder = undefined;
    });
  }

  #all<K extends Kind>(kind: K) {
    const faces = [...this.#entries.values()].flatMap((e) => (e.kind === kind ? [e.face] : []));
    return faces as Face<K>[];
  }

  #one<K extends Kind>(kind: K, name: string | undefined) {
    const all = name === undefined ? this.#all(kind) : [];
    const found = all.length === 1 ? all[0] : this.#entries.get(keyOf(kind, name ?? ""))?.face;
    if (found) return found as Face<K>;
    const names = this.#all(kind).map((face) => face.name);
    if (name !== undefined) return notFound(kind, name, names);
    if (names.length === 0) throw new TensorloupeError("not_found", `There is no ${kind}.`);
    throw new TensorloupeError("ambiguous", `Name one ${kind} of ${someOf(names)}.`);
  }

  #open(): Origin<Locator> {
    if (this.#origin) return this.#origin;
    throw new TensorloupeError("closed", "These logs were closed.");
  }

  async #readFile(path: string): Promise<Uint8Array> {
    const { pool } = this.#open();
    const pieces: Uint8Array[] = [];
    try {
      const file = await this.#folder?.find(path);
      if (file) for await (const piece of pool.bytesOf(file)) pieces.push(piece);
    } catch (error) {
      throw new ProblemError(problemOf(error, path));
    }
    return joinBytes(pieces);
  }

  /** Monitors are called outside the turn, so that they can use everything else. */
  async #reload(only?: HeldUnit): Promise<void> {
    await outward(this.#turns.take(() => this.#read({ allowEmpty: true }, only)));
    const all = only ? [only] : [...this.#entries.values()].map(({ held }) => held);
    for (const held of all) await held.onReloaded();
  }

  async #survey({ allowEmpty, signal }: OpenOptions): Promise<Surveyed<Locator>> {
    const { pool, list, isLoose = false } = this.#open();
    const folder = await list();
    return pool.survey(folder, { isLoose, signal }).catch((error) => {
      if (!allowEmpty || problemOf(error).code !== "nothing_found") throw error;
      folder.problems.push(problemOf(error));
      return { folder, jobs: [], lost: [] };
    });
  }

  async #read(options: OpenOptions, only?: HeldUnit): Promise<void> {
    const { folder, jobs } = await this.#survey(options);
    const old = this.#entries;
    const next = new Map<string, Entry<Locator>>();
    const due = jobs.flatMap((job) => {
      const { kind, name } = job.plan;
      const known = old.get(keyOf(kind, name));
      if (!isKind(kind) || (only && known?.held !== only)) return [];
      const entry = known ?? newEntry<Locator>(kind, name, this.#session);
      next.set(keyOf(kind, name), entry);
      return entry.job && isUnchanged(entry.job, job) ? [] : [{ ...job, entry }];
    });
    const failures: Problem[] = [];
    await this.#open().pool.run(due, async ({ entry, ...job }, open) => {
      await readEntry(entry, job, open, options.signal).catch(async (error) => {
        failures.push(problemOf(error, job.plan.name));
        next.delete(keyOf(entry.kind, job.plan.name));
        await closeEntry(entry);
      });
    });
    for (const [key, entry] of old) {
      if (next.has(key) || (only && entry.held !== only)) continue;
      old.delete(key);
      await closeEntry(entry);
    }
    this.#folder = folder;
    this.#problems = [...(only ? this.#problems : folder.problems), ...failures];
    if (!only) this.#entries = next;
  }
}

export const openLogs = OpenLogs.open;
