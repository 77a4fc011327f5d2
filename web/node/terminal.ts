import { fstatSync, writeFileSync } from "node:fs";
import { unwritable } from "./new-files.ts";

// Control characters, and the marks that reorder or break a line.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out whatever could make a terminal do more than print. */
export const printable = (text: string): string =>
  text.replaceAll("\t", "    ").replace(UNSAFE, escaped);

/** Whether the reader of a pipe has left, as `head` does when it has seen enough. */
export const isClosedPipe = (error: unknown): boolean =>
  ["EPIPE", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code ?? "");

let hasReader = true;

/** False once a write has found the pipe closed. Work that only makes output may then stop. */
export const isOutputRead = (): boolean => hasReader;

/**
 * Writes to standard output, waiting while a pipe is full. A closed pipe is no failure: the data is
 * dropped, so that the command can go on to its true exit status. Any other failure rejects.
 */
export async function write(data: string | Uint8Array): Promise<void> {
  if (!hasReader) return;
  try {
    // For a file, process.stdout overlooks a write that a full disk has cut short.
    if (fstatSync(process.stdout.fd).isFile()) return writeFileSync(process.stdout.fd, data);
    await new Promise<void>((done, fail) =>
      process.stdout.write(data, (error) => (error ? fail(error) : done())),
    );
  } catch (error) {
    if (!isClosedPipe(error)) throw unwritable("standard output", error);
    hasReader = false;
  }
}

export const writeLines = (lines: string[]): Promise<void> =>
  write(lines.map((line) => `${printable(line).trimEnd()}\n`).join(""));

/** JSON.stringify() refuses a bigint, so it goes through as a string that no file can foresee. */
const WIDE_MARK = crypto.randomUUID();
const MARKED_INTEGER = new RegExp(`"${WIDE_MARK}(-?\\d+)"`, "g");

/** A bigint keeps all its digits, and a number that is not finite becomes a string. */
export function toJson(document: unknown, indent?: number): string {
  function spell(_key: string, value: unknown) {
    if (typeof value === "bigint") return WIDE_MARK + value;
    return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
  }
  return JSON.stringify(document, spell, indent).replace(MARKED_INTEGER, "$1");
}

/** A step in decimal as a number, or as text if a double would round it. */
export function stepOf(digits: string | null): number | string | null {
  return digits === null || !Number.isSafeInteger(Number(digits)) ? digits : Number(digits);
}

export const writeJson = (document: unknown): Promise<void> =>
  writeLines(toJson(document, 2).split("\n"));

export function warn(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Pads cells into columns. `alignments` has an "l" or an "r" for each. */
export function table(rows: string[][], alignments: string, indent = "  "): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = [...alignments].map((_, i) =>
    cells.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), 0),
  );
  const pad = (cell: string, i: number) =>
    alignments[i] === "r" ? cell.padStart(widths[i] ?? 0) : cell.padEnd(widths[i] ?? 0);
  return cells.map((row) => indent + row.map(pad).join("  "));
}
