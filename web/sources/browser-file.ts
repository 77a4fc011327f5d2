import type { OpenFile } from "../engine/backend.ts";

/** A file itself, or the key by which the page can get it as it is now. */
export type BrowserFile = Blob | string;

const BLOCK_BYTES = 4 << 20;

const LONGEST_TURN_MS = 10;

/** Lets waiting messages in. A timer would too, but costs up to 4 ms. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** In Chromium this is twice as fast as a plain stream, and three times as fast as slices. */
async function* streamIntoOneBuffer(reader: ReadableStreamBYOBReader, size: number) {
  let buffer = new ArrayBuffer(Math.min(size, BLOCK_BYTES));
  let turnBegan = performance.now();
  try {
    // Count the bytes instead of reading on until `done`, which Chromium now and then never says.
    for (let left = size; left > 0; ) {
      const { done, value } = await reader.read(new Uint8Array(buffer));
      if (done) return;
      left -= value.length;
      yield value;
      buffer = value.buffer;
      // A stream that always has data ready would keep queries and Cancel waiting to its end.
      if (performance.now() - turnBegan < LONGEST_TURN_MS) continue;
      await nextTask();
      turnBegan = performance.now();
    }
  } finally {
    reader.cancel().catch(() => {}); // A stream that failed has said why already.
  }
}

async function* sliceByBlock(blob: Blob) {
  for (let at = 0; at < blob.size; at += BLOCK_BYTES) {
    yield new Uint8Array(await blob.slice(at, at + BLOCK_BYTES).arrayBuffer());
  }
}

function blocksOf(blob: Blob): AsyncIterable<Uint8Array> {
  if (blob.size <= BLOCK_BYTES / 16) return sliceByBlock(blob);
  try {
    return streamIntoOneBuffer(blob.stream().getReader({ mode: "byob" }), blob.size);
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
