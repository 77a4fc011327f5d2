// Files that must not replace anything, and that appear only once they are whole.
import { randomUUID } from "node:crypto";
import { closeSync, linkSync, openSync, renameSync, rmSync } from "node:fs";
import { lstat, mkdir, open, readdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { BundleFile, Pieces } from "../engine/checkpoint-files.ts";
import { makeProblem, ProblemError } from "../engine/problem.ts";
import { unwritable } from "./out-file.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const exists = (path: string) =>
  new ProblemError(makeProblem("exists", path, "exists, and is never replaced. Use another name."));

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

async function writeDurably(path: string, pieces: Pieces): Promise<void> {
  const file = await open(path, "wx");
  try {
    await writeFile(file, pieces);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Writes all under hidden names, and then names them in order. A failure leaves none. */
export async function writeNewFiles(files: { path: string; pieces: Pieces }[]): Promise<void> {
  const jobs = files.map((file) => ({
    ...file,
    partial: join(dirname(file.path), `.tensorloupe-${randomUUID()}.part`),
  }));
  const placed: string[] = [];
  function cleanUp() {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    const litter = [
      ...jobs.map((job) => job.partial),
      ...(placed.length < jobs.length ? placed : []),
    ];
    for (const path of litter) {
      try {
        rmSync(path, { force: true });
      } catch {
        // Its folder could not be made or entered, which is reported already.
      }
    }
  }
  function onSignal(signal: NodeJS.Signals) {
    cleanUp();
    // The signal's default effect, unless the program has a handler of its own.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  }
  for (const { path } of jobs) if (await lstat(path).catch(() => null)) throw exists(path);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    for (const { path, partial, pieces } of jobs) {
      await mkdir(dirname(path), { recursive: true })
        .then(() => writeDurably(partial, pieces))
        .catch((error) => Promise.reject(unwritable(path, error)));
    }
    // Synchronous, so that no signal is handled between the files.
    for (const { path, partial } of jobs) {
      try {
        place(partial, path);
      } catch (error) {
        throw isTaken(error) ? exists(path) : unwritable(path, error);
      }
      placed.push(path);
    }
  } finally {
    cleanUp();
  }
}

/** Refuses a prefix that any file of a checkpoint has, with whatever number of shards. */
export async function writeBundle(prefix: string, files: BundleFile[]): Promise<void> {
  const stem = `${basename(`${prefix}.`)}data-`;
  const folder = dirname(`${prefix}.`);
  const shard = (await readdir(folder).catch(() => [])).find(
    (name) => name.startsWith(stem) && /^\d+-of-\d+$/.test(name.slice(stem.length)),
  );
  if (shard) throw exists(join(folder, shard));
  await writeNewFiles(files.map(({ suffix, pieces }) => ({ path: prefix + suffix, pieces })));
}
