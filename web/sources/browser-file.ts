import type { OpenFile } from "../engine/backend.ts";
import { LONGEST_TURN_MS, nextTask } from "./turns.ts";

/** A file itself, or the key by which the page can get it as it is now. */
export type BrowserFile = Blob | string;

const BLOCK_BYTES = 4 << 20;
/** Setting up a stream costs more than it saves on less than this. */
const LEAST_STREAMED_BYTES = 128 << 10;
/** A quick reader would otherwise be handed every 64 kB as it arrives. */
const LEAST_BLOCK_BYTES = 512 << 10;

/** Of streams that have ended. Fresh memory is slow to touch. */
const spareBuffers: ArrayBuffer[] = [];

const STALL_MS = 2000;

const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());

/** Chromium waits for another process to make a slice, which takes longer than reading a small file. */
export const partOf = (blob: Blob, offset: number, size = blob.size) =>
  offset === 0 && size >= blob.size ? blob : blob.slice(offset, offset + size);

async function* sliceByBlock(blob: Blob) {
  for (let at = 0; at < blob.size; at += BLOCK_BYTES) {
    yield await bytesOf(partOf(blob, at, BLOCK_BYTES));
  }
}

/** Waits for `min` bytes, in browsers that can. Null if the stream has stalled. */
async function readInto(buffer: ArrayBuffer, reader: ReadableStreamBYOBReader, min: number) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stall = new Promise<null>((resolve) => {
    timer = setTimeout(resolve, STALL_MS, null);
  });
  return Promise.race([reader.read(new Uint8Array(buffer), { min }), stall]).finally(() =>
    clearTimeout(timer),
  );
}

/**
 * In Chromium this is twice as fast as a plain stream, and three times as fast as slices. But now
 * and then a read of such a stream never ends, most often the one that would say `done`. So this
 * counts the bytes, and reads the rest by slices after a stall.
 */
async function* streamIntoOneBuffer(blob: Blob, reader: ReadableStreamBYOBReader) {
  let buffer = spareBuffers.pop() ?? new ArrayBuffer(BLOCK_BYTES);
  let turnBegan = performance.now();
  let at = 0;
  try {
    while (at < blob.size) {
      const read = await readInto(buffer, reader, Math.min(blob.size - at, LEAST_BLOCK_BYTES));
      if (!read) break;
      buffer = read.value?.buffer ?? buffer;
      // A file that has become shorter ends with fewer bytes than were waited for.
      if (read.value?.length) yield read.value;
      if (read.done) return;
      at += read.value.length;
      // A stream that always has data ready would keep queries and Cancel waiting to its end.
      if (at >= blob.size || performance.now() - turnBegan < LONGEST_TURN_MS) continue;
      await nextTask();
      turnBegan = performance.now();
    }
  } finally {
    reader.cancel().catch(() => {}); // A stream that failed has said why already.
    if (buffer.byteLength > 0) spareBuffers.push(buffer); // A read that is under way has taken it.
  }
  if (at < blob.size) yield* sliceByBlock(blob.slice(at));
}

function blocksOf(blob: Blob): AsyncIterable<Uint8Array> {
  if (blob.size < LEAST_STREAMED_BYTES) return sliceByBlock(blob);
  try {
    return streamIntoOneBuffer(blob, blob.stream().getReader({ mode: "byob" }));
  } catch {
    return sliceByBlock(blob); // This browser's file streams take no buffer of ours.
  }
}

const MOST_LENT_BYTES = 16 << 20;
let spareRange: Uint8Array | undefined;

/** A large range arrives sooner by a stream, into memory that has been used before. */
async function lend(blob: Blob, use: (bytes: Uint8Array) => void): Promise<void> {
  if (blob.size < BLOCK_BYTES || blob.size > MOST_LENT_BYTES) return use(await bytesOf(blob));
  const range = spareRange ?? new Uint8Array(MOST_LENT_BYTES);
  spareRange = undefined;
  let filled = 0;
  for await (const block of blocksOf(blob)) {
    range.set(block, filled);
    filled += block.length;
  }
  use(range.subarray(0, filled));
  spareRange = range;
}

export function openBlob(blob: Blob): OpenFile {
  return {
    size: blob.size,
    read: (offset, size) => bytesOf(partOf(blob, offset, size)),
    fill: (offset, size, room) =>
      lend(partOf(blob, offset, size), (bytes) => room(bytes.length).set(bytes)),
    blocks: (offset) => blocksOf(partOf(blob, offset)),
  };
}
