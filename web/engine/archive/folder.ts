// Which archives of a folder are opened, and under which names their files then appear.
import type { Problem } from "#api";
import { baseName } from "../format.ts";
import type { Folder, FoundFile } from "../pool.ts";
import { makeProblem, unreadable } from "../problem.ts";
import type { ArchiveFile, Ending, Listed, Source } from "./source.ts";

/** A download may have been renamed "logs.tar(1).gz" or "logs.zip (1)". */
const ARCHIVE_ENDING = /\.(zip|tar|tgz|tar ?(\(\d+\))?\.gz)( ?\(\d+\))?$/i;
const WORTH_A_LOOK = /^[^.]*$|\.(gz|bz2|tbz2?|xz|txz|zst|lz4|7z|rar)$/i;
const MAC_SIDECAR = /(^|\/)(\._[^/]*$|__MACOSX\/)/;

/** These bound the work for archives that the user did not point at. A tar has no index. */
const MOST_UNCHOSEN = 100;
const MOST_UNCHOSEN_TAR_BYTES = 2e9;
const MOST_UNCHOSEN_ENTRIES = 1_000_000;

export type ListArchive<Locator> = (
  archive: ArchiveFile<Locator>,
  ending: Ending,
  path: string,
) => Promise<Listed>;

export const isArchiveName = (path: string): boolean =>
  ARCHIVE_ENDING.test(path) && !MAC_SIDECAR.test(path);

function endingOf(path: string): Ending {
  if (!isArchiveName(path)) return null;
  return /\.zip[^.]*$/i.test(path) ? "zip" : "tar";
}

/** The archives that the user pointed at: a lone file, or those among loose files. */
export function chosenArchives(paths: string[], isLoose: boolean): string[] {
  if (paths.length > 1 && !isLoose) return [];
  return paths.filter((path) => !path.includes("/") && isArchiveName(path));
}

/** The files to look into when a folder holds nothing else. */
export function otherArchives(paths: string[]): string[] {
  const isLone = (path: string) => paths.length === 1 && !path.includes("/");
  return paths.filter((path) => isArchiveName(path) || (isLone(path) && WORTH_A_LOOK.test(path)));
}

/** One notice for the archives among `paths` that were not `tried`. */
export function unopenedArchives(paths: string[], tried: string[]): Problem[] {
  const known = new Set(tried);
  const left = paths.filter((path) => isArchiveName(path) && !known.has(path)).sort();
  const message = "this archive was not searched. Open it by itself if it holds logs.";
  return left[0] ? [{ ...makeProblem("not_searched", left[0], message), count: left.length }] : [];
}

const blobNames = new WeakMap<Blob, string>();

function keyOf({ locator, size, modified }: FoundFile<unknown>): string {
  if (!(locator instanceof Blob)) return JSON.stringify([locator, size, modified]);
  const name = blobNames.get(locator) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  blobNames.set(locator, name);
  return name;
}

/** "runs/a.zip" appears as "runs/a/", or as "runs/a.zip/" if that is taken. */
function mountPoint(path: string, folder: Folder<unknown>, taken: string[]): string {
  if (folder.paths.length === 1 && !path.includes("/")) return "";
  const stem = path.replace(ARCHIVE_ENDING, "");
  const isTaken = [folder.paths, taken].some((paths) =>
    paths.some((other) => other.startsWith(`${stem}/`)),
  );
  return isTaken || /^\.*$/.test(baseName(stem)) ? `${path}/` : `${stem}/`;
}

/** The folder with these archives replaced by their files, and what was wrong with them. */
export async function withArchivesOpen<Locator>(
  folder: Folder<Locator>,
  { archives, areChosen }: { archives: string[]; areChosen: boolean },
  list: ListArchive<Locator>,
): Promise<{ folder: Folder<Source<Locator>>; problems: Problem[] }> {
  const members = new Map<string, FoundFile<Source<Locator>>>();
  const mounts = new Map<string, string>();
  const problems: Problem[] = [];
  const skipped: string[] = [];
  let tarBytes = 0;

  for (const [number, path] of archives.toSorted().entries()) {
    try {
      const isPastLimit = number >= MOST_UNCHOSEN || members.size > MOST_UNCHOSEN_ENTRIES;
      const found = areChosen || !isPastLimit ? await folder.find(path) : null;
      const ending = endingOf(path);
      const cost = found && ending === "tar" && !areChosen ? found.size : 0;
      if (!found || tarBytes + cost > MOST_UNCHOSEN_TAR_BYTES) {
        skipped.push(path);
        continue;
      }
      tarBytes += cost;
      const file = { locator: found.locator, size: found.size, key: keyOf(found) };
      const listed = await list(file, ending, path);
      problems.push(...listed.problems.map((problem) => ({ ...problem, path })));
      if (listed.entries.length === 0) continue;
      const mount = mountPoint(path, folder, [...mounts.values()]);
      mounts.set(path, mount);
      const archive = { ...file, packing: listed.packing };
      for (const entry of listed.entries) {
        const size = entry.stream.size ?? 0;
        members.set(mount + entry.path, { ...found, locator: { archive, entry }, size });
      }
    } catch (error) {
      if (error instanceof Error && error.name === "AbortError") throw error;
      problems.push(unreadable(path, error));
    }
  }
  if (skipped[0]) {
    const message = "was not searched, to save time. Open it by itself to read it.";
    problems.push({ ...makeProblem("not_searched", skipped[0], message), count: skipped.length });
  }
  return {
    problems,
    folder: {
      name: folder.name,
      paths: [...folder.paths.filter((path) => !mounts.has(path)), ...members.keys()],
      problems: folder.problems,
      find: async (path) => members.get(path) ?? folder.find(path),
    },
  };
}
