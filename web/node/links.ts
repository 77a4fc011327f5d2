// Where symbolic links lead a file. A log folder may be a home folder, and may hold any link.
import { realpath } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import type { LinkTarget } from "../engine/share-list.ts";
import type { DiskPath } from "./disk.ts";

/** One character for each byte, since a name need not be valid UTF-8. */
export const realOf = (path: DiskPath | string): Promise<string> => realpath(path, "latin1");

const isWithin = (folder: string, path: string) =>
  `${path}${sep}`.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/**
 * Hugging Face's cache keeps the files of REPO/snapshots/REVISION as links into REPO/blobs. Both
 * places are real ones, so a link that only imitates this leads nowhere else.
 */
function isBlobOfSnapshot(real: string, realFolder: string): boolean {
  const repository = dirname(dirname(real));
  return (
    /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(basename(real)) &&
    basename(dirname(real)) === "blobs" &&
    isWithin(join(repository, "snapshots"), realFolder)
  );
}

/**
 * `roots` are the real places of what the user named. A file may also lie under the folder that
 * holds `sibling`, wherever that is: a link to a run brings that run, and nothing else.
 */
export async function linkTargetOf(
  file: DiskPath,
  sibling: DiskPath,
  roots: readonly string[],
): Promise<LinkTarget> {
  const real = await realOf(file);
  const listedNames = new Set(file.toString("latin1").split(/[/\\]/));
  const isVisibleIn = (folder: string) =>
    isWithin(folder, real) &&
    real
      .slice(folder.length)
      .split(sep)
      .every((name) => !name.startsWith(".") || listedNames.has(name));
  if (roots.some(isVisibleIn)) return "inside";
  // Hydra's folder is part of the one above it. A link of that name must not bring ~/.kube.
  const ownEnd = sibling.toString("latin1").search(/(?<=\/)(\.hydra\/config\.yaml|[^/]*)$/);
  const unitFolder = await realOf(sibling.subarray(0, ownEnd));
  const isInRoots = roots.some((root) => isWithin(root, real));
  if (isVisibleIn(unitFolder)) {
    // The neighbours of a named file are in no root, though no link leads to them.
    const isLinked = !isInRoots && !roots.some((root) => isWithin(unitFolder, root));
    return isLinked && roots.length > 0 ? "linked_folder" : "inside";
  }
  if (isBlobOfSnapshot(real, unitFolder)) return "linked_folder";
  if (isInRoots || isWithin(unitFolder, real)) return "hidden";
  return basename(real) === basename(file.toString("latin1")) ? "same_name" : "outside";
}
