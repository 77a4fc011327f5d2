import type { Problem } from "#api";
import { Catalog, type ReadOptions } from "../engine/catalog.ts";
import { compareNames } from "../engine/joining/natural-order.ts";
import type { Surveyed } from "../engine/pool.ts";
import { problemOf } from "../engine/problem.ts";
import type { BrowserFile } from "../sources/browser-file.ts";
import { type BrowserFolder, LOOSE_FILES } from "../sources/folder.ts";
import { keepCopies } from "../sources/kept-copies.ts";
import { folderFiles } from "./folder-files.ts";
import { pool, samples } from "./pool.ts";
import { stageUnit } from "./units.ts";

/** Views go on asking a unit until they have been told of its end. */
const LINGER_MS = 5000;

/** A listing with one of these failed in part, and says nothing about what is gone. */
const GAPS = ["unreadable", "failed", "nothing_found", "hidden_name", "truncated", "worker_died"];

/** A listing, and the units in it with the runs first. A failure to find any is one of `problems`. */
export type Survey = Surveyed<BrowserFile> & { listing: BrowserFolder; problems: Problem[] };

export async function survey(listing: BrowserFolder, options: ReadOptions = {}): Promise<Survey> {
  const isLoose = listing.name === LOOSE_FILES;
  const onChosen = ([archive]: string[]) => {
    if (archive && isLoose && listing.paths.length === 1) Object.assign(listing, { name: archive });
  };
  try {
    const { folder, units, lost } = await pool.survey(listing, { ...options, isLoose, onChosen });
    units.sort(
      (a, b) => b.plan.kind.localeCompare(a.plan.kind) || compareNames(a.plan.name, b.plan.name),
    );
    return { listing, folder, units, lost, problems: listing.problems };
  } catch (error) {
    const problems = [...listing.problems, problemOf(error)];
    return { listing, folder: listing, units: [], lost: [], problems };
  }
}

const fingerprintOf = ({ listing, units }: Survey) =>
  JSON.stringify([
    listing.name,
    units.map(({ plan, files }) => [plan.files, files.map((f) => [f.size, f.modified])]),
  ]);

/** One drop or choice of the user's. Its changes are staged, and shown at the next `publish()`. */
export class OpenFolder {
  /** Its name, made distinct from those of the other open folders. */
  readonly origin: string;
  /** Following must not take up what the user has cancelled. */
  wasCancelled = false;
  #latest: Survey;
  readonly #catalog: Catalog<BrowserFile>;

  constructor(origin: string, first: Survey) {
    this.origin = origin;
    this.#latest = first;
    const files = folderFiles(() => this.#latest);
    this.#catalog = new Catalog(pool, {
      samples,
      previews: true,
      onChange: ({ id, state }) =>
        stageUnit(
          id,
          state ? { ...state, id, origin, files, paths: this.#latest.folder.paths } : null,
        ),
      retire: (close) => void setTimeout(close, LINGER_MS),
    });
  }

  get listing(): BrowserFolder {
    return this.#latest.listing;
  }

  /** Those that belong to no open unit. */
  get problems(): Problem[] {
    return this.#catalog.problems;
  }

  get isEmpty(): boolean {
    return this.#catalog.entries.length === 0;
  }

  /** Browsers give no path, so this goes by names, sizes and times. */
  async isSameAs(other: Survey, signal: AbortSignal): Promise<boolean> {
    if (this.listing.name !== other.listing.name) return false;
    const now = this.listing.relist
      ? await survey(await this.listing.relist(signal))
      : this.#latest;
    const isSame = fingerprintOf(now) === fingerprintOf(other);
    if (isSame) this.#catalog.clearFailures(); // The user has opened it again.
    return isSame;
  }

  async update(found: Survey, options: ReadOptions = {}): Promise<void> {
    this.#latest = found;
    const hasGaps = found.problems.some(({ code }) => GAPS.includes(code));
    const loaded = this.#catalog.update(
      { ...found, rootName: this.origin, mayHide: () => hasGaps },
      options,
    );
    const locators = found.units.flatMap(({ files }) => files.map(({ locator }) => locator));
    keepCopies(
      locators.filter((locator) => locator instanceof File),
      loaded,
    );
    await loaded;
    this.wasCancelled = options.signal?.aborted ?? false;
  }

  /** Reads again what was left out, even if it has killed or filled an engine before. */
  retry(options: ReadOptions): Promise<void> {
    this.#catalog.clearFailures();
    return this.update(this.#latest, options);
  }

  /** Reads again what a dead engine held, but for the units that it was working on. */
  recover(): Promise<void> {
    return this.#catalog.recover({ signal: this.wasCancelled ? AbortSignal.abort() : undefined });
  }
}
