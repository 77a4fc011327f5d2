// Chromium refuses to read a chosen file once it has changed on disk, and has no way to get it
// afresh. So the files of a job that may still be running are copied while they can be.

const RECENT_MS = 24 * 3600 * 1000;
const MOST_BYTES = 128 << 20;
const MOST_FILES = 200;
/** A larger file waits, so that its copy does not slow the first chart. */
const MOST_PROMPT_BYTES = 8 << 20;
const WAIT_MS = 3000;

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
  for (let at = 0; at < file.size; at += MOST_PROMPT_BYTES)
    pieces.push(new Blob([await file.slice(at, at + MOST_PROMPT_BYTES).arrayBuffer()]));
  return new Blob(pieces);
}

function copyInTurn(file: Blob): Promise<Blob | null> {
  const copied = lastCopy.then(() => copy(file)).catch(() => null);
  lastCopy = copied;
  return copied;
}

/** Copies a file in the background, if it was written lately and there is room. */
export function keepCopy(file: File): void {
  if (copies.has(file) || Date.now() - file.lastModified > RECENT_MS) return;
  if (used.files === MOST_FILES || used.bytes + file.size > MOST_BYTES) return;
  used.files++;
  used.bytes += file.size;
  released.register(file, file.size);
  const waitMs = file.size > MOST_PROMPT_BYTES ? WAIT_MS : 0;
  const due = waitMs ? new Promise((resolve) => setTimeout(resolve, waitMs)) : Promise.resolve();
  copies.set(
    file,
    due.then(() => copyInTurn(file)),
  );
}

/** The file as it was when it was chosen, or else the file itself. */
export const keptCopyOf = async (file: Blob): Promise<Blob> => (await copies.get(file)) ?? file;
