// From the engine's replies to the library's values.
import type { IndexRange, WholeTensor } from "#api";
import { TensorloupeError } from "./public/error.ts";
import type { NumericArray, Tensor } from "./public/tensor.ts";

type CamelKey<Key> = Key extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelKey<Rest>>}`
  : Key;

type Camel<T> = T extends ArrayBufferView
  ? T
  : T extends (infer Item)[]
    ? Camel<Item>[]
    : T extends object
      ? { [Key in keyof T as CamelKey<Key>]: Camel<T[Key]> }
      : T;

const camelKeys = new Map<string, string>();

function camelKey(key: string): string {
  const known = camelKeys.get(key);
  if (known) return known;
  const made = key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  camelKeys.set(key, made);
  return made;
}

/** A deep copy whose keys are spelled as JavaScript's are. */
export function camel<T>(value: T): Camel<T> {
  if (Array.isArray(value)) return value.map(camel) as Camel<T>;
  if (typeof value !== "object" || !value || ArrayBuffer.isView(value)) return value as Camel<T>;
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[camelKey(key)] = camel(value[key]);
  return copy as Camel<T>;
}

/** As `Array.slice()` takes its arguments. */
export function rangeIn(count: number, begin = 0, end = count): IndexRange {
  const place = (index: number) => {
    const whole = Math.trunc(index) || 0;
    return whole < 0 ? Math.max(count + whole, 0) : Math.min(whole, count);
  };
  return { begin: place(begin), end: Math.max(place(begin), place(end)) };
}

export function indexIn(count: number, index: number, noun: string): number {
  if (Number.isInteger(index) && index >= -count && index < count) return (index + count) % count;
  throw new TensorloupeError("not_found", `There is no ${noun} ${index} among ${count}.`);
}

/** Asks again and again for the rest of a range. */
export async function* pagesOf<Page>(
  { begin, end }: IndexRange,
  ask: (range: IndexRange) => Promise<Page>,
  lengthOf: (page: Page) => number,
): AsyncGenerator<Page> {
  for (let at = begin; at < end; ) {
    const page = await ask({ begin: at, end });
    if (lengthOf(page) === 0) {
      throw new TensorloupeError("changed", "The files were replaced during this call.");
    }
    at += lengthOf(page);
    yield page;
  }
}

export async function allOf<Item>(range: IndexRange, ask: (range: IndexRange) => Promise<Item[]>) {
  const pages: Item[][] = [];
  for await (const page of pagesOf(range, ask, ({ length }) => length)) pages.push(page);
  return pages.flat();
}

export function joinBytes(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** By dtype, without the "q" of a quantized one. The others take one byte, or have no values. */
const ARRAYS: Record<string, new (buffer: ArrayBuffer) => NumericArray> = {
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
};

export function stringsOf({ bytes, lengths }: WholeTensor): Uint8Array[] {
  let end = 0;
  return Array.from(lengths, (length) => {
    end += length;
    return bytes.slice(end - length, end);
  });
}

/** Each of the typed arrays must be the whole of its buffer, as those of a reply are. */
export function tensorOf(whole: WholeTensor): Tensor {
  const { dtype, shape, bytes, floats } = whole;
  const Elements = ARRAYS[dtype.replace(/^q/, "")] ?? Uint8Array;
  const data = dtype === "string" ? stringsOf(whole) : new Elements(bytes.buffer);
  return { dtype, shape, values: floats ? new Float32Array(floats.buffer) : data, data };
}
