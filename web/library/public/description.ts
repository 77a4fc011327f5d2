/** A `Tensor` that was read is one of these. */
export interface TensorDescription {
  /** As TensorFlow spells it, such as "float32" or "bfloat16". */
  dtype: string;
  shape: readonly number[];
  /**
   * The elements' bytes, row-major: one typed array, or pieces cut anywhere. For the dtype
   * "string", an array of strings or of bytes.
   */
  data:
    | ArrayBufferView
    | Iterable<ArrayBufferView>
    | AsyncIterable<ArrayBufferView>
    | readonly (string | Uint8Array)[];
}

export type ByName<T> = ReadonlyMap<string, T> | Readonly<Record<string, T>>;

/** Objects are told apart by identity, so one may be shared, and there may be cycles. */
export interface ObjectDescription {
  /** The items of an array are named 0, 1, ..., like those of a Python list. */
  children?: ByName<ObjectDescription> | readonly ObjectDescription[];
  /** Makes it a variable. */
  value?: TensorDescription;
  /** The variable's own name, which restoring ignores. */
  name?: string;
  /** What `serialize()` of a `tf.train.experimental.PythonState` returns. */
  pythonState?: string | Uint8Array;
  /** What `_serialize_to_tensors()` of another kind of object returns. */
  tensors?: ByName<TensorDescription>;
  /** Makes it an optimizer. A slot whose variable the root does not reach is left out. */
  slots?: readonly { variable: ObjectDescription; name: string; slot: ObjectDescription }[];
  /** The name of its registered saver, such as "Package.Name". */
  saver?: string;
}

/** Like a saver's `save_fn`: takes its objects by path, and returns tensors by keys of its choice. */
export type Saver = (objects: Map<string, ObjectDescription>) => ByName<TensorDescription>;

export interface CheckpointDescription {
  root: ObjectDescription;
  savers?: ByName<Saver>;
}
