import type { PackedStream } from "#api";
import type { Ranges } from "./archive/inflations.ts";
import { isMember, type Source } from "./archive/source.ts";
import type { Unpacker } from "./archive/unpacker.ts";
import { chunksFrom, inflatedRecords } from "./archive/views.ts";
import type { OpenFile, ReadExtent } from "./backend.ts";
import { ProblemError } from "./problem.ts";

/** `fileBytes` is how much of the file as it is stored the block stands for. */
export type Block = { bytes: Uint8Array; fileBytes: number };

/** Enough to tell compressed records from plain ones. */
const TELLING_BYTES = 12;
const MOST_FETCHED_BYTES = 128 << 10;
const SAMPLE_BYTES = 256;
const MOST_SAMPLES = 8;
/** Records end in their checksums, so these vouch for more than themselves. */
const LAST_BYTES = 32;

/**
 * Remembers a few stretches of a file as it is read: the first, the last and some between. That
 * tells a file that grew from another that took its name, without reading it all again. Records
 * end in their checksums, so a stretch vouches for more than its own bytes.
 */
class Fingerprint {
  #samples: { offset: number; bytes: Uint8Array }[] = [];

  note(offset: number, block: Uint8Array): void {
    if (block.length === 0) return;
    if (this.#samples.length === 0)
      this.#samples.push({ offset, bytes: block.slice(0, SAMPLE_BYTES) });
    if (this.#samples.length === MOST_SAMPLES)
      this.#samples = this.#samples.filter((_, i) => i % 2 === 0);
    const bytes = block.slice(-SAMPLE_BYTES);
    this.#samples.push({ offset: offset + block.length - bytes.length, bytes });
  }

  async matches(file: OpenFile): Promise<boolean> {
    for (const { offset, bytes } of this.#samples) {
      const now = await file.read(offset, bytes.length);
      if (!bytes.every((byte, i) => now[i] === byte)) return false;
    }
    return true;
  }
}

/** One file of a unit, which may turn out to be compressed when it is first scanned. */
export class HostedFile<Locator> {
  readonly path: string;
  source: Source<Locator>;
  /** In bytes as they are stored. Null until the file has been opened. */
  extent: ReadExtent | null = null;
  readonly #unpacker: Unpacker<Locator>;
  readonly #hasOwnChecksums: boolean;
  readonly #key: string;
  readonly #fingerprint = new Fingerprint();
  #stream: PackedStream | null = null;
  #fetched: Promise<OpenFile | undefined> | undefined;
  #isScanned = false;
  #isReadByRange = false;
  #modified: number | undefined;

  /** `id` is unique within the engine. `hasOwnChecksums` is of what is read by range. */
  constructor(
    id: number,
    path: string,
    source: Source<Locator>,
    unpacker: Unpacker<Locator>,
    hasOwnChecksums: boolean,
  ) {
    this.#hasOwnChecksums = hasOwnChecksums;
    this.path = path;
    this.source = source;
    this.#unpacker = unpacker;
    this.#key = `file ${id}`;
  }

  async open(): Promise<Ranges & Pick<OpenFile, "fill">> {
    const file = await this.#unpacker.open(this.source);
    if (this.#stream)
      return inflatedRecords(this.#unpacker.inflate(this.#key, this.#stream, file), file.size);
    // Without checksums, nothing else would show that two ranges came from two different saves.
    if (this.#isReadByRange && !this.#hasOwnChecksums && file.modified !== undefined) {
      const { fill } = file;
      return {
        size: file.size,
        read: (offset, size) => file.read(offset, size, this.#modified),
        ...(fill && { fill: (offset, size, room) => fill(offset, size, room, this.#modified) }),
      };
    }
    return file;
  }

  /** Begins to read a small file that is new, for the next `newBlocks()`. Such a read is all waiting. */
  fetchAhead(): void {
    if (this.extent || isMember(this.source)) return;
    const fetch = async (): Promise<OpenFile | undefined> => {
      const file = await this.#unpacker.open(this.source);
      if (file.size > MOST_FETCHED_BYTES) return undefined;
      const bytes = await file.read(0, file.size);
      return {
        ...file,
        async *blocks(offset) {
          yield bytes.subarray(offset);
        },
      };
    };
    this.#fetched ??= fetch().catch(() => undefined); // Reading it in its turn says why.
  }

  /** Whether the bytes that were read begin another source too, so that reading can go on. */
  async isContinuedBy(source: Source<Locator>): Promise<boolean> {
    // Of a file that is read by range, the engine may hold blocks that the fingerprint lacks.
    if (this.#isReadByRange || this.#stream) return false;
    if (isMember(source) || isMember(this.source)) return false;
    return this.#fingerprint.matches(await this.#unpacker.open(source));
  }

  /**
   * Yields the bytes that the engine has yet to see. `begin` tells it the size, and returns the
   * offset from which it wants them. That is called anew if the file proves to be compressed.
   */
  async *newBlocks(begin: (size: number) => Promise<number>): AsyncGenerator<Block> {
    if (!this.#stream) {
      const file = (await this.#fetched) ?? (await this.#unpacker.open(this.source));
      this.#fetched = undefined;
      if (!this.#isReadByRange) this.#modified = file.modified;
      const offset = await begin(file.size);
      if (offset > file.size) throw new Error("it became shorter");
      if (offset < file.size) yield* this.#plainBlocks(file, offset);
      else if (!this.#isScanned) this.#noteExtent(file.size);
      this.#isReadByRange = !this.#isScanned && file.size > 0;
      // Records have checksums of their own, and a file that is read by range may have none.
      if (this.#isReadByRange) await this.#unpacker.verify(this.source, this.#hasOwnChecksums);
    }
    if (this.#stream) yield* this.#inflatedBlocks(this.#stream, begin);
  }

  #noteExtent(size: number, lastBytes: Uint8Array = new Uint8Array()): void {
    this.extent = { path: this.path, size, lastBytes };
  }

  async *#plainBlocks(file: OpenFile, start: number): AsyncGenerator<Block> {
    this.#isScanned = true;
    let offset = start;
    for await (const block of file.blocks(offset)) {
      if (offset === 0) {
        const isTelling = block.length >= Math.min(TELLING_BYTES, file.size);
        this.#stream = this.#unpacker.streamOf(isTelling ? block : await file.read(0, 1024));
        if (this.#stream) return;
      }
      // Some browsers stream past the size that the file had when it was opened.
      const bytes = block.subarray(0, Math.max(file.size - offset, 0));
      yield { bytes, fileBytes: bytes.length };
      this.#fingerprint.note(offset, bytes);
      offset += bytes.length;
      if (bytes.length > 0) this.#noteExtent(offset, bytes.slice(-LAST_BYTES));
    }
    if (offset < file.size) throw new Error("it became shorter");
  }

  async *#inflatedBlocks(stream: PackedStream, begin: (size: number) => Promise<number>) {
    const file = await this.#unpacker.open(this.source);
    const chunkAt = this.#unpacker.inflate(this.#key, stream, file);
    const offset = await begin(inflatedRecords(chunkAt, file.size).size);
    let counted = 0;
    for await (const { bytes, consumed, end } of chunksFrom(chunkAt, offset)) {
      yield { bytes, fileBytes: consumed - counted };
      counted = consumed;
      this.#noteExtent(end ? file.size : consumed);
      if (end?.problem) throw new ProblemError(end.problem);
    }
  }
}
