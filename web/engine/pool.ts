import type {
  ArchiveName,
  Discovery,
  FileHead,
  Listing,
  Problem,
  UnitKind,
  UnitPlan,
  WantedHead,
} from "#api";
import {
  candidateOf,
  chosenPaths,
  type ListArchive,
  otherArchives,
  unopenedArchives,
  withArchivesOpen,
} from "./archive/folder.ts";
import { Lru } from "./archive/lru.ts";
import {
  type ArchiveFile,
  isMember,
  type Listed,
  type Member,
  type Source,
} from "./archive/source.ts";
import type { Backend } from "./backend.ts";
import { mapSome } from "./map-some.ts";
import { describeProblem, makeProblem, ProblemError, unreadable } from "./problem.ts";
import { type StartEngine, supervised } from "./supervisor.ts";
import { Unit } from "./unit.ts";

export type FoundFile<Locator> = { locator: Locator; size: number; modified: number };

/** A tree of files. Listing it is cheap; a file is looked at only if it belongs to a unit. */
export interface Folder<Locator> {
  readonly name: string;
  /** Relative, with "/". That of an empty folder ends in "/". */
  readonly paths: string[];
  /** What could not be listed. Discovery adds the files that it knows and cannot open. */
  readonly problems: Problem[];
  find(path: string): Promise<FoundFile<Locator>>;
}

/** A unit that has been found and has yet to be read. */
export type FoundUnit<Locator> = {
  plan: UnitPlan;
  files: FoundFile<Source<Locator>>[];
  bytes: number;
};

/** `folder` has the files of its open archives in their place. */
export type Surveyed<Locator> = {
  folder: Folder<Source<Locator>>;
  units: FoundUnit<Locator>[];
  /** The kind of each unit of which too little is left to plan it. */
  lost: UnitKind[];
};

/** How far a load has come, and what it is at. Whoever does the work changes it in place. */
export type Progress = { current: string; bytesRead: number; bytes: number };
export const noProgress = (): Progress => ({ current: "", bytesRead: 0, bytes: 0 });

export type SurveyOptions = {
  /** The folder is files that the user picked one by one. Its archives are wanted, and its event files may be unrelated. */
  isLoose?: boolean;
  /** Each file of a trainer's folder, such as its optimizer.pt, is a checkpoint of its own. */
  keepsFilesApart?: boolean;
  /** Hears of the archives that the user pointed at, before they are opened. */
  onChosen?(paths: string[]): void;
  signal?: AbortSignal | undefined;
  /** Follows the listing of an archive, which for a .tar.gz is a pass over all of it. */
  progress?: Progress | undefined;
};

/** Discovery knows of a folder only its paths and these. */
type Discovered = { paths: string[]; heads: FileHead[]; reply: Discovery };

/** While one unit of an engine waits for a file, another is scanned. */
const UNITS_AT_ONCE = 2;
/** Small units mostly wait, and calls that are made together travel together. */
const SMALL_UNITS_AT_ONCE = 8;
const SMALL_UNIT_BYTES = 2 << 20;
/** A few units are better spread over the engines by who is free. */
const MANY_UNITS = 100;
/** Each holds a file open. */
const FILES_AT_ONCE = 64;
const PIECE_BYTES = 4 << 20;
const MOST_DISCOVERIES = 8;
const MOST_KEPT_ENTRIES = 200_000;

/**
 * Engines that share no memory, each with its own units. They are started as they are needed, and
 * replaced when they die.
 */
export class Pool<Locator> {
  /** How many engines have died so far. `Catalog.recover()` reads their units again. */
  deaths = 0;
  onDeath = (): void => {};
  readonly #size: number;
  readonly #start: StartEngine<Locator>;
  readonly #backends: Promise<Backend<Locator>>[] = [];
  readonly #listings = new Lru<Listed>(MOST_KEPT_ENTRIES);
  /** By the name of the folder. One that is followed is surveyed again and again. */
  readonly #discoveries = new Lru<Discovered>(MOST_DISCOVERIES);
  #nextFirst = 0;

  constructor(size: number, start: StartEngine<Locator>) {
    this.#size = size;
    this.#start = start;
  }

