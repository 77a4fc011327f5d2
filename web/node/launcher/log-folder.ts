// The launcher's folders as one listing, which is all that its engines can reach.
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { Problem } from "#api";
import { isMember, type Source } from "../../engine/archive/source.ts";
import { NOT_YET } from "../../engine/launcher-wire.ts";
import type { Folder, FoundFile, FoundUnit, Pool } from "../../engine/pool.ts";
import { makeProblem, problemOf } from "../../engine/problem.ts";
import type { LinkTarget } from "../../engine/share-list.ts";
import { type DiskPath, diskFolder } from "../disk.ts";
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

export class LogFolder implements Folder<LogFile> {
  readonly name: string;
  readonly paths: string[] = [];
  readonly problems: Problem[] = [];
  /** With the files of its open archives, once it has been surveyed. */
  contents: Folder<Source<LogFile>> = this;
  readonly #finders = new Map<string, () => Promise<FoundFile<DiskPath>>>();
  readonly #unlisted: string[] = [];
  readonly #realRoots: string[] = [];
  readonly #unfollowed: ReadonlyMap<string, FoundFile<LogFile>>;

  /** The files in `unfollowed` are taken to be as it says, and are not looked at. */
  static async list(
    pool: Pool<LogFile>,
    roots: Root[],
    unfollowed: ReadonlyMap<string, FoundFile<LogFile>>,
  ) {
    const names = roots.map(({ name, path }) => name || basename(resolve(path)) || path);
    const folder = new LogFolder(names.join(", "), unfollowed);
    for (const root of roots) {
      await folder.#add(pool, root).catch(async (error) => {
        if (await isAbsent(root.path)) {
          folder.problems.push(makeProblem(NOT_YET, root.path, "does not exist yet."));
        } else {
          folder.problems.push(problemOf(error, root.path));
          folder.#unlisted.push(root.name && `${root.name}/`);
        }
      });
    }
    return folder;
  }

  private constructor(name: string, unfollowed: ReadonlyMap<string, FoundFile<LogFile>>) {
    this.name = name;
    this.#unfollowed = unfollowed;
  }

  async #add(pool: Pool<LogFile>, root: Root): Promise<void> {
    const companionsOf = (name: string, around: Folder<DiskPath>) =>
      pool.companionsOf(name, { ...around, find: (path) => around.find(path).then(asLogFile) });
    const listed = await diskFolder({ companionsOf }, root.path);
    // A checkpoint's prefix is not itself on the disk.
    if (existsSync(root.path)) this.#realRoots.push(await realOf(root.path));
    const prefix = root.name && `${root.name}/`;
    for (const path of listed.paths) {
      this.paths.push(prefix + path);
      this.#finders.set(prefix + path, () => listed.find(path));
    }
    for (const problem of listed.problems) {
      this.problems.push({ ...problem, path: prefix + problem.path });
      this.#unlisted.push(`${prefix}${problem.path}/`);
    }
  }

  /** Whether `path` lies in a folder that is there and could not be listed. */
  mayHide(path: string): boolean {
    return this.#unlisted.some((folder) => `${path}/`.startsWith(folder));
  }

  async find(path: string): Promise<FoundFile<LogFile>> {
    const known = this.#unfollowed.get(path);
    if (known) return known;
    const find = this.#finders.get(path);
    if (!find) throw new Error("it is not in the folder");
    return asLogFile(await find());
  }

  /** As `FollowLinks`. */
  async linkTarget(path: string, sibling: string): Promise<LinkTarget> {
    return linkTargetOf(await this.#onDisk(path), await this.#onDisk(sibling), this.#realRoots);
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
