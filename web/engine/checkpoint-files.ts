// New files made of a checkpoint's tensors. The engine writes them, a block at a time.
import { makeZip } from "client-zip";
import type { ArrayFormat, Cut, OutputRequest } from "#api";
import type { JobStep, Partly } from "./backend.ts";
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

type SaveSteps = AsyncIterator<JobStep<"checkpoint.save">, undefined>;

/** The pieces of the job's next file. `first` is a step of it that has been taken already. */
async function* nextFile(steps: SaveSteps, first?: JobStep<"checkpoint.save">): Pieces {
  for (let step = first ?? (await steps.next()).value; step; step = (await steps.next()).value) {
    if (step.value.bytes.length > 0) yield step.value.bytes;
    if (step.value.ends_file) return;
  }
}

/** The data file and then the index. Their pieces throw if a tensor is missing or damaged. */
export function extractCheckpoint(unit: Unit, cut: Partly<Cut>): BundleFile[] {
  const index: Uint8Array<ArrayBuffer>[] = [];
  async function* data() {
    const steps = stepsOf(unit, "checkpoint.save", { cut });
    try {
      yield* nextFile(steps);
      for await (const piece of nextFile(steps)) index.push(piece);
    } finally {
      await steps.return(undefined);
    }
  }
  async function* heldIndex() {
    yield* index;
  }
  return bundleFiles(data(), heldIndex());
}

/** An uncompressed zip, of any size. Each file is read to its end before the next is begun. */
export async function* zipped(files: { name: string; pieces: Pieces }[]): Pieces {
  const sources: AsyncIterator<Uint8Array>[] = [];
  // The library opens a file only when it reaches it, but leaves it open if it is cancelled.
  function* inputs() {
    for (const { name, pieces } of files) {
      const source = pieces[Symbol.asyncIterator]();
      sources[0] = source;
      yield { name, input: { [Symbol.asyncIterator]: () => source } };
    }
  }
  const reader = makeZip(inputs()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      yield next.value as Uint8Array<ArrayBuffer>;
    }
  } finally {
    await sources[0]?.return?.();
  }
}

/** Tensors as one file. Those that the format cannot hold are left out, as the plan says. */
export async function* arrayFile(
  unit: Unit,
  request: Partly<OutputRequest> & { format: ArrayFormat },
): Pieces {
  const steps = stepsOf(unit, "checkpoint.save", request);
  try {
    const { value: first } = await steps.next();
    const file = (i: number) => nextFile(steps, i === 0 ? first : undefined);
    const names = first?.value.names ?? [];
    yield* request.format === "npz"
      ? zipped(names.map((name, i) => ({ name: `${name}.npy`, pieces: file(i) })))
      : file(0);
  } finally {
    await steps.return(undefined);
  }
}
