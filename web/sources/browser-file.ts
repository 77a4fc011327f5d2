import type { OpenFile } from "../engine/backend.ts";

/** A file itself, or the key by which the page can get it as it is now. */
export type BrowserFile = Blob | string;

const BLOCK_BYTES = 4 << 20;

const LONGEST_TURN_MS = 10;
const STALL_MS = 2000;

/** Lets waiting messages in. A timer would too, but costs up to 4 ms. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

async function* sliceByBlock(blob: Blob) {
  for (let at = 0; at < blob.size; at += BLOCK_BYTES) {
    yield new Uint8Array(await blob.slice(at, at + BLOCK_BYTES).arrayBuffer());
  }
}

/** Null if the stream has stalled. */
async function readInto(buffer: ArrayBuffer, reader: ReadableStreamBYOBReader) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stall = new Promise<null>((resolve) => {
    timer = setTimeout(resolve, STALL_MS, null);
  });
  return Promise.race([reader.read(new Uint8Array(buffer)), stall]).finally(() =>
    clearTimeout(timer),
  );
}

/**
 * In Chromium this is twice as fast as a plain stream, and three times as fast as slices. But now
 * and then a read of such a stream never ends, most often the one that would say `done`. So this
 * counts the bytes, and reads the rest by slices after a stall.
 */
async function* streamIntoOneBuffer(blob: Blob, reader: ReadableStreamBYOBReader) {
  let buffer = new ArrayBuffer(BLOCK_BYTES);
  let turnBegan = performance.now();
  let at = 0;
  try {
    while (at < blob.size) {
      const read = await readInto(buffer, reader);
      if (!read) break;
      if (read.done) return;
      at += read.value.length;
      yield read.value;
      buffer = read.value.buffer;
      // A stream that always has data ready would keep queries and Cancel waiting to its end.
      if (performance.now() - turnBegan < LONGEST_TURN_MS) continue;
      await nextTask();
      turnBegan = performance.now();
    }
  } finally {
    reader.cancel().catch(() => {}); // A stream that failed has said why already.
  }
  yield* sliceByBlock(blob.slice(at));
}

function blocksOf(blob: Blob): AsyncIterable<Uint8Array> {
  if (blob.size <= BLOCK_BYTES) return sliceByBlock(blob);
  try {
    return streamIntoOneBuffer(blob, blob.stream().getReader({ mode: "byob" }));
  } catch {
    return sliceByBlock(blob); // This browser's file streams take no buffer of ours.
  }
}

export function openBlob(blob: Blob): OpenFile {
  return {
    size: blob.size,
    read: async (offset, size) =>
      new Uint8Array(await blob.slice(offset, offset + size).arrayBuffer()),
    blocks: (offset) => blocksOf(offset === 0 ? blob : blob.slice(offset)),
  };
}
