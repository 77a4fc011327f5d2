// Files that are a part of another, or its inflated form.
import type { OpenFile } from "../backend.ts";
import { ProblemError } from "../problem.ts";
import { CHUNK_BYTES, type ChunkAt, type Ranges, type StreamEnd } from "./inflations.ts";

const BLOCK_BYTES = 4 << 20;

export function partOf(file: Pick<OpenFile, "read">, start: number, size: number): OpenFile {
  const read = async (offset: number, length: number) =>
    offset < size ? file.read(start + offset, Math.min(length, size - offset)) : new Uint8Array();
  return {
    size,
    read,
    async *blocks(offset) {
      for (let at = offset; at < size; at += BLOCK_BYTES) {
        const block = await read(at, BLOCK_BYTES);
        yield block;
        if (block.length < BLOCK_BYTES) return;
      }
    },
  };
}

/** Each chunk from an offset to the end of the stream. */
export async function* chunksFrom(chunkAt: ChunkAt, offset: number) {
  for (let place = Math.floor(offset / CHUNK_BYTES); ; place++) {
    const chunk = await chunkAt(place);
    yield { ...chunk, bytes: chunk.bytes.subarray(Math.max(offset - place * CHUNK_BYTES, 0)) };
    if (chunk.end) return;
  }
}

export async function endOf(chunkAt: ChunkAt): Promise<StreamEnd> {
  const { end } = await chunkAt(Number.MAX_SAFE_INTEGER);
  if (!end) throw new Error("it has no end");
  return end;
}

/** Returns fewer bytes, and `end`, where the stream ends. */
export async function readInflated(chunkAt: ChunkAt, offset: number, size: number) {
  const bytes = new Uint8Array(size);
  let filled = 0;
  for await (const chunk of chunksFrom(chunkAt, offset)) {
    const piece = chunk.bytes.subarray(0, size - filled);
    bytes.set(piece, filled);
    filled += piece.length;
    if (filled === size) break;
    if (chunk.end) return { bytes: bytes.subarray(0, filled), end: chunk.end };
  }
  return { bytes, end: null };
}

/** Its reads throw a `ProblemError` when they reach damage; its blocks, after all that is sound. */
export function inflatedFile(chunkAt: ChunkAt, size: number): OpenFile {
  return {
    size,
    async read(offset, length) {
      const wanted = Math.max(Math.min(length, size - offset), 0);
      const { bytes, end } = await readInflated(chunkAt, offset, wanted);
      if (end?.problem) throw new ProblemError(end.problem);
      return bytes;
    },
    async *blocks(offset) {
      for await (const { bytes, end } of chunksFrom(chunkAt, offset)) {
        yield bytes;
        if (end?.problem) throw new ProblemError(end.problem);
      }
    },
  };
}

const MOST_DEFLATE_RATIO = 1032;

/**
 * A gzipped file, which does not say how long it is. `size` is only a bound, and ranges are
 * filled up with zeros, since the engine asks for whole blocks around the records that it wants.
 */
export function inflatedRecords(chunkAt: ChunkAt, packedSize: number): Ranges {
  return {
    size: packedSize * MOST_DEFLATE_RATIO,
    read: async (offset, size) =>
      new Uint8Array((await readInflated(chunkAt, offset, size)).bytes.buffer),
  };
}