  /** Starts the first few engines if need be, and calls `work` for each. */
  async withEach(most: number, work: (backend: Backend<Locator>) => Promise<void>): Promise<void> {
    const length = Math.min(most, this.#size);
    await Promise.all(Array.from({ length }, (_, index) => this.#backend(index).then(work)));
  }

  /**
   * Finds the units of a folder. The archives that merely lie in it are searched only if it has
   * none. Rejects if there is no unit, saying what was seen and what was looked for.
   */
  async survey(listing: Folder<Locator>, options: SurveyOptions = {}): Promise<Surveyed<Locator>> {
    const list = this.#lister(options);
    const pointedAt = chosenPaths(listing.paths, options.isLoose ?? false);
    const named = pointedAt.length > 0 ? await this.#archivesAmong(pointedAt, listing) : [];
    const chosen = named.map(candidateOf);
    options.onChosen?.(chosen.map(({ path }) => path));
    let { folder, problems } = await withArchivesOpen(
      listing,
      { archives: chosen, areChosen: true },
      list,
    );
    let found = await this.#plan(folder, options);
    const archives =
      found.units.length + chosen.length > 0 ? [] : otherArchives(listing.paths, found.archives);
    if (archives.length > 0) {
      ({ folder, problems } = await withArchivesOpen(
        listing,
        { archives, areChosen: false },
        list,
      ));
      found = await this.#plan(folder, options);
    }
    problems = problems.concat(
      found.problems,
      unopenedArchives(found.archives, [...chosen, ...archives]),
    );
    if (found.units.length === 0) {
      const reasons = problems.map(describeProblem);
      const message = ["nothing to open here.", ...reasons, found.why_nothing].join(" ");
      throw new ProblemError(makeProblem("nothing_found", folder.name, message));
    }
    folder.problems.push(...problems);
    const units = await mapSome(found.units, FILES_AT_ONCE, (plan) => findFiles(plan, folder));
    return { folder, units, lost: found.lost };
  }

  /** The units of `survey()`. */
  async discover(folder: Folder<Locator>): Promise<FoundUnit<Locator>[]> {
    return (await this.survey(folder)).units;
  }

  /** What discovery makes of files' names, before it has seen any of their bytes. */
  async discoverByName(paths: string[]): Promise<Discovery> {
    return (await this.#backend(0)).ask("discover", 0, { paths });
  }

  /** The paths that are read when the user names one file of a folder, or a checkpoint's prefix. */
  async companionsOf(name: string, folder: Folder<Locator>): Promise<string[]> {
    const { reply } = await this.#withHeads(folder, (backend, neighbours) =>
      backend.ask("discover.companions", 0, { name, neighbours }),
    );
    return reply.paths;
  }

  /** A whole file, wherever it lies, in pieces of a few megabytes. */
  async *bytesOf({
    locator,
    size,
  }: FoundFile<Source<Locator>>): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    const backend = await this.#backend(this.#homeOf(locator) ?? 0);
    for (let at = 0; at < size; ) {
      const piece = await backend.bytes(locator, at, Math.min(PIECE_BYTES, size - at));
      if (piece.length === 0) throw new Error("it became shorter");
      at += piece.length;
      yield piece;
    }
  }

  /** Only its start tells whether "model.pth.tar" is an archive or a checkpoint. */
  async #archivesAmong(paths: string[], folder: Folder<Locator>): Promise<ArchiveName[]> {
    const { archives } = await this.discoverByName(paths);
    if (archives.every(({ is_zip }) => is_zip)) return archives;
    return (await this.#plan({ ...folder, paths: archives.map(({ path }) => path) }, {})).archives;
  }

  #lister({ signal, progress = noProgress() }: SurveyOptions): ListArchive<Locator> {
    return async (archive, ending, path) => {
      const backend = await this.#backend(ending === "zip" ? 0 : this.#engineFor(archive));
      let step = this.#listings.get(archive.key) ?? (await backend.list(archive, ending));
      while ("bytesRead" in step) {
        signal?.throwIfAborted();
        Object.assign(progress, { current: path, bytesRead: step.bytesRead, bytes: archive.size });
        step = await backend.list(archive, ending);
      }
      Object.assign(progress, noProgress());
      this.#listings.set(archive.key, step, step.entries.length + 1);
      return step;
    };
  }

  #engineFor({ key }: ArchiveFile<Locator>): number {
    return [...key].reduce((sum, character) => sum + character.charCodeAt(0), 0) % this.#size;
  }

