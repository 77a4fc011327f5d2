// The files of a local disk, which are only ever opened for reading.
import { open, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Problem } from "#api";
import type { OpenFile } from "../engine/backend.ts";
import type { Folder } from "../engine/pool.ts";
import { ProblemError, unreadable } from "../engine/problem.ts";

/** Bytes, since a name need not be valid UTF-8. */
export type DiskPath = Buffer;

const BLOCK_BYTES = 1 << 20;
const DUMP_PREFIX = "tfdbg_events.";

export async function openDiskFile(path: DiskPath): Promise<OpenFile> {
  const { size } = await stat(path);

  async function* readInto(buffer: Uint8Array<ArrayBuffer>, offset: number) {
    const handle = await open(path, "r");
    try {
      for (let at = offset; at < size; ) {
        const { bytesRead } = await handle.read(buffer, 0, buffer.length, at);
        if (bytesRead === 0) return;
        at += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await handle.close();
    }
  }

  return {
    size,
    blocks: (offset) => readInto(new Uint8Array(Math.min(size, BLOCK_BYTES)), offset),
    async read(offset, length) {
      for await (const bytes of readInto(new Uint8Array(length), offset)) return bytes;
      return new Uint8Array();
    },
  };
}

/** Lists a folder at every depth, following links but not round in circles. */
async function walk(
  root: DiskPath,
  files: Map<string, DiskPath>,
  problems: Problem[],
  maxDepth: number,
) {
  async function visit(folder: DiskPath, prefix: string, ancestors: string[]): Promise<void> {
    const { dev, ino } = await stat(folder, { bigint: true });
    const identity = `${dev}:${ino}`;
    if (ancestors.includes(identity) || ancestors.length > maxDepth) return;
    const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" });
    if (entries.length === 0 && prefix) files.set(prefix, folder);
    for (const entry of entries) {
      const path = Buffer.concat([folder, Buffer.from("/"), Buffer.from(entry.name)]);
      const relative = `${prefix}${entry.name}`;
      // A broken link is listed like a file, and so is reported only if it matters.
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => null) : entry;
      if (!target || target.isFile()) files.set(relative, path);
      if (!target?.isDirectory()) continue;
      await visit(path, `${relative}/`, [...ancestors, identity]).catch((error) =>
        problems.push(unreadable(relative, error)),
      );
    }
  }
  await visit(root, "", []);
}

const CHECKPOINT_FILE = /\.(index|data-\d{5,}-of-\d{5,})$/;
const SAVED_MODEL = /^saved_model\.pb(txt)?$/;

/** "a (1).index", "a(1).index" and "a.index (1)" are downloads of "a.index". */
export const withoutDownloadMark = (name: string): string =>
  name.replace(/(?<=[^/]) ?\([1-9]\d{0,2}\)(?=$|\.[^(/]*$)/, "");

/** Whether the file `name`, or the checkpoint of that prefix, needs its neighbour `other`. */
function belongsWith(name: string, other: string, isPrefix: boolean): boolean {
  if (name.startsWith(DUMP_PREFIX)) return other.startsWith(DUMP_PREFIX);
  if (name === "checkpoint" && !isPrefix) return CHECKPOINT_FILE.test(other);
  if (!isPrefix && !CHECKPOINT_FILE.test(name)) return false;
  const prefix = isPrefix ? name : name.replace(CHECKPOINT_FILE, "");
  const isOwn = CHECKPOINT_FILE.test(other) && other.replace(CHECKPOINT_FILE, "") === prefix;
  return isOwn || other === "checkpoint";
}

/** Of several downloads of a checkpoint, or of one of its files, only the named one is wanted. */
function keepNamedDownload(name: string, files: Map<string, DiskPath>): void {
  if (withoutDownloadMark(name) === "checkpoint" && files.has(name)) return;
  const numberOf = (path: string) =>
    path === withoutDownloadMark(path) ? "" : path.slice(path.lastIndexOf("(")).split(")")[0];
  const own = [...files.keys()].filter((other) => numberOf(other) === numberOf(name));
  const present = new Set(own.map(withoutDownloadMark));
  for (const other of files.keys()) {
    if (!own.includes(other) && present.has(withoutDownloadMark(other))) files.delete(other);
  }
}

/** Lists one file, or a checkpoint's prefix, with the files that it cannot be read without. */
async function listAround(path: string, problems: Problem[], notFound: unknown) {
  const name = withoutDownloadMark(basename(path));
  const files = new Map<string, DiskPath>();
  await walk(Buffer.from(dirname(path)), files, problems, 0);
  for (const other of files.keys()) {
    const isWanted = belongsWith(name, withoutDownloadMark(other), Boolean(notFound));
    if (other !== basename(path) && !isWanted) files.delete(other);
  }
  keepNamedDownload(basename(path), files);
  const isOfCheckpoint = (other: string) => CHECKPOINT_FILE.test(withoutDownloadMark(other));
  if (notFound && ![...files.keys()].some(isOfCheckpoint)) throw notFound;
  if (SAVED_MODEL.test(name)) {
    const variables = new Map<string, DiskPath>();
    // A model may have no variables.
    await walk(Buffer.from(join(dirname(path), "variables")), variables, [], 0).catch(() => {});
    for (const [other, locator] of variables) files.set(`variables/${other}`, locator);
  }
  return files;
}

/** `path` is a folder, one file or a checkpoint's prefix. */
export async function diskFolder(path: string): Promise<Folder<DiskPath>> {
  let files = new Map<string, DiskPath>();
  const problems: Problem[] = [];
  try {
    let notFound: unknown;
    const found = await stat(path).catch((error) => {
      notFound = error;
    });
    if (found?.isDirectory()) {
      await walk(Buffer.from(path), files, problems, Number.POSITIVE_INFINITY);
    } else {
      files = await listAround(path, problems, notFound);
    }
  } catch (error) {
    throw new ProblemError(unreadable(path, error));
  }
  return {
    name: path,
    paths: [...files.keys()],
    problems,
    async find(relative) {
      const locator = files.get(relative) ?? Buffer.alloc(0);
      const { size, mtimeMs } = await stat(locator);
      return { locator, size, modified: mtimeMs };
    },
  };
}
