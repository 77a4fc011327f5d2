import type { Tensor } from "./tensor.ts";

export interface TensorInfo {
  /** As it is stored. */
  key: string;
  /** As the page's tree shows it. It stays the same where a key shifts, as those of Keras 3 do. */
  path: string;
  dtype: string;
  shape: number[];
  bytes: number;
}

/** A node of the object graph. An id is a position in `objects()`, and 0 is the root. */
export interface CheckpointObject {
  children: { name: string; id: number }[];
  attributes: { name: string; fullName: string; key: string }[];
  slots: { name: string; variableId: number; id: number }[];
  saver: { name: string; objectName: string } | null;
}

export interface TensorFault {
  /** Empty for damage to the index, which may hide further tensors. */
  key: string;
  path: string;
  /** "unchecked" is a tensor whose values cannot be read, which may or may not hold a NaN. */
  fault: "unreadable" | "bad_checksum" | "nan" | "inf" | "unchecked";
}

export interface TensorChange {
  key: string;
  path: string;
  /** These two are null for a tensor that was added. */
  previousKey: string | null;
  previousPath: string | null;
  status: "unreadable" | "removed" | "added" | "renamed" | "reshaped" | "retyped" | "changed";
  /** These three are null where the values could not be set against each other. */
  changedElements: number | null;
  maxAbsDiff: number | null;
  relativeChange: number | null;
}

export interface CheckpointExtras {
  /** Numbers and texts, such as "epoch". Bools and None are texts. Only the first are kept of very many. */
  values: Map<string, number | string>;
  /** The `__metadata__` of safetensors. */
  metadata: Map<string, string>;
  /** The classes and functions that a pickle names. None was run. */
  globals: string[];
}

export interface Checkpoint {
  /** Its file, or its prefix such as "train/ckpt-3". */
  readonly name: string;
  /** By the file `checkpoint` in its folder. */
  readonly isLatest: boolean;
  /** These two as the checkpoint stores them, or null. */
  readonly step: number | null;
  readonly epoch: number | null;

  /** In order of key. */
  tensors(): Promise<TensorInfo[]>;
  /** Verifies its checksum, if it has one. `key` may also be its path. */
  read(key: string): Promise<Tensor>;
  /** Empty if it has no object graph, as in TensorFlow 1. */
  objects(): Promise<CheckpointObject[]>;
  /** What was saved beside the tensors. */
  extras(): Promise<CheckpointExtras>;
  /** Reads every byte. Empty if all is well. Bookkeeping, such as an infinite best loss, is no fault. */
  verify(): Promise<TensorFault[]>;
  /** The tensors that differ in a later checkpoint, which may come from another `open()`. */
  diff(later: Checkpoint): Promise<TensorChange[]>;
}
