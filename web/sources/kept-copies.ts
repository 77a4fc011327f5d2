// Chromium refuses to read a chosen file once it has changed on disk, and has no way to get it
// afresh. So the files of a job that may still be running are copied while they can be.
import { partOf } from "./browser-file.ts";

const RECENT_MS = 24 * 3600 * 1000;
const MOST_BYTES = 128 << 20;
const MOST_FILES = 200;
/** So much is copied at once. The rest waits, so that it does not slow the load. */
const MOST_PROMPT_BYTES = 8 << 20;
const MOST_PROMPT_FILES = 8;
const LONGEST_WAIT_MS = 5000;
const PIECE_BYTES = 8 << 20;

const copies = new WeakMap<Blob, Promise<Blob | null>>();
const used = { bytes: 0, files: 0 };
/** A folder is chosen again to refresh it, and the copies of the old choice go with its files. */
const released = new FinalizationRegistry((bytes: number) => {
  used.files--;
  used.bytes -= bytes;
});
let lastCopy: Promise<unknown> = Promise.resolve();

async function copy(file: Blob): Promise<Blob> {
  const pieces: Blob[] = []; // The browser may keep these on disk.
  for (let at = 0; at < file.size; at += PIECE_BYTES)
    pieces.push(new Blob([await partOf(file, at, PIECE_BYTES).arrayBuffer()]));
  return pieces.length === 1 && pieces[0] ? pieces[0] : new Blob(pieces);
}

function copyInTurn(file: Blob): Promise<Blob | null> {
  const copied = lastCopy.then(() => copy(file)).catch(() => null);
  lastCopy = copied;
  return copied;
}

/**
 * Copies in the background those of `files` that were written lately, while there is room. The
 * latest go first, since they are the likeliest to change. All but a few wait for `loaded`, though
 * not for long.
 */
export function keepCopies(files: File[], loaded: Promise<unknown>): void {
  const recent = files
    .filter((file) => Date.now() - file.lastModified <= RECENT_MS)
    .sort((a, b) => b.lastModified - a.lastModified);
  if (recent.length === 0) return;
  const later = Promise.race([loaded, new Promise((end) => setTimeout(end, LONGEST_WAIT_MS))]);
  const prompt = { bytes: 0, files: 0 };
  for (const file of recent) {
    if (copies.has(file)) continue;
    if (used.files === MOST_FILES || used.bytes + file.size > MOST_BYTES) continue;
    used.files++;
    used.bytes += file.size;
    released.register(file, file.size);
    if (prompt.files < MOST_PROMPT_FILES && prompt.bytes + file.size <= MOST_PROMPT_BYTES) {
      prompt.files++;
      prompt.bytes += file.size;
      copies.set(file, copyInTurn(file));
    } else {
      copies.set(
        file,
        later.then(() => copyInTurn(file)),
      );
    }
  }
}

/** The file as it was when it was chosen, or else the file itself. */
export const keptCopyOf = async (file: Blob): Promise<Blob> => (await copies.get(file)) ?? file;
