// The launcher's folders as one listing, which is all that its engines can reach.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { Problem } from "#api";
import { isMember, type Source } from "../../engine/archive/source.ts";
import { KeptListing, newNotes } from "../../engine/kept-listing.ts";
import { NOT_YET } from "../../engine/launcher-wire.ts";
import type { Folder, FoundFile, FoundUnit, Pool } from "../../engine/pool.ts";
import { makeProblem, problemOf } from "../../engine/problem.ts";
import type { LinkTarget } from "../../engine/share-list.ts";
import { type DiskFolder, type DiskPath, diskFolder } from "../disk.ts";
import { linkTargetOf, realOf } from "../links.ts";
import type { Root } from "./roots.ts";

/** A file is read only as far as it was when it was looked at. */
export type LogFile = { path: DiskPath; size: number };
export type LogUnit = FoundUnit<LogFile>;

const asLogFile = (found: FoundFile<DiskPath>): FoundFile<LogFile> => ({
  ...found,
  locator: { path: found.locator, size: found.size },
});

const isAbsent = (path: string) =>
  stat(path).then(
    () => false,
    (error: NodeJS.ErrnoException) => error.code === "ENOENT",
  );

/** The roots as they lie on the disk. */
export type RootsListing = Folder<DiskPath> & {
  /** The prefixes of the folders that are there and could not be listed. */
  unlisted: string[];
  realRoots: string[];
};

export async function listRoots(pool: Pool<LogFile>, roots: Root[]) {
  const notes = newNotes();
  const finders = new Map<string, { listed: DiskFolder; prefix: string }>();
  const [unlisted, realRoots]: [string[], string[]] = [[], []];
  const problems: Problem[] = [];
  const companionsOf = (name: string, around: Folder<DiskPath>) =>
    pool.companionsOf(name, { ...around, find: (path) => around.find(path).then(asLogFile) });
  for (const root of roots) {
    const prefix = root.name && `${root.name}/`;
    try {
      const listed = await diskFolder({ companionsOf }, root.path);
      // A checkpoint's prefix is not itself on the disk.
      if (existsSync(root.path)) realRoots.push(await realOf(root.path));
      const finder = { listed, prefix };
      for (const path of listed.paths) finders.set(prefix + path, finder);
      notes.folderTimes = notes.folderTimes.concat(listed.folderTimes);
      for (const problem of listed.problems) {
        problems.push({ ...problem, path: prefix + problem.path });
        unlisted.push(`${prefix}${problem.path}/`);
      }
    } catch (error) {
      notes.folderTimes.push(() => Promise.reject(error));
      if (await isAbsent(root.path)) {
        problems.push(makeProblem(NOT_YET, root.path, "does not exist yet."));
      } else {
        problems.push(problemOf(error, root.path));
        unlisted.push(prefix);
      }
    }
  }
  const listing: RootsListing = {
    name: roots.map(({ name, path }) => name || basename(resolve(path)) || path).join(", "),
    paths: [...finders.keys()],
    problems,
    unlisted,
    realRoots,
    async find(path) {
      const finder = finders.get(path);
      if (!finder) throw new Error("it is not in the folder");
      return finder.listed.find(path.slice(finder.prefix.length));
    },
  };
  return { listing, kept: new KeptListing(listing, notes) };
}

export class LogFolder implements Folder<LogFile> {
  readonly name: string;
  readonly paths: string[];
  readonly problems: Problem[];
  /** With the files of its open archives, once it has been surveyed. */
  contents: Folder<Source<LogFile>> = this;
  readonly #listing: RootsListing;
  readonly #unfollowed: ReadonlyMap<string, FoundFile<LogFile>>;

  /** The files in `unfollowed` are taken to be as it says, and are not looked at. */
  constructor(listing: RootsListing, unfollowed: ReadonlyMap<string, FoundFile<LogFile>>) {
    this.name = listing.name;
    this.paths = listing.paths;
    this.problems = listing.problems;
    this.#listing = listing;
    this.#unfollowed = unfollowed;
  }

  /** Whether `path` lies in a folder that is there and could not be listed. */
  mayHide(path: string): boolean {
    return this.#listing.unlisted.some((folder) => `${path}/`.startsWith(folder));
  }

  async find(path: string): Promise<FoundFile<LogFile>> {
    return this.#unfollowed.get(path) ?? asLogFile(await this.#listing.find(path));
  }

  /** As `FollowLinks`. */
  async linkTarget(path: string, sibling: string): Promise<LinkTarget> {
    return linkTargetOf(
      await this.#onDisk(path),
      await this.#onDisk(sibling),
      this.#listing.realRoots,
    );
  }

  /** The file itself, or the archive that holds it. */
  async #onDisk(path: string): Promise<DiskPath> {
    const { locator } = await this.contents.find(path);
    return (isMember(locator) ? locator.archive.locator : locator).path;
  }
}

/** The event files of `units` that the next scan leaves alone. */
export function unfollowedFiles(units: LogUnit[], inactiveSeconds: number, scannedAt: number) {
  const unfollowed = new Map<string, FoundFile<LogFile>>();
  for (const { plan, files } of units.filter(({ plan }) => plan.kind === "run")) {
    const folderAt = (i: number) => plan.files[i]?.replace(/[^/]*$/, "");
    for (const [i, file] of files.entries()) {
      if (!/tfevents[^/]*$/.test(plan.files[i] ?? "")) continue;
      const isInactive =
        inactiveSeconds === 0
          ? folderAt(i) === folderAt(i + 1)
          : scannedAt - file.modified > inactiveSeconds * 1000;
      const { locator } = file;
      if (isInactive && !isMember(locator))
        unfollowed.set(plan.files[i] ?? "", { ...file, locator });
    }
  }
  return unfollowed;
}