  /** The engine that listed a .tar.gz has its restart points. Any other would start over. */
  #homeOf(source: Source<Locator> | undefined): number | undefined {
    return isInGzippedTar(source) ? this.#engineFor(source.archive) : undefined;
  }

  async #plan(folder: Folder<Source<Locator>>, options: SurveyOptions): Promise<Discovery> {
    const { isLoose: is_loose = false, keepsFilesApart: keeps_files_apart = false } = options;
    const key = JSON.stringify([folder.name, is_loose, keeps_files_apart]);
    const known = this.#discoveries.get(key);
    if (known && areSame(folder.paths, known.paths)) {
      const now = await this.#headsOf(folder, known.heads);
      if (now.every(({ bytes }, i) => areSame(bytes, known.heads[i]?.bytes))) return known.reply;
    }
    const { reply, heads } = await this.#withHeads(folder, (backend, listing) =>
      backend.ask("discover", 0, { ...listing, is_loose, keeps_files_apart }),
    );
    this.#discoveries.set(key, { paths: folder.paths, heads, reply });
    return reply;
  }

  /** Asks until the reply wants the start of no further file. */
  async #withHeads<Reply extends { wanted_heads: WantedHead[] }>(
    folder: Folder<Source<Locator>>,
    ask: (backend: Backend<Locator>, listing: Pick<Listing, "paths" | "heads">) => Promise<Reply>,
  ): Promise<{ reply: Reply; heads: FileHead[] }> {
    const byPath = new Map<string, FileHead>();
    for (;;) {
      const heads = [...byPath.values()];
      const reply = await ask(await this.#backend(0), { paths: folder.paths, heads });
      if (reply.wanted_heads.length === 0) return { reply, heads };
      for (const head of await this.#headsOf(folder, reply.wanted_heads))
        byPath.set(head.path, head);
    }
  }

  #headsOf(folder: Folder<Source<Locator>>, wanted: WantedHead[]): Promise<FileHead[]> {
    const bytesOf = async ({ path, size }: WantedHead) => {
      const { locator } = await folder.find(path);
      return (await this.#backend(this.#homeOf(locator) ?? 0)).head(locator, size);
    };
    // A file that cannot be read now is reported when its unit is read.
    return mapSome(wanted, FILES_AT_ONCE, async (one) => ({
      ...one,
      bytes: await bytesOf(one).catch(() => new Uint8Array()),
    }));
  }

  /**
   * Calls `work` for each of `units`, a few at a time, with a function that opens it in an engine
   * that is free. `work` reads the unit, and handles its own failures.
   */
  async run<Found extends FoundUnit<Locator>>(
    units: Found[],
    work: (found: Found, open: () => Promise<Unit<Locator>>) => Promise<void>,
  ): Promise<void> {
    const inOrder = units.toSorted((a, b) => placeInStream(a) - placeInStream(b));
    const first = this.#nextFirst;
    this.#nextFirst += units.length; // So that drop after drop does not fill one engine's memory.
    const bytes = units.reduce((sum, unit) => sum + unit.bytes, 0);
    const areSmall = units.length >= MANY_UNITS && bytes <= units.length * SMALL_UNIT_BYTES;
    const lanes = this.#size * (areSmall ? SMALL_UNITS_AT_ONCE : UNITS_AT_ONCE);
    await mapSome(inOrder, lanes, (found, lane) =>
      work(found, async () => {
        const locators = found.files.map((file) => file.locator);
        const engine = this.#homeOf(locators[0]) ?? (first + lane) % this.#size;
        const backend = await this.#backend(engine);
        return new Unit(found.plan, backend, await backend.open(found.plan, locators));
      }),
    );
  }

  #backend(index: number): Promise<Backend<Locator>> {
    const onDeath = () => {
      this.deaths++;
      this.onDeath();
    };
    this.#backends[index] ??= supervised(this.#start, onDeath).catch((error) => {
      delete this.#backends[index]; // Its code may be within reach the next time.
      throw error;
    });
    return this.#backends[index];
  }
}

const areSame = (a: Uint8Array | string[], b: typeof a | undefined) =>
  a === b || (a.length === b?.length && a.every((item, i) => item === b[i]));

function isInGzippedTar<Locator>(source: Source<Locator> | undefined): source is Member<Locator> {
  return source !== undefined && isMember(source) && source.archive.packing === "gzip";
}

/** Units that are read in the order in which they lie share the chunks that are inflated. */
function placeInStream<Locator>({ files }: FoundUnit<Locator>): number {
  const source = files[0]?.locator;
  return isInGzippedTar(source) ? source.entry.offset : 0;
}

async function findFiles<Locator>(
  planned: UnitPlan,
  folder: Folder<Source<Locator>>,
): Promise<FoundUnit<Locator>> {
  const results = await Promise.allSettled(planned.files.map((path) => folder.find(path)));
  const plan: UnitPlan = { ...planned, files: [], problems: [...planned.problems] };
  const files: FoundFile<Source<Locator>>[] = [];
  for (const [i, result] of results.entries()) {
    const path = planned.files[i] ?? "";
    if (result.status === "fulfilled") {
      plan.files.push(path);
      files.push(result.value);
    } else {
      plan.problems.push(unreadable(path, result.reason));
    }
  }
  return { plan, files, bytes: files.reduce((sum, file) => sum + file.size, 0) };
}
