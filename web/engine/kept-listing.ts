// Spares a followed job the listing of a large folder at every look. The files of its units are still
// looked at each time, so only a new file can be late.
import { mapSome } from "./map-some.ts";
import type { Folder } from "./pool.ts";

/** For each path. A listing takes a tenth of that at most, and a small one is never trusted. */
const MS_TRUSTED = 0.2;
const MOST_MS_TRUSTED = 30_000;
/** For each path. Some network file systems never change a folder's time. */
const MS_KEPT = 3;
/** Of the coarsest clock that a file system has. */
const TICK_MS = 2000;
const CHECKS_AT_ONCE = 64;

/** Gives the time at which a folder last gained or lost an entry. Rejects if it cannot tell. */
export type FolderTime = () => Promise<number>;

/** What a lister notes as it goes. */
export type ListingNotes = { beganAt: number; folderTimes: FolderTime[] };
export const newNotes = (): ListingNotes => ({ beganAt: Date.now(), folderTimes: [] });

export class KeptListing<Listing extends Folder<unknown>> {
  readonly #listing: Listing;
  readonly #problems: Listing["problems"];
  readonly #notes: ListingNotes;
  #checkedAt = Date.now();

  /** `listing` is complete, and no survey has yet added to its problems. */
  constructor(listing: Listing, notes: ListingNotes) {
    this.#listing = listing;
    this.#problems = [...listing.problems];
    this.#notes = notes;
  }

  /** Calls `survey` with a copy of the listing. Undefined if the folder must be listed anew. */
  async reuse<Result>(survey: (copy: Listing) => Promise<Result>): Promise<Result | undefined> {
    if (await this.#mayBeStale()) return undefined;
    let hasLostFile = false;
    const find = (path: string) =>
      this.#listing.find(path).catch((error) => {
        hasLostFile = true;
        throw error;
      });
    const result = await survey({ ...this.#listing, problems: [...this.#problems], find });
    return hasLostFile ? undefined : result;
  }

  async #mayBeStale(): Promise<boolean> {
    const { beganAt, folderTimes } = this.#notes;
    const { length } = this.#listing.paths;
    const now = Date.now();
    if (now < this.#checkedAt || now - beganAt >= length * MS_KEPT) return true;
    if (now - this.#checkedAt < Math.min(length * MS_TRUSTED, MOST_MS_TRUSTED)) return false;
    const times = await mapSome(folderTimes, CHECKS_AT_ONCE, (timeOf) => timeOf().catch(() => now));
    if (times.some((time) => time > beganAt - TICK_MS)) return true;
    this.#checkedAt = now;
    return false;
  }
}
