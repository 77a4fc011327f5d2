// The files of a local disk, which are only ever opened for reading.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Problem } from "#api";
import type { OpenFile } from "../engine/backend.ts";
import type { Folder, Pool } from "../engine/pool.ts";
import { ProblemError, unreadable } from "../engine/problem.ts";

/** Bytes, since a name need not be valid UTF-8. */
export type DiskPath = Buffer;

/** Knows which files belong together. */
export type Chooser = Pick<Pool<DiskPath>, "companionsOf">;

const BLOCK_BYTES = 1 << 20;

/** Of streams that have ended. Fresh memory for each of a thousand files keeps the collector busy. */
const spareBlocks: Uint8Array[] = [];

const REWRITTEN = "it was written again since it was opened";

export async function openDiskFile(path: DiskPath): Promise<OpenFile> {
  const { size, mtimeMs } = await stat(path);
  return {
    size,
    modified: mtimeMs,
    async *blocks(offset) {
      const handle = await open(path, "r");
      const block = spareBlocks.pop() ?? new Uint8Array(BLOCK_BYTES);
      try {
        for (let at = offset; at < size; ) {
          const { bytesRead } = await handle.read(block, 0, Math.min(size, BLOCK_BYTES), at);
          if (bytesRead === 0) return;
          at += bytesRead;
          yield block.subarray(0, bytesRead);
        }
      } finally {
        spareBlocks.push(block);
        await handle.close();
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

/**
 * As text that keeps every byte. A virtual drive may have no real paths, and then the system's limit
 * on links ends a circle.
 */
const realPathOf = (path: DiskPath) =>
  realpath(path, { encoding: "latin1" }).catch(() => path.toString("latin1"));

/**
 * Lists a folder at every depth, following links but not round in circles. Folders are told apart
 * by their real paths, since some network and FUSE file systems give them all one inode number.
 */
async function walk(
  root: DiskPath,
  files: Map<string, DiskPath>,
  problems: Problem[],
  maxDepth: number,
) {
  async function visit(folder: DiskPath, prefix: string, real: string, ancestors: string[]) {
    if (ancestors.includes(real) || ancestors.length > maxDepth) return;
    const entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" });
    if (entries.length === 0 && prefix) files.set(prefix, folder);
    for (const entry of entries) {
      const path = Buffer.concat([folder, Buffer.from("/"), Buffer.from(entry.name)]);
      const relative = `${prefix}${entry.name}`;
      // A broken link is listed like a file, and so is reported only if it matters.
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => null) : entry;
      if (!target || target.isFile()) files.set(relative, path);
      if (!target?.isDirectory()) continue;
      const realChild = entry.isSymbolicLink()
        ? await realPathOf(path)
        : join(real, entry.name.toString("latin1"));
      await visit(path, `${relative}/`, realChild, [...ancestors, real]).catch((error) =>
        problems.push(unreadable(relative, error)),
      );
    }
  }
  await visit(root, "", await realPathOf(root), []);
}

function folderOf(
  name: string,
  files: Map<string, DiskPath>,
  problems: Problem[],
): Folder<DiskPath> {
  return {
    name,
    paths: [...files.keys()],
    problems,
    async find(relative) {
      const locator = files.get(relative) ?? Buffer.alloc(0);
      const { size, mtimeMs } = await stat(locator);
      return { locator, size, modified: mtimeMs };
    },
  };
}

/** Lists one file, or a checkpoint's prefix, with the files that it cannot be read without. */
async function listAround(pool: Chooser, path: string, problems: Problem[]) {
  const neighbours = new Map<string, DiskPath>();
  await walk(Buffer.from(dirname(path)), neighbours, problems, 0);
  const wanted = await pool.companionsOf(basename(path), folderOf(path, neighbours, []));
  const files = new Map([...neighbours].filter(([name]) => wanted.includes(name)));
  for (const folder of wanted.filter((name) => name.endsWith("/"))) {
    const inner = new Map<string, DiskPath>();
    // It need not exist.
    await walk(Buffer.from(join(dirname(path), folder)), inner, [], 0).catch(() => {});
    for (const [name, locator] of inner) files.set(folder + name, locator);
  }
  return files;
}

/** `path` is a folder, one file or a checkpoint's prefix. */
export async function diskFolder(pool: Chooser, path: string): Promise<Folder<DiskPath>> {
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
      files = await listAround(pool, path, problems);
      if (notFound && files.size === 0) throw notFound;
    }
  } catch (error) {
    throw new ProblemError(unreadable(path, error));
  }
  return folderOf(path, files, problems);
}
