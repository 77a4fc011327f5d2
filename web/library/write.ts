import type { BundleFile } from "../engine/checkpoint-files.ts";
import { Host } from "../engine/host.ts";
import {
  type CheckpointDescription as Described,
  writeCheckpoint,
} from "../engine/write-checkpoint.ts";
import { outward } from "./errors.ts";
import type { CheckpointDescription } from "./public/description.ts";

/** `save` takes the data file and then the index. */
export async function writeThrough<T>(
  compiled: WebAssembly.Module,
  description: CheckpointDescription,
  save: (files: BundleFile[]) => Promise<T>,
): Promise<T> {
  const engine = await Host.start(compiled, () => Promise.reject(new Error("it reads no file")));
  // The public type lets a tensor that was read be written. The writer holds data to its dtype.
  return outward(writeCheckpoint(engine, description as Described).then(save));
}
