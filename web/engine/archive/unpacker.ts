import type { ArchiveEntry, ArchiveListing, PackedStream, Packing, Problem } from "#api";
import type { MainModule } from "#core";
import type { OpenFile } from "../backend.ts";
import { makeProblem, ProblemError } from "../problem.ts";
import { CHUNK_BYTES, type ChunkAt, Inflations, type StreamEnd } from "./inflations.ts";
import { Lru } from "./lru.ts";
import {
  type ArchiveFile,
  type Ending,
  isMember,
  type Listed,
  type ListingStep,
  type Source,
} from "./source.ts";
import { endOf, inflatedFile, partOf, readInflated } from "./views.ts";

const HEAD_BYTES = 1024;
const ZIP_HEADER_BYTES = 30;
const LISTING_TURN_MS = 100;
const MOST_LISTINGS = 16;
const MOST_DATA_STARTS = 10_000;
/** Opening a larger checkpoint that has checksums reads only what lists its tensors. */
const MOST_VERIFIED_BYTES = 64 << 20;

const GZIP: PackedStream = { compression: "gzip", size: null, crc: null };
const OTHER_PACKING =
  "is compressed in a way that is not read. Unpack it, or pack it as .zip, .tar or .tar.gz.";
const BAD_LOCAL_HEADER = "its header in the zip is damaged. Copy the archive again if you can.";

/** Yields how many bytes of the archive it has come through. */
type Listing = AsyncGenerator<number, Listed | undefined>;

/** Opens files in archives, and compressed files, for one engine. */
export class Unpacker<Locator> {
  readonly #core: MainModule;
  readonly #openFile: (file: Locator) => Promise<OpenFile>;
  readonly #inflations: Inflations;
  readonly #listings = new Lru<Listing>(MOST_LISTINGS, (left) => void left.return(undefined));
  readonly #dataStarts = new Lru<number>(MOST_DATA_STARTS);

  constructor(core: MainModule, openFile: (file: Locator) => Promise<OpenFile>) {
    this.#core = core;
    this.#openFile = openFile;
    this.#inflations = new Inflations(core);
  }

  async open(source: Source<Locator>): Promise<OpenFile> {
    if (!isMember(source)) return this.#openFile(source);
    const { archive, entry } = source;
    const file = await this.#openArchive(archive);
    const size = entry.stream.size ?? 0;
    if (archive.packing === "tar") return partOf(file, entry.offset, size);
    if (archive.packing === "gzip") {
      const chunkAt = this.#inflations.open(archive.key, GZIP, file);
      return partOf(inflatedFile(chunkAt, entry.offset + size), entry.offset, size);
    }
    const { packed, chunkAt } = await this.#zipEntry(archive, file, entry);
    return entry.stream.compression === "stored" ? packed : inflatedFile(chunkAt, size);
  }

  /**
   * Throws a `ProblemError` if the source is an entry of a zip that fails its checksum. A large one
   * is passed over if its tensors have checksums of their own.
   */
  async verify(source: Source<Locator>, hasOwnChecksums: boolean): Promise<void> {
    if (!isMember(source)) return;
    const { archive, entry } = source;
    const isTooLarge = hasOwnChecksums && (entry.stream.size ?? 0) > MOST_VERIFIED_BYTES;
    if (entry.stream.crc === null || isTooLarge) return;
    const { chunkAt } = await this.#zipEntry(archive, await this.#openArchive(archive), entry);
    const { problem } = await endOf(chunkAt);
    if (problem) throw new ProblemError(problem);
  }

  /** How to inflate a file that begins with these bytes, or null if it is not compressed. */
  streamOf(head: Uint8Array): PackedStream | null {
    const compression = this.#packingOf(head);
    return compression === "gzip" || compression === "zlib" ? { ...GZIP, compression } : null;
  }

  /** The start of what a file's start inflates to, or that itself if it is not compressed. */
  inflateHead(head: Uint8Array<ArrayBuffer>, size: number): Uint8Array<ArrayBuffer> {
    const stream = this.streamOf(head);
    if (!stream) return head;
    const inflater = new this.#core.Inflater(JSON.stringify(stream));
    const inflated = inflater.inflate(head, size).slice();
    inflater.delete();
    return inflated;
  }

  /** `key` must stand for the bytes of `file`. */
  inflate(key: string, stream: PackedStream, file: OpenFile): ChunkAt {
    return this.#inflations.open(key, stream, file);
  }

