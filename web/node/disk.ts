// The files of a local disk, which are only ever opened for reading.
import { open, readdir, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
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

/** `path` is a folder or one file. A file of a dump brings the dump's other files with it. */
export async function diskFolder(path: string): Promise<Folder<DiskPath>> {
  const files = new Map<string, DiskPath>();
  const problems: Problem[] = [];
  try {
    if ((await stat(path)).isDirectory()) {
      await walk(Buffer.from(path), files, problems, Number.POSITIVE_INFINITY);
    } else {
      const name = basename(path);
      await walk(Buffer.from(dirname(path)), files, problems, 0);
      for (const other of files.keys()) {
        const isSameDump = name.startsWith(DUMP_PREFIX) && other.startsWith(DUMP_PREFIX);
        if (other !== name && !isSameDump) files.delete(other);
      }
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
