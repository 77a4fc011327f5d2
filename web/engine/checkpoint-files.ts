// New files made of a checkpoint's tensors. The engine writes them, a block at a time.
import { makeZip } from "client-zip";
import type { ArrayFormat, Cut, OutputRequest } from "#api";
import type { Partly } from "./backend.ts";
import { stepsOf } from "./job.ts";
import { makeProblem, ProblemError } from "./problem.ts";
import type { Unit } from "./unit.ts";

export type Pieces = AsyncIterable<Uint8Array<ArrayBuffer>>;

/** One file of a checkpoint, whose name is the checkpoint's prefix followed by `suffix`. */
export type BundleFile = { suffix: string; pieces: Pieces };

/** The index is given only after the whole of the data, so that it never vouches for less. */
export function bundleFiles(data: Pieces, index: Pieces): BundleFile[] {
  let hasData = false;
  async function* wholeData() {
    yield* data;
    hasData = true;
  }
  async function* lateIndex() {
    const message = "The data file must be read to its end before the index.";
    if (!hasData) throw new ProblemError(makeProblem("bad_request", "", message));
    yield* index;
  }
  return [
    { suffix: ".data-00000-of-00001", pieces: wholeData() },
    { suffix: ".index", pieces: lateIndex() },
  ];
}

type Bytes = Uint8Array<ArrayBuffer>;

/** A piece of one of the files of a save. `names` are those of all, if they are arrays of a .npz. */
type FilePiece = { bytes: Bytes; endsFile: boolean; names: string[] };
type FilePieces = AsyncGenerator<FilePiece, undefined>;

/** Smaller pieces of a zip are joined, since each costs a write. */
const PIECE_BYTES = 1 << 18;

async function* filePieces(unit: Unit, request: Partly<OutputRequest>): FilePieces {
  let names: string[] | undefined;
  for await (const { value } of stepsOf(unit, "checkpoint.save", request)) {
    names ??= value.names;
    let at = 0;
    for (const end of value.ends) {
      yield { bytes: value.bytes.subarray(at, end), endsFile: true, names };
      at = end;
    }
    if (at < value.bytes.length) yield { bytes: value.bytes.subarray(at), endsFile: false, names };
  }
}

/** The pieces of the next file. `first` is one of them that has been taken already. */
async function* nextFile(pieces: FilePieces, first?: FilePiece): Pieces {
  for (
    let piece = first ?? (await pieces.next()).value;
    piece;
    piece = (await pieces.next()).value
  ) {
    if (piece.bytes.length > 0) yield piece.bytes;
    if (piece.endsFile) return;
  }
}

/** The data file and then the index. Their pieces throw if a tensor is missing or damaged. */
export function extractCheckpoint(unit: Unit, cut: Partly<Cut>): BundleFile[] {
  const index: Bytes[] = [];
  async function* data() {
    const pieces = filePieces(unit, { cut });
    try {
      yield* nextFile(pieces);
      for await (const piece of nextFile(pieces)) index.push(piece);
    } finally {
      await pieces.return(undefined);
    }
  }
  async function* heldIndex() {
    yield* index;
  }
  return bundleFiles(data(), heldIndex());
}

type Zippable = { name: string; pieces: Pieces | Bytes };

/** An uncompressed zip, of any size. Each file is read to its end before the next is begun. */
export async function* zipped(files: Iterable<Zippable> | AsyncIterable<Zippable>): Pieces {
  const sources: AsyncIterator<Uint8Array>[] = [];
  const lastModified = new Date();
  // The library opens a file only when it reaches it, but leaves it open if it is cancelled.
  async function* inputs() {
    for await (const { name, pieces } of files) {
      if (pieces instanceof Uint8Array) {
        yield { name, lastModified, input: pieces };
        continue;
      }
      const source = pieces[Symbol.asyncIterator]();
      sources[0] = source;
      yield { name, lastModified, input: { [Symbol.asyncIterator]: () => source } };
    }
  }
  const reader = makeZip(inputs()).getReader();
  let joined = new Uint8Array(PIECE_BYTES);
  let size = 0;
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const piece = next.value as Bytes;
      if (size > 0 && size + piece.length > PIECE_BYTES) {
        yield joined.subarray(0, size);
        [joined, size] = [new Uint8Array(PIECE_BYTES), 0];
      }
      if (piece.length > PIECE_BYTES) {
        yield piece;
      } else {
        joined.set(piece, size);
        size += piece.length;
      }
    }
    yield joined.subarray(0, size);
  } finally {
    await sources[0]?.return?.();
  }
}

async function* arraysIn(pieces: FilePieces): AsyncGenerator<Zippable> {
  for (let i = 0, next = await pieces.next(); !next.done; next = await pieces.next()) {
    const { bytes, endsFile, names } = next.value;
    yield { name: `${names[i++]}.npy`, pieces: endsFile ? bytes : nextFile(pieces, next.value) };
  }
}

/** Tensors as one file. Those that the format cannot hold are left out, as the plan says. */
export async function* arrayFile(
  unit: Unit,
  request: Partly<OutputRequest> & { format: ArrayFormat },
): Pieces {
  const pieces = filePieces(unit, request);
  try {
    yield* request.format === "npz" ? zipped(arraysIn(pieces)) : nextFile(pieces);
  } finally {
    await pieces.return(undefined);
  }
}
