// The file that --out names.
import { randomUUID } from "node:crypto";
import { open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { makeProblem, messageOf, ProblemError } from "../engine/problem.ts";
import { CSV_HEADER, PARQUET_CREATOR } from "../engine/scalar-table.ts";
import { UsageError } from "./command.ts";

export const JSON_START = '{"runs":[';

const END_BYTES = 256;

const statOrNull = (path: string) => stat(path, { bigint: true }).catch(() => null);

async function isEarlierExport(path: string, size: number): Promise<boolean> {
  const file = await open(path, "r");
  async function textAt(position: number) {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(END_BYTES), 0, END_BYTES, position);
    return buffer.toString("latin1", 0, bytesRead);
  }
  try {
    const head = await textAt(0);
    if (!head.startsWith("PAR1")) return head.startsWith(CSV_HEADER) || head.startsWith(JSON_START);
    return (await textAt(Math.max(size - END_BYTES, 0))).includes(PARQUET_CREATOR);
  } finally {
    await file.close();
  }
}

async function isInside(folder: string, path: string): Promise<boolean> {
  const way = relative(await realpath(folder), await realpath(path));
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/**
 * Throws if `out` is, by any name or link, the input `path` or one of the `files` read from it, or
 * is any other file in that folder but an earlier export.
 */
export async function refuseInputFile(out: string, path: string, files: string[]): Promise<void> {
  const target = await statOrNull(out);
  if (!target?.isFile()) return;
  const isFolder = (await statOrNull(path))?.isDirectory() ?? false;
  const folder = isFolder ? path : dirname(path);
  const inputs = await Promise.all(
    [path, ...files.map((file) => join(folder, file))].map(statOrNull),
  );
  const isInput =
    inputs.some((input) => input?.dev === target.dev && input.ino === target.ino) ||
    (isFolder &&
      (await isInside(path, out)) &&
      !(await isEarlierExport(out, Number(target.size)).catch(() => false)));
  if (isInput) throw new UsageError(`--out ${out} is a file of the input. Choose another name.`);
}

/** Says that `path` cannot be written, unless the error is a problem with what was to go in it. */
export function unwritable(path: string, error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  const cause = messageOf(error).replace(/, \w+ '.*/s, "");
  return new ProblemError(makeProblem("unwritable", path, `cannot be written (${cause}).`));
}

/** A file appears whole or not at all. A pipe or a device is written as it is. */
export async function writeOutFile(out: string, pieces: AsyncIterable<string | Uint8Array>) {
  const existing = await statOrNull(out);
  const target = await realpath(out).catch(() => out);
  const partial = join(dirname(target), `.tensorloupe-${randomUUID()}.part`);
  try {
    if (existing && !existing.isFile()) return await writeFile(out, pieces);
    await writeFile(partial, pieces, { flag: "wx", mode: Number(existing?.mode ?? 0o666) });
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw unwritable(out, error);
  }
}
