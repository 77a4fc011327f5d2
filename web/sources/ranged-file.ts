import type { OpenFile } from "../engine/backend.ts";
import type { RangedFile } from "./folder.ts";

// Small at first, so that results show soon; large later, so that round trips matter little.
const FIRST_BLOCK_BYTES = 256 << 10;
const LARGEST_BLOCK_BYTES = 8 << 20;

/** The next block is on its way while one is scanned. */
async function* blocksOf(file: RangedFile, start: number) {
  let offset = start;
  let blockBytes = FIRST_BLOCK_BYTES;
  function askNext() {
    if (offset >= file.size) return null;
    const block = file.read(offset, Math.min(blockBytes, file.size - offset));
    block.catch(() => {}); // It is awaited later, unless reading stops first.
    offset += blockBytes;
    blockBytes = Math.min(blockBytes * 2, LARGEST_BLOCK_BYTES);
    return block;
  }
  for (let next = askNext(); next; ) {
    const block = await next;
    next = askNext();
    yield block;
  }
}

export function openRanged(file: RangedFile): OpenFile {
  return { ...file, blocks: (offset) => blocksOf(file, offset) };
}
