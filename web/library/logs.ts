import type { CheckpointSummary, Problem, UnitPlan, UnitTrainings } from "#api";
import type { Source } from "../engine/archive/source.ts";
import { Catalog, type CatalogEntry, keyOf, type UnitState } from "../engine/catalog.ts";
import { reportFindings } from "../engine/joining/findings-report.ts";
import { byCodePoint, firstPartOf } from "../engine/joining/logs.ts";
import { Mutex } from "../engine/mutex.ts";
import type { Folder, FoundUnit, Pool } from "../engine/pool.ts";
import { ProblemError, problemOf } from "../engine/problem.ts";
import type { Unit } from "../engine/unit.ts";
import { OpenCheckpoint } from "./checkpoint.ts";
import { OpenDump } from "./dump.ts";
import { notFound, outward, someOf } from "./errors.ts";
import { HeldUnit, type Session } from "./held-unit.ts";
import { OpenModel } from "./model.ts";
import { OpenProfile } from "./profile.ts";
import type {
  Checkpoint,
  Diagnostic,
  Dump,
  Findings,
  Logs,
  Model,
  OpenOptions,
  Profile,
  Run,
  Training,
} from "./public/index.ts";
import { TensorloupeError } from "./public/index.ts";
import { camel, joinBytes } from "./replies.ts";
import { OpenRun } from "./run.ts";
import { OpenTraining } from "./training.ts";

/** `list` gives the files as they are now. `isLoose` is that of `Pool.survey()`. */
export type Origin<Locator> = {
  pool: Pool<Locator>;
  list(): Promise<Folder<Locator>>;
  isLoose?: boolean;
};

const CLASSES = {
  training: OpenTraining,
  run: OpenRun,
  dump: OpenDump,
  checkpoint: OpenCheckpoint,
  model: OpenModel,
  profile: OpenProfile,
};
type Kind = keyof typeof CLASSES;
type PublicObject<K extends Kind> = InstanceType<(typeof CLASSES)[K]>;

/** A unit and its public object, which stays the same from reload to reload. */
type Member = { kind: Kind; held: HeldUnit; object: PublicObject<Kind> };

type Found = { kind: Kind; name: string; unit: Unit };

const keyOfMember = (kind: Kind, name: string) => `${kind} ${name}`;

/** What gets a public object. A training's unit has several. */
function foundIn({ unit, summary }: UnitState): Found[] {
  if (unit.plan.kind !== "run") return [{ kind: unit.plan.kind as Kind, name: unit.name, unit }];
  const { trainings, logs } = summary as UnitTrainings;
  return [
    ...logs.flatMap((log): Found[] =>
      log.is_text ? [] : [{ kind: "run", name: log.name, unit: unit.at(log) }],
    ),
    ...trainings.map(
      (one): Found => ({ kind: "training", name: one.name, unit: firstPartOf(unit, one) }),
    ),
  ];
}

/** A folder of event files may pass to another training, as Keras's `train` does after an epoch. */
const overlap = (a: UnitPlan, b: UnitPlan) =>
  keyOf(a) === keyOf(b) || a.logs.some(({ name }) => b.logs.some((log) => log.name === name));

class OpenLogs<Locator> implements Logs {
  #origin: (Origin<Locator> & { catalog: Catalog<Locator> }) | undefined;
  #folder: Folder<Source<Locator>> | undefined;
  readonly #members = new Map<string, Member>();
  /** By key, those that were readable when the last load ended. */
  #listed = new Map<string, Member>();
  /** Profiles can be gigabytes, so they wait here until `profiles()` is first called. */
  #unreadProfiles: FoundUnit<Locator>[] | undefined = [];
  #listingProblems: Problem[] = [];
  readonly #mutex = new Mutex();
  readonly #session: Session;