  /** As `Backend.list`. */
  async list(archive: ArchiveFile<Locator>, ending: Ending): Promise<ListingStep> {
    const listing = this.#listings.take(archive.key) ?? this.#list(archive, ending);
    for (const began = Date.now(); ; ) {
      const step = await listing.next();
      if (step.done) return step.value ?? { bytesRead: 0 };
      if (Date.now() - began < LISTING_TURN_MS) continue;
      this.#listings.set(archive.key, listing);
      return { bytesRead: step.value };
    }
  }

  async *#list(archive: ArchiveFile<Locator>, ending: Ending): Listing {
    const file = await this.#openArchive(archive);
    const head = await file.read(0, HEAD_BYTES);
    const found = this.#packingOf(head);
    const packing = found === "none" || found === "zlib" ? (ending ?? "none") : found;
    const nothing = (...problems: Problem[]): Listed => ({ packing, entries: [], problems });
    if (packing === "none") return nothing();
    const stubFile: Problem | null =
      found === "none" ? JSON.parse(this.#core.stubFileOf(head)) : null;
    if (stubFile) return nothing(stubFile);
    if (packing === "other") return nothing(makeProblem("unsupported", "", OTHER_PACKING));
    if (packing === "gzip") {
      const chunkAt = this.#inflations.open(archive.key, GZIP, file);
      const isTar = ending !== null || this.#packingOf((await chunkAt(0)).bytes) === "tar";
      return isTar ? { packing, ...(yield* this.#listGzippedTar(chunkAt)) } : nothing();
    }
    const listing = yield* this.#listPlain(file, packing === "zip");
    for (const entry of listing.entries) {
      if (entry.stream.size !== null || packing !== "zip" || entry.path.endsWith("/")) continue;
      // The entry in which a zip is cut short is as long as what can be inflated of it.
      const { chunkAt } = await this.#zipEntry(archive, file, entry);
      entry.stream = { ...entry.stream, size: (await endOf(chunkAt)).size };
    }
    return { packing, ...listing };
  }

  async *#listPlain(file: OpenFile, isZip: boolean): AsyncGenerator<number, ArchiveListing> {
    const lister = new this.#core.Lister(isZip, file.size);
    const whole = partOf(file, 0, file.size);
    try {
      while (lister.wantedSize() > 0) {
        const offset = lister.wantedOffset();
        lister.give(await whole.read(offset, lister.wantedSize()));
        yield Math.min(offset, file.size);
      }
      return JSON.parse(lister.finish(file.size));
    } finally {
      lister.delete();
    }
  }

  /** Goes through the whole stream, which leaves the restart points for its entries. */
  async *#listGzippedTar(chunkAt: ChunkAt): AsyncGenerator<number, ArchiveListing> {
    const lister = new this.#core.Lister(false, 0);
    let end: StreamEnd | null = null;
    try {
      for (let place = 0; lister.wantedSize() > 0; ) {
        const offset = lister.wantedOffset();
        for (; !end && place * CHUNK_BYTES <= offset; place++) {
          const chunk = await chunkAt(place);
          end = chunk.end;
          yield chunk.consumed;
        }
        const read = await readInflated(chunkAt, offset, lister.wantedSize());
        end ??= read.end;
        lister.give(read.bytes);
      }
      const { entries, problems }: ArchiveListing = JSON.parse(lister.finish(end?.size ?? 0));
      if (!end?.problem) return { entries, problems };
      // That the tar is cut short then only follows.
      const others = problems.filter(({ code }) => code !== "truncated");
      return { entries, problems: [end.problem, ...others] };
    } finally {
      lister.delete();
    }
  }

  /** Its listing holds only for the file as it was then. */
  async #openArchive({ locator, size, modified }: ArchiveFile<Locator>): Promise<OpenFile> {
    const file = await this.#openFile(locator);
    if (file.size < size) throw new Error("its archive became shorter");
    return partOf({ read: (offset, length) => file.read(offset, length, modified) }, 0, size);
  }

  async #zipEntry(archive: ArchiveFile<Locator>, file: OpenFile, entry: ArchiveEntry) {
    const key = `${entry.offset} ${archive.key}`;
    let start = this.#dataStarts.get(key);
    if (start === undefined) {
      const size = this.#core.zipHeaderBytes(await file.read(entry.offset, ZIP_HEADER_BYTES));
      if (size === 0) throw new ProblemError(makeProblem("damaged", "", BAD_LOCAL_HEADER));
      start = entry.offset + size;
      this.#dataStarts.set(key, start);
    }
    const packed = partOf(file, start, entry.packed_size);
    return { packed, chunkAt: this.#inflations.open(key, entry.stream, packed) };
  }

  #packingOf(head: Uint8Array): Packing {
    return JSON.parse(this.#core.packingOf(head.subarray(0, HEAD_BYTES)));
  }
}
