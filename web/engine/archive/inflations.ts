// Reads compressed streams at any offset, in bounded memory. A stream is inflated in chunks. A copy
// of the inflater is kept every few chunks, so that a later read need not begin at the start.
import type { PackedStream, Problem } from "#api";
import type { Inflater, MainModule } from "#core";
import type { OpenFile } from "../backend.ts";
import { Lru } from "./lru.ts";

export const CHUNK_BYTES = 1 << 20;
const READ_BYTES = 1 << 20;
const PIECE_BYTES = 128 << 10;
const CACHED_BYTES = 32 << 20;
const LEAST_CHUNK_COST = 4096;
const FIRST_SPACING_CHUNKS = 4;
/** Of about 40 kB each. A stream that has too many keeps every other one. */
const MOST_POINTS_OF_STREAM = 1024;
const MOST_POINTS = 2048;
const MOST_PAUSED = 16;

/** `problem`, which lacks a path, is null if the stream is whole and sound. */
export type StreamEnd = { size: number; problem: Problem | null };

/** `consumed` counts compressed bytes. The last chunk has `end`, and so do the empty ones after it. */
export type Chunk = { bytes: Uint8Array; consumed: number; end: StreamEnd | null };

export type ChunkAt = (number: number) => Promise<Chunk>;
export type Ranges = Pick<OpenFile, "size" | "read">;

type Cursor = { inflater: Inflater; input: Uint8Array };

/** What is known of one stream. Places count chunks. */
class StreamIndex {
  readonly points = new Map<number, Inflater>();
  spacing = FIRST_SPACING_CHUNKS;
  reached = 0;
  beyondEnd: Chunk | undefined;
  turn: Promise<unknown> = Promise.resolve();

  note(place: number, inflater: Inflater): void {
    this.reached = Math.max(this.reached, place);
    if (place % this.spacing !== 0 || this.points.has(place)) return;
    this.points.set(place, inflater.fork());
    if (this.points.size <= MOST_POINTS_OF_STREAM) return;
    this.spacing *= 2;
    this.dropPoints((kept) => kept % this.spacing !== 0);
  }

  dropPoints(isDropped: (place: number) => boolean = () => true): void {
    for (const [place, point] of this.points) {
      if (isDropped(place) && this.points.delete(place)) point.delete();
    }
  }
}

async function nextChunk(cursor: Cursor, packed: Ranges, place: number, room: number) {
  const { inflater } = cursor;
  const bytes = new Uint8Array(room);
  let filled = 0;
  while (filled < room && !inflater.isDone()) {
    const at = inflater.consumed();
    if (cursor.input.length === 0 && at < packed.size) {
      cursor.input = await packed.read(at, Math.min(READ_BYTES, packed.size - at));
    }
    const inflated = inflater.inflate(cursor.input.subarray(0, PIECE_BYTES), room - filled);
    bytes.set(inflated, filled);
    filled += inflated.length;
    cursor.input = cursor.input.subarray(inflater.consumed() - at);
  }
  const size = place * CHUNK_BYTES + filled;
  return {
    bytes: filled < room ? bytes.slice(0, filled) : bytes,
    consumed: inflater.consumed(),
    end: inflater.isDone() ? { size, problem: JSON.parse(inflater.problem()) } : null,
  } satisfies Chunk;
}

/** All the streams of one engine. What it forgets costs time, and changes no answer. */
export class Inflations {
  readonly #core: MainModule;
  readonly #chunks = new Lru<Chunk>(CACHED_BYTES);
  readonly #paused = new Lru<Cursor>(MOST_PAUSED, ({ inflater }) => inflater.delete());
  readonly #indexes = new Lru<StreamIndex>(MOST_POINTS, (index) => index.dropPoints());

  constructor(core: MainModule) {
    this.#core = core;
  }

  /** `key` must stand for the bytes of `packed`. */
  open(key: string, stream: PackedStream, packed: Ranges): ChunkAt {
    return async (wanted) => {
      const cached = this.#chunks.get(`${wanted} ${key}`);
      if (cached) return cached;
      const index = this.#indexes.get(key) ?? new StreamIndex();
      const keep = () => this.#indexes.set(key, index, index.points.size + 1);
      keep();
      const chunk = index.turn.then(() => this.#inflate(key, stream, packed, index, wanted));
      index.turn = chunk.then(keep, keep);
      return chunk;
    };
  }

  async #inflate(
    key: string,
    stream: PackedStream,
    packed: Ranges,
    index: StreamIndex,
    wanted: number,
  ): Promise<Chunk> {
    const known = wanted > index.reached ? index.beyondEnd : undefined;
    const ready = known ?? this.#chunks.get(`${wanted} ${key}`);
    if (ready) return ready;
    const { cursor, start } = this.#cursorBefore(key, stream, index, wanted);
    // One byte more than is promised, so that the inflater comes to the end and verifies.
    const room = Math.min(CHUNK_BYTES, (stream.size ?? CHUNK_BYTES) + 1);
    for (let place = start; ; place++) {
      const chunk = await nextChunk(cursor, packed, place, room).catch((error) => {
        cursor.inflater.delete();
        throw error;
      });
      this.#chunks.set(`${place} ${key}`, chunk, Math.max(chunk.bytes.length, LEAST_CHUNK_COST));
      if (chunk.end) {
        cursor.inflater.delete();
        index.beyondEnd = { ...chunk, bytes: new Uint8Array() };
        index.reached = place;
        return place === wanted ? chunk : index.beyondEnd;
      }
      index.note(place + 1, cursor.inflater);
      if (place < wanted) continue;
      this.#paused.set(`${place + 1} ${key}`, cursor);
      return chunk;
    }
  }

  #cursorBefore(key: string, stream: PackedStream, index: StreamIndex, wanted: number) {
    const input = new Uint8Array();
    for (let start = Math.min(wanted, index.reached); start > 0; start--) {
      const paused = this.#paused.take(`${start} ${key}`);
      if (paused) return { cursor: paused, start };
      const point = index.points.get(start);
      if (point) return { cursor: { inflater: point.fork(), input }, start };
    }
    const inflater = new this.#core.Inflater(JSON.stringify(stream));
    return { cursor: { inflater, input }, start: 0 };
  }
}