  static async open<Locator>(origin: Origin<Locator>, options: OpenOptions): Promise<Logs> {
    const logs = new OpenLogs(origin, options.purgeOrphanedData ?? true);
    await outward(logs.#read(options));
    options.signal?.throwIfAborted();
    return logs;
  }

  private constructor(origin: Origin<Locator>, purge: boolean) {
    const onChange = (entry: CatalogEntry) => this.#take(entry);
    this.#origin = { ...origin, catalog: new Catalog<Locator>(origin.pool, { onChange }) };
    this.#session = {
      purge,
      run: (name) => this.#listed.get(keyOfMember("run", name))?.object as Run | undefined,
      paths: () => this.#folder?.paths ?? [],
      readFile: (path) => outward(this.#readFile(path)),
      reload: (held) => this.#reload(held),
      recover: () => this.#mutex.run(() => this.#recover()),
    };
  }

  get trainings(): Training[] {
    return this.#all("training");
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
  training(name?: string): Training {
    return this.#one("training", name);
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

  profiles(): Promise<Profile[]> {
    return this.#mutex.run(async () => {
      const { catalog } = this.#open();
      const unread = this.#unreadProfiles ?? [];
      this.#unreadProfiles = undefined;
      if (unread.length > 0) {
        const units = [...catalog.entries.map(({ found }) => found), ...unread];
        await catalog.update({ units, problems: this.#listingProblems });
        this.#noteMembers(catalog);
      }
      return this.#all("profile");
    });
  }

  activePlugins(): string[] {
    return [...new Set(this.runs.flatMap((run) => run.activePlugins()))].sort();
  }

  pluginContent(plugin: string): Map<string, Map<string, Uint8Array>> {
    const all = this.runs.map((run) => [run.name, run.pluginContent(plugin)] as const);
    return new Map(all.filter(([, content]) => content.size > 0));
  }

  findings(): Promise<Findings> {
    return this.#mutex.run(async () => {
      await this.#recover();
      const states = this.#open().catalog.entries.flatMap(({ state }) => state ?? []);
      const ofKind = (kind: UnitPlan["kind"]) =>
        states.filter(({ unit }) => unit.plan.kind === kind);
      const report = reportFindings({
        trainings: ofKind("run").flatMap(({ unit, summary }) =>
          (summary as UnitTrainings).trainings.map((one) => ({
            unit: firstPartOf(unit, one),
            summary: one,
          })),
        ),
        checkpoints: ofKind("checkpoint") as UnitState<CheckpointSummary>[],
        dumps: ofKind("dump").map(({ unit }) => unit),
        paths: this.#folder?.paths ?? [],
      });
      return camel(await outward(report));
    });
  }

  reload(): Promise<void> {
    return this.#reload();
  }

  diagnostics(): Promise<Diagnostic[]> {
    return this.#mutex.run(async () => {
      await this.#recover();
      const { entries = [], problems = [] } = this.#origin?.catalog ?? {};
      const own = entries.map(({ state }) => state?.unit.ask("unit.problems", {}) ?? []);
      return [...problems, ...(await outward(Promise.all(own))).flat()];
    });
  }

  /** The engine is this object's own, so its memory goes with the last reference to it. */
  close(): Promise<void> {
    return this.#mutex.run(async () => {
      for (const { held } of this.#members.values()) held.entry = held.place = undefined;
      this.#members.clear();
      this.#listed.clear();
      this.#origin = this.#folder = undefined;
    });
  }

  async #take(entry: CatalogEntry): Promise<void> {
    const { state } = entry;
    if (!state) return;
    const helds = foundIn(state).map(({ kind, name, unit }) => {
      const { held } = this.#memberOf(kind, name);
      return { held: Object.assign(held, { entry, place: { state, unit } }), unit };
    });
    for (const { held, unit } of helds) await held.onRead(unit, state.summary);
  }

  #memberOf(kind: Kind, name: string): Member {
    const known = this.#members.get(keyOfMember(kind, name));
    if (known) return known;
    const held = new HeldUnit(name, this.#session);
    const member = { kind, held, object: new CLASSES[kind](held) };
    this.#members.set(keyOfMember(kind, name), member);
    return member;
  }

  #all<K extends Kind>(kind: K) {
    const members = [...this.#listed.values()].filter((member) => member.kind === kind);
    return members.map(({ object }) => object as PublicObject<K>);
  }

  #one<K extends Kind>(kind: K, name: string | undefined) {
    const all = name === undefined ? this.#all(kind) : [];
    const found =
      all.length === 1 ? all[0] : this.#listed.get(keyOfMember(kind, name ?? ""))?.object;
    if (found) return found as PublicObject<K>;
    const names = this.#all(kind).map((object) => object.name);
    if (name !== undefined) return notFound(kind, name, names);
    if (names.length === 0) throw new TensorloupeError("not_found", `There is no ${kind}.`);
    throw new TensorloupeError("ambiguous", `Name one ${kind} of ${someOf(names)}.`);
  }

  #open() {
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

  /** Monitors are called outside the mutex, so that they can use everything else. */
  async #reload(only?: HeldUnit): Promise<void> {
    await outward(this.#mutex.run(() => this.#read({ allowEmpty: true }, only)));
    const all = only ? [only] : [...this.#listed.values()].map(({ held }) => held);
    for (const held of all) await held.onReloaded();
  }

  async #read({ allowEmpty, signal }: OpenOptions, only?: HeldUnit): Promise<void> {
    const { pool, list, isLoose = false, catalog } = this.#open();
    const listing = await list();
    const surveyed = await pool
      .survey(listing, { isLoose, signal, keepsFilesApart: true })
      .catch((error) => {
        if (!allowEmpty || problemOf(error).code !== "nothing_found") throw error;
        listing.problems.push(problemOf(error));
        return { folder: listing, units: [], lost: [] };
      });
    const waits = ({ plan }: FoundUnit<Locator>) => plan.kind === "profile" && this.#unreadProfiles;
    const fresh = surveyed.units.filter((found) => found.plan.kind in CLASSES && !waits(found));
    if (!only) this.#unreadProfiles &&= surveyed.units.filter(waits);
    this.#listingProblems = listing.problems;
    const own = only?.entry?.found.plan;
    const successors = fresh.filter(({ plan }) => own && overlap(plan, own));
    const isReplaced = (old: UnitPlan) =>
      old === own || successors.some(({ plan }) => overlap(plan, old));
    const others = catalog.entries
      .map(({ found }) => found)
      .filter(({ plan }) => !isReplaced(plan));
    const units = only ? [...others, ...successors] : fresh;
    await catalog.update({ units, problems: listing.problems }, { signal });
    this.#folder = surveyed.folder;
    this.#noteMembers(catalog);
  }

  async #recover(): Promise<void> {
    const catalog = this.#origin?.catalog;
    if (!catalog?.needsRecovery) return;
    await catalog.recover();
    this.#noteMembers(catalog);
  }

  #noteMembers({ entries }: Catalog<Locator>): void {
    const current = new Set<CatalogEntry | undefined>(entries);
    const isRead = ({ held }: Member) => held.place?.state === held.entry?.state;
    for (const [key, member] of this.#members) {
      const { entry } = member.held;
      if (!current.has(entry) || (entry?.state && !isRead(member))) this.#members.delete(key);
    }
    const read = [...this.#members].filter(([, member]) => isRead(member));
    this.#listed = new Map(read.sort(([a], [b]) => byCodePoint(a, b)));
  }
}

export const openLogs = OpenLogs.open;
