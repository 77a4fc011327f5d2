// Which archives of a folder are opened, and under which names their files then appear.
import type { ArchiveName, Problem } from "#api";
import { baseName } from "../format.ts";
import type { Folder, FoundFile } from "../pool.ts";
import { makeProblem, unreadable } from "../problem.ts";
import type { ArchiveFile, Ending, Listed, Source } from "./source.ts";

const WORTH_A_LOOK = /^[^.]*$|\.(gz|bz2|tbz2?|xz|txz|zst|lz4|7z|rar)$/i;

/** These bound the work for archives that the user did not point at. A tar has no index. */
const MOST_UNCHOSEN = 100;
const MOST_UNCHOSEN_TAR_BYTES = 2e9;
const MOST_UNCHOSEN_ENTRIES = 1_000_000;

export type ListArchive<Locator> = (
  archive: ArchiveFile<Locator>,
  ending: Ending,
  path: string,
) => Promise<Listed>;

/** A file to look into, with what its name says that it is. */
export type Candidate = { path: string; stem: string; ending: Ending };

export const candidateOf = ({ path, stem, is_zip }: ArchiveName): Candidate => ({
  path,
  stem,
  ending: is_zip ? "zip" : "tar",
});

/** The files that the user pointed at: a lone one, or loose ones. */
export function chosenPaths(paths: string[], isLoose: boolean): string[] {
  return paths.length > 1 && !isLoose ? [] : paths.filter((path) => !path.includes("/"));
}

/** The files to look into when a folder holds nothing else. `named` are those named like archives. */
export function otherArchives(paths: string[], named: ArchiveName[]): Candidate[] {
  if (named.length > 0) return named.map(candidateOf);
  return chosenPaths(paths, false)
    .filter((path) => WORTH_A_LOOK.test(path))
    .map((path) => ({ path, stem: path, ending: null }));
}

/** One notice for the archives among `named` that were not `tried`. */
export function unopenedArchives(named: ArchiveName[], tried: Candidate[]): Problem[] {
  const known = new Set(tried.map(({ path }) => path));
  const left = named.map(({ path }) => path).filter((path) => !known.has(path));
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
function mountPoint({ path, stem }: Candidate, folder: Folder<unknown>, taken: string[]): string {
  if (folder.paths.length === 1 && !path.includes("/")) return "";
  const isTaken = [folder.paths, taken].some((paths) =>
    paths.some((other) => other.startsWith(`${stem}/`)),
  );
  return isTaken || /^\.*$/.test(baseName(stem)) ? `${path}/` : `${stem}/`;
}

/** The folder with these archives replaced by their files, and what was wrong with them. */
export async function withArchivesOpen<Locator>(
  folder: Folder<Locator>,
  { archives, areChosen }: { archives: Candidate[]; areChosen: boolean },
  list: ListArchive<Locator>,
): Promise<{ folder: Folder<Source<Locator>>; problems: Problem[] }> {
  if (archives.length === 0) return { folder, problems: [] };
  const members = new Map<string, FoundFile<Source<Locator>>>();
  const mounts = new Map<string, string>();
  const problems: Problem[] = [];
  const skipped: string[] = [];
  let tarBytes = 0;

  for (const [number, candidate] of archives.entries()) {
    const { path, ending } = candidate;
    try {
      const isPastLimit = number >= MOST_UNCHOSEN || members.size > MOST_UNCHOSEN_ENTRIES;
      const found = areChosen || !isPastLimit ? await folder.find(path) : null;
      const cost = found && ending === "tar" && !areChosen ? found.size : 0;
      if (!found || tarBytes + cost > MOST_UNCHOSEN_TAR_BYTES) {
        skipped.push(path);
        continue;
      }
      tarBytes += cost;
      const file = {
        locator: found.locator,
        size: found.size,
        modified: found.modified,
        key: keyOf(found),
      };
      const listed = await list(file, ending, path);
      problems.push(...listed.problems.map((problem) => ({ ...problem, path })));
      if (listed.entries.length === 0) continue;
      const mount = mountPoint(candidate, folder, [...mounts.values()]);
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
