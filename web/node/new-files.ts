// Writes files so that they appear whole or not at all, and replace only what the caller allows.
import {
  type BigIntStats,
  closeSync,
  fsync,
  linkSync,
  lstatSync,
  openSync,
  renameSync,
  rmSync,
  writeFile,
} from "node:fs";
import { lstat, mkdir, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import type { BundleFile } from "../engine/checkpoint-files.ts";
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { onInterruption } from "./interruption.ts";

export type Content = AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

/** A file that may be replaced, as it was when that was decided. `stats` are from lstat(). */
export type OldFile = { path: string; stats: BigIntStats };

export const exists = (path: string, advice = "Use another name."): ProblemError =>
  new ProblemError(makeProblem("exists", path, `exists, and was not replaced. ${advice}`));

/** Says that `path` cannot be written, unless the error is a problem with what was to go in it. */
export function unwritable(path: string, error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  const cause = messageOf(error).replace(/, \w+( '.*)?$/s, "");
  return new ProblemError(makeProblem("unwritable", path, `cannot be written (${cause}).`));
}

const isTaken = (error: unknown) => (error as NodeJS.ErrnoException).code === "EEXIST";

/** A plain rename would replace a file that appeared since the last look; a link refuses to. */
function place(partial: string, path: string): void {
  try {
    linkSync(partial, path);
  } catch (error) {
    if (isTaken(error)) throw error;
    // This file system has no links. Claim the name, and replace only that empty claim.
    closeSync(openSync(path, "wx"));
    try {
      renameSync(partial, path);
    } catch (failure) {
      rmSync(path, { force: true });
      throw failure;
    }
  }
}

async function writeDurably(path: string, pieces: Content, old?: OldFile): Promise<void> {
  // Synchronous, or a signal could clean up before the file is there.
  const file = openSync(path, "wx", old?.stats.isFile() ? Number(old.stats.mode) : 0o666);
  try {
    for await (const piece of pieces) await promisify(writeFile)(file, piece);
    await promisify(fsync)(file);
  } finally {
    closeSync(file);
  }
}

function refuseIfChanged({ path, stats }: OldFile): void {
  const now = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (now && (now.ino !== stats.ino || now.size !== stats.size || now.mtimeNs !== stats.mtimeNs)) {
    throw exists(path, "Something else wrote to it in the meantime.");
  }
}

/**
 * Writes all files under hidden names, and then names them in order. Their folders must exist. A
 * failure or a signal before that leaves none of them, and the `replaced` files as they were. Those
 * are gone afterwards, and any other file that is in the way is an error.
 */
export async function writeFiles(
  files: { path: string; pieces: Content }[],
  replaced: OldFile[] = [],
): Promise<void> {
  const jobs = files.map((file) => ({
    ...file,
    partial: join(dirname(file.path), `.tensorloupe-${crypto.randomUUID()}.part`),
    old: replaced.find(({ path }) => path === file.path),
  }));
  const placed: string[] = [];
  function cleanUp() {
    for (const path of [...jobs.map((job) => job.partial), ...placed]) {
      try {
        rmSync(path, { force: true });
      } catch {
        // Its folder could not be entered, which is reported already.
      }
    }
  }
  for (const { path, old } of jobs) {
    if (!old && (await lstat(path).catch(() => null))) throw exists(path);
  }
  const stopListening = onInterruption(cleanUp);
  try {
    for (const { path, partial, pieces, old } of jobs) {
      await writeDurably(partial, pieces, old).catch((error) => {
        throw unwritable(path, error);
      });
    }
    // Synchronous, so that no signal is handled between the files.
    for (const old of replaced) refuseIfChanged(old);
    for (const { path, partial, old } of jobs) {
      try {
        (old ? renameSync : place)(partial, path);
      } catch (error) {
        throw isTaken(error) ? exists(path) : unwritable(path, error);
      }
      if (!old) placed.push(path);
    }
    placed.length = 0;
    for (const old of replaced) {
      if (!jobs.some((job) => job.old === old)) rmSync(old.path, { force: true });
    }
  } finally {
    stopListening();
    cleanUp();
  }
}

/** As `writeFiles`, and makes the folders that are missing. */
export async function writeFilesAndFolders(...[files, replaced]: Parameters<typeof writeFiles>) {
  for (const { path } of files) {
    await mkdir(dirname(path), { recursive: true }).catch((error) => {
      throw unwritable(path, error);
    });
  }
  await writeFiles(files, replaced);
}

/** The files of the checkpoint `prefix` that exist, with whatever number of shards. */
export async function filesOfBundle(prefix: string): Promise<string[]> {
  const stem = basename(`${prefix}.`);
  const names = await readdir(dirname(`${prefix}.`)).catch((): string[] => []);
  return names
    .filter((name) => name.startsWith(stem))
    .map((name) => name.slice(stem.length))
    .filter((ending) => /^(index|data-\d+-of-\d+)$/.test(ending))
    .map((ending) => `${prefix}.${ending}`);
}

/** Refuses a prefix that any file of a checkpoint has, unless that file is among `replaced`. */
export async function writeBundle(prefix: string, files: BundleFile[], replaced: OldFile[] = []) {
  const taken = (await filesOfBundle(prefix)).find(
    (path) => !replaced.some((old) => old.path === path),
  );
  if (taken) throw exists(taken);
  const named = files.map(({ suffix, pieces }) => ({ path: prefix + suffix, pieces }));
  await writeFilesAndFolders(named, replaced);
}
