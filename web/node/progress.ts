import type { ByteProgress } from "../engine/checkpoint-health.ts";
import { formatBytes } from "../engine/format.ts";
import { printable } from "./terminal.ts";

const INTERVAL_MS = 200;
const CLEAR_LINE = "\r\x1b[K";

/** While `work` runs, keeps one line on standard error up to date, if that is a terminal. */
export async function withProgressLine<T>(
  label: string,
  work: (onProgress: (progress: ByteProgress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});
  let shownAt = Date.now();
  try {
    return await work(({ bytesDone, bytes }) => {
      if (Date.now() - shownAt < INTERVAL_MS) return;
      shownAt = Date.now();
      const line = `${formatBytes(bytesDone)} of ${formatBytes(bytes)}: ${printable(label)}`;
      stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}
