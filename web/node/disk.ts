// The files of a local disk, which are only ever opened for reading.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Problem } from "#api";
import type { OpenFile } from "../engine/backend.ts";
import type { FolderTime } from "../engine/kept-listing.ts";
import type { Folder, Pool } from "../engine/pool.ts";
import { ProblemError, unreadable } from "../engine/problem.ts";

/** Bytes, since a name need not be valid UTF-8. */
export type DiskPath = Buffer;

/** Knows which files belong together. */
export type Chooser = Pick<Pool<DiskPath>, "companionsOf">;

const BLOCK_BYTES = 1 << 20;

/** Of streams that have ended. Fresh memory for each of a thousand files keeps the collector busy. */
const spareRooms: Uint8Array[] = [];

const REWRITTEN = "it was written again since it was opened";

export async function openDiskFile(path: DiskPath): Promise<OpenFile> {
  const { size, mtimeMs } = await stat(path);
  return {
    size,
    modified: mtimeMs,
    // Each block is read while the one before is in use.
    async *blocks(offset) {
      const handle = await open(path, "r");
      const room = spareRooms.pop() ?? new Uint8Array(2 * BLOCK_BYTES);
      const readAt = (at: number, half: number) =>
        at < size ? handle.read(room, half, Math.min(size - at, BLOCK_BYTES), at) : undefined;
      let next = readAt(offset, 0);
      try {
        for (let at = offset, half = 0; next; half = BLOCK_BYTES - half) {
          const { bytesRead } = await next;
          if (bytesRead === 0) return;
          at += bytesRead;
          next = readAt(at, BLOCK_BYTES - half);
          next?.catch(() => {}); // It is awaited later, or not wanted.
          yield room.subarray(half, half + bytesRead);
        }
      } finally {
        await handle.close(); // This waits for a read that is under way.
        spareRooms.push(room);
      }
    },
    async read(offset, length, modified) {
      const bytes = new Uint8Array(offset < size ? length : 0);
      const handle = await open(path, "r");
      try {
        const { bytesRead } = await handle.read(bytes, 0, bytes.length, offset);
        if (modified !== undefined && (await handle.stat()).mtimeMs !== modified)
          throw new Error(REWRITTEN);
        return bytes.subarray(0, bytesRead);
      } finally {
        await handle.close();
      }
    },
    // It blocks, because the engine's memory may move during a wait. That spares a copy.
    async fill(offset, length, room, modified) {
      const descriptor = openSync(path, "r");
      try {
        const bytes = room(Math.min(length, size - offset));
        let at = 0;
        for (let more = 1; at < bytes.length && more > 0; at += more)
          more = readSync(descriptor, bytes, at, bytes.length - at, offset + at);
        if (modified !== undefined && fstatSync(descriptor).mtimeMs !== modified)
          throw new Error(REWRITTEN);
        if (at < bytes.length) throw new Error("it became shorter");
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

/** A path as text with a character for each byte, which takes far less memory than a `DiskPath`. */
type RawPath = string;
const bytesOf = (path: RawPath): DiskPath => Buffer.from(path, "latin1");
const rawOf = (path: string): RawPath => Buffer.from(path).toString("latin1");
const textOf = (name: RawPath) => (/[\x80-\xff]/.test(name) ? bytesOf(name).toString() : name);

/** A virtual drive may have no real paths, and then the system's limit on links ends a circle. */
const realPathOf = (path: RawPath) =>
  realpath(bytesOf(path), { encoding: "latin1" }).catch(() => path);

/** `files` is by relative path. */
type Walked = { files: Map<string, RawPath>; problems: Problem[]; folderTimes: FolderTime[] };

/**
 * Lists a folder at every depth, following links but not round in circles. Folders are told apart
 * by their real paths, since some network and FUSE file systems give them all one inode number.
 */
async function walk(root: string, maxDepth: number): Promise<Walked> {
  const walked: Walked = { files: new Map(), problems: [], folderTimes: [] };
  const { files, problems, folderTimes } = walked;
  async function visit(folder: RawPath, prefix: string, real: RawPath, ancestors: RawPath[]) {
    if (ancestors.includes(real) || ancestors.length > maxDepth) return;
    // Unlike the other time, this one cannot be set back, as rsync and tar do.
    folderTimes.push(async () => (await stat(bytesOf(folder))).ctimeMs);
    const entries = await readdir(bytesOf(folder), { withFileTypes: true, encoding: "buffer" });
    if (entries.length === 0 && prefix) files.set(prefix, folder);
    for (const entry of entries) {
      const name = entry.name.toString("latin1");
      const path = `${folder}/${name}`;
      const relative = prefix + textOf(name);
      // A broken link is listed like a file, and so is reported only if it matters.
      const target = entry.isSymbolicLink() ? await stat(bytesOf(path)).catch(() => null) : entry;
      if (!target || target.isFile()) files.set(relative, path);
      if (!target?.isDirectory()) continue;
      const realChild = entry.isSymbolicLink() ? await realPathOf(path) : join(real, name);
      await visit(path, `${relative}/`, realChild, [...ancestors, real]).catch((error) =>
        problems.push(unreadable(relative, error)),
      );
    }
  }
  await visit(rawOf(root), "", await realPathOf(rawOf(root)), []);
  return walked;
}

export type DiskFolder = Folder<DiskPath> & Pick<Walked, "folderTimes">;

function folderOf(name: string, { files, problems, folderTimes }: Walked): DiskFolder {
  return {
    name,
    paths: [...files.keys()],
    problems,
    folderTimes,
    async find(relative) {
      const locator = bytesOf(files.get(relative) ?? "");
      const { size, mtimeMs } = await stat(locator);
      return { locator, size, modified: mtimeMs };
    },
  };
}

/** Lists one file, or a checkpoint's prefix, with the files that it cannot be read without. */
async function listAround(pool: Chooser, path: string): Promise<Walked> {
  const around = await walk(dirname(path), 0);
  const wanted = await pool.companionsOf(basename(path), folderOf(path, around));
  const files = new Map([...around.files].filter(([name]) => wanted.includes(name)));
  for (const folder of wanted.filter((name) => name.endsWith("/"))) {
    // It need not exist.
    const inner = await walk(join(dirname(path), folder), 0).catch(() => undefined);
    for (const [name, locator] of inner?.files ?? []) files.set(folder + name, locator);
    around.folderTimes.push(...(inner?.folderTimes ?? []));
  }
  return { ...around, files };
}

/** `path` is a folder, one file or a checkpoint's prefix. */
export async function diskFolder(pool: Chooser, path: string): Promise<DiskFolder> {
  try {
    let notFound: unknown;
    const found = await stat(path).catch((error) => {
      notFound = error;
    });
    if (found?.isDirectory()) return folderOf(path, await walk(path, Number.POSITIVE_INFINITY));
    const around = await listAround(pool, path);
    if (notFound && around.files.size === 0) throw notFound;
    return folderOf(path, around);
  } catch (error) {
    throw new ProblemError(unreadable(path, error));
  }
}
