import type { Tensor } from "./tensor.ts";

export interface TensorInfo {
  key: string;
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
  /** "unchecked" is a tensor of an unknown dtype, which may or may not hold a NaN. */
  fault: "unreadable" | "bad_checksum" | "nan" | "inf" | "unchecked";
}

export interface TensorChange {
  key: string;
  /** Null for a tensor that was added. */
  previousKey: string | null;
  status: "unreadable" | "removed" | "added" | "renamed" | "reshaped" | "retyped" | "changed";
  /** These three are null where the values could not be set against each other. */
  changedElements: number | null;
  maxAbsDiff: number | null;
  relativeChange: number | null;
}

export interface Checkpoint {
  /** Its prefix, such as "train/ckpt-3". */
  readonly name: string;
  /** By the file `checkpoint` in its folder. */
  readonly isLatest: boolean;

  /** In order of key. */
  tensors(): Promise<TensorInfo[]>;
  /** Verifies its checksum, if it has one. A variable's key may lack its "/.ATTRIBUTES/VARIABLE_VALUE". */
  read(key: string): Promise<Tensor>;
  /** Empty if it has no object graph, as in TensorFlow 1. */
  objects(): Promise<CheckpointObject[]>;
  /** Reads every byte. Empty if all is well. */
  verify(): Promise<TensorFault[]>;
  /** The tensors that differ in a later checkpoint, which may come from another `open()`. */
  diff(later: Checkpoint): Promise<TensorChange[]>;
}
