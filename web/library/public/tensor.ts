export type NumericArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

/** Elements are flat and row-major. A complex one is two numbers, and a string is its bytes. */
export interface Tensor {
  /** As TensorFlow spells it, such as "float32". */
  dtype: string;
  shape: number[];
  /** The same as `data`, but that float16, bfloat16, float8 and int4 are widened to float32. */
  values: NumericArray | Uint8Array[];
  /** As stored, so that a tensor can be written again. Empty for a variant or a resource. */
  data: NumericArray | Uint8Array[];
}
