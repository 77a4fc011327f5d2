// What --out may replace. An input is never replaced, and a file of the user's only by --force.
import { type BigIntStats, fstatSync } from "node:fs";
import { lstat, open, realpath, stat, writeFile } from "node:fs/promises";
import { PARQUET_CREATOR } from "../engine/scalar-table.ts";
import { UsageError } from "./command.ts";
import type { Loaded } from "./load.ts";
import { type Content, exists, type OldFile, unwritable, writeFiles } from "./new-files.ts";
import { isClosedPipe } from "./terminal.ts";

export const JSON_START = '{"runs":[';

/** The first keys of the first unit in a JSON export. `{"runs":[` alone could be anybody's. */
const FIRST_UNIT =
  /^(\],"dumps":\[(\],"checkpoints":\[(\],"text_logs":\[)?)?)?\{"name":"([^"\\]|\\.)*","(start_time":[^,]+,"source_writer|tensorflow_version|training|(format":"\w+",")?tensors)":/;

/** Tables were exported without the last column before. */
const TABLE_START = /^run,tag,step,wall_time,value(,superseded)?\n/;

/** Room for a unit's name, which is a path. */
const END_BYTES = 16_384;

const statOrNull = (path: string) => stat(path, { bigint: true }).catch(() => null);

/** Goes by the content, since names such as metrics.csv and config.json are anybody's. */
async function isEarlierExport(path: string, size: number): Promise<boolean> {
  const file = await open(path, "r");
  async function textAt(position: number) {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(END_BYTES), 0, END_BYTES, position);
    return buffer.toString("latin1", 0, bytesRead);
  }
  try {
    const head = await textAt(0);
    if (head.startsWith(JSON_START)) return FIRST_UNIT.test(head.slice(JSON_START.length));
    if (!head.startsWith("PAR1")) return TABLE_START.test(head);
    // The footer's last field, with its length before it and the footer's end and length after it.
    const creator = String.fromCharCode(PARQUET_CREATOR.length) + PARQUET_CREATOR;
    return (await textAt(Math.max(size - 64, 0))).includes(creator);
  } finally {
    await file.close();
  }
}

const inputError = (out: string) =>
  new UsageError(`--out ${out} is a file of the input. Choose another name.`);

/** Null if nothing has that name. */
async function oldFile(path: string): Promise<OldFile | null> {
  const stats = await lstat(path, { bigint: true }).catch(() => null);
  return stats && { path, stats };
}

/**
 * For checkpoints and arrays, which bear no mark of who wrote them. Returns those of `paths` that
 * exist. Throws if there are any and `force` is not given, or if one belongs to the input.
 */
export async function replacedIfForced(paths: string[], input: Loaded, force: boolean) {
  const replaced: OldFile[] = [];
  for (const path of paths) {
    const old = await oldFile(path);
    if (!old) continue;
    if (!force) throw exists(path, "Use another name, or add --force.");
    const target = await statOrNull(path);
    if (target && (await input.roleOf(target)) !== "outside") throw inputError(path);
    replaced.push(old);
  }
  return replaced;
}

async function checkReplacing(out: string, file: BigIntStats, input: Loaded, force: boolean) {
  const role = await input.roleOf(file);
  if (role === "read") throw inputError(out);
  if (await isEarlierExport(out, Number(file.size)).catch(() => false)) return;
  if (role === "listed") throw inputError(out);
  // An empty file, as mktemp makes one, has nothing to lose.
  if (force || file.size === 0n) return;
  throw new UsageError(
    `--out ${out} exists and is not an earlier export. Choose another name, or add --force.`,
  );
}

/** Whether `out` is the file that standard output goes to, as /dev/stdout is. */
export async function isStandardOutput(out: string): Promise<boolean> {
  const [target, own] = [await statOrNull(out), fstatSync(process.stdout.fd, { bigint: true })];
  return target !== null && target.ino !== 0n && target.dev === own.dev && target.ino === own.ino;
}

/** A file appears whole or not at all, also behind a link. A pipe or a terminal is written to. */
export async function writeExport(out: string, pieces: Content, input: Loaded, force: boolean) {
  const target = await statOrNull(out);
  if (target?.isBlockDevice()) throw new UsageError(`--out ${out} is a disk. Name a file.`);
  if (target && !target.isFile()) {
    return writeFile(out, pieces).catch((error) => {
      if (!isClosedPipe(error)) throw unwritable(out, error);
    });
  }
  if (target) await checkReplacing(out, target, input, force);
  const path = target ? await realpath(out) : out;
  const old = target ? { path, stats: target } : force && (await oldFile(path));
  await writeFiles([{ path, pieces }], old ? [old] : []);
}
