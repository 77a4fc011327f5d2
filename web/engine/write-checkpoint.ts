// Writes a checkpoint that TensorFlow restores, from a description of objects. This file only
// walks the description: ids, keys, checksums and the index are the engine's work.
import type { DescribedTensor, PlainObject } from "#api";
import type { Backend } from "./backend.ts";
import { type BundleFile, bundleFiles, type Pieces } from "./checkpoint-files.ts";
import { makeProblem, ProblemError } from "./problem.ts";

/** Text is stored as UTF-8. */
export type StringElement = string | Uint8Array;

export type TensorDescription =
  | { dtype: "string"; shape: readonly number[]; data: readonly StringElement[] }
  | {
      /** As TensorFlow spells it, such as "float32" or "bfloat16". */
      dtype: string;
      shape: readonly number[];
      /** The elements' bytes, row-major and little-endian: whole, or in pieces cut anywhere. */
      data: ArrayBufferView | Iterable<ArrayBufferView> | AsyncIterable<ArrayBufferView>;
    };

/** A Map keeps its order. An object lists names that are integers first, as JavaScript does. */
export type ByName<T> = ReadonlyMap<string, T> | Readonly<Record<string, T>>;

/** Objects are told apart by identity, so one may be shared, and there may be cycles. */
export type ObjectDescription = {
  /** The items of an array are named 0, 1, ..., like those of a Python list. */
  children?: ByName<ObjectDescription> | readonly ObjectDescription[];
  /** Makes it a variable. */
  value?: TensorDescription;
  /** The variable's own name, which restoring ignores. */
  name?: string;
  /** What `serialize()` of a `tf.train.experimental.PythonState` returns. */
  pythonState?: StringElement;
  /** What `_serialize_to_tensors()` of another kind of object returns. */
  tensors?: ByName<TensorDescription>;
  /** Makes it an optimizer. A slot whose variable the root does not reach is left out. */
  slots?: readonly { variable: ObjectDescription; name: string; slot: ObjectDescription }[];
  /** The name of its registered saver, such as "Package.Name". */
  saver?: string;
};

/** Like a saver's `save_fn`: takes its objects by path, and returns tensors by keys of its choice. */
export type Saver = (objects: Map<string, ObjectDescription>) => ByName<TensorDescription>;

export type CheckpointDescription = { root: ObjectDescription; savers?: ByName<Saver> };

type Engine = Pick<Backend<unknown>, "ask">;
type Keyed = [key: string, tensor: TensorDescription];

const PIECE_BYTES = 4 << 20;

const refusal = (message: string) => new ProblemError(makeProblem("bad_description", "", message));

const entriesOf = <T>(named: ByName<T> | readonly T[] = {}): [string, T][] =>
  named instanceof Map ? [...named] : Object.entries(named);

const scalarString = (element: StringElement): TensorDescription => ({
  dtype: "string",
  shape: [],
  data: [element],
});

function attributesOf({ value, pythonState, tensors }: ObjectDescription): Keyed[] {
  const attributes = entriesOf(tensors);
  if (value !== undefined) attributes.push(["VARIABLE_VALUE", value]);
  if (pythonState !== undefined) attributes.push(["py_state", scalarString(pythonState)]);
  return attributes;
}

function flatten(root: ObjectDescription) {
  const positions = new Map([[root, 0]]);
  function positionOf(object: ObjectDescription): number {
    if (typeof object !== "object" || object === null) {
      throw refusal(`a child, a variable or a slot is ${String(object)}, not an object.`);
    }
    const position = positions.get(object) ?? positions.size;
    positions.set(object, position);
    return position;
  }
  const objects: PlainObject[] = [];
  // A Map's iterator also visits what is added meanwhile.
  for (const object of positions.keys()) {
    objects.push({
      children: entriesOf(object.children).map(([name, to]) => ({ name, object: positionOf(to) })),
      attributes: attributesOf(object).map(([name]) => ({ name, full_name: object.name ?? "" })),
      slots: (object.slots ?? []).map(({ variable, name, slot }) => ({
        variable: positionOf(variable),
        name,
        object: positionOf(slot),
      })),
      saver: object.saver ?? null,
    });
  }
  return { objects, described: [...positions.keys()] };
}

async function keyedTensors(engine: Engine, { root, savers }: CheckpointDescription) {
  const { objects, described } = flatten(root);
  const { nodes, message } = await engine.ask("bundle.serialize", 0, { objects });
  const tensors: Keyed[] = [];
  const bySaver = new Map<string, Map<string, ObjectDescription>>();
  for (const node of nodes) {
    const object = described[node.object] ?? {};
    for (const [i, [, tensor]] of attributesOf(object).entries()) {
      tensors.push([node.keys[i] ?? "", tensor]);
    }
    if (object.saver === undefined) continue;
    const owned = bySaver.get(object.saver) ?? new Map();
    bySaver.set(object.saver, owned.set(node.saver_path, object));
  }
  const known = new Map(entriesOf(savers));
  for (const [name, owned] of bySaver) {
    const save = known.get(name);
    if (!save) throw refusal(`an object names the saver '${name}', which is not in 'savers'.`);
    for (const entry of entriesOf(save(owned))) tensors.push(entry);
  }
  tensors.push(["_CHECKPOINTABLE_OBJECT_GRAPH", scalarString(message)]);
  return tensors;
}

/** Copies, since the caller may refill its buffer while a piece is still being written. */
async function* cut(key: string, views: Iterable<unknown> | AsyncIterable<unknown>): Pieces {
  let piece: Uint8Array[] = [];
  let size = 0;
  function take() {
    const joined = new Uint8Array(size);
    let at = 0;
    for (const part of piece) {
      joined.set(part, at);
      at += part.length;
    }
    [piece, size] = [[], 0];
    return joined;
  }
  if (!(Symbol.iterator in Object(views) || Symbol.asyncIterator in Object(views))) {
    throw refusal(`'${key}' has no data.`);
  }
  for await (const view of views) {
    if (!ArrayBuffer.isView(view)) throw refusal(`the data of '${key}' must be typed arrays.`);
    for (let at = 0; at < view.byteLength; at += PIECE_BYTES) {
      const length = Math.min(view.byteLength - at, PIECE_BYTES);
      piece.push(new Uint8Array(view.buffer, view.byteOffset + at, length).slice());
      size += length;
      if (size >= PIECE_BYTES) yield take();
    }
  }
  if (size > 0) yield take();
}

/** Yields a tensor's bytes, and notes their size and checksum in its entry. */
async function* encode(engine: Engine, tensor: TensorDescription, entry: DescribedTensor): Pieces {
  let views = ArrayBuffer.isView(tensor.data) ? [tensor.data] : tensor.data;
  if (tensor.dtype === "string") {
    const isElement = (item: unknown) => typeof item === "string" || item instanceof Uint8Array;
    if (!Array.isArray(tensor.data) || !tensor.data.every(isElement)) {
      throw refusal(`the data of '${entry.key}' must be an array of strings or Uint8Arrays.`);
    }
    const encoder = new TextEncoder();
    const strings: Uint8Array[] = tensor.data.map((item: StringElement) =>
      typeof item === "string" ? encoder.encode(item) : item,
    );
    const lengths = Float64Array.from(strings, (bytes) => bytes.length);
    const head = await engine.ask("bundle.string_head", 0, { lengths });
    Object.assign(entry, { size: head.bytes.length, crc: head.crc, strings: strings.length });
    yield head.bytes;
    views = strings;
  }
  for await (const bytes of cut(entry.key, views)) {
    entry.crc = await engine.ask("bundle.checksum", 0, { crc: entry.crc, bytes });
    entry.size += bytes.length;
    yield bytes;
  }
}

/**
 * Returns the data file and then the index, to be read once and in that order. Faults of the
 * description reject here; data of the wrong length fails the index, so no checkpoint results.
 */
export async function writeCheckpoint(
  engine: Engine,
  description: CheckpointDescription,
): Promise<BundleFile[]> {
  const work = (await keyedTensors(engine, description)).map(([key, tensor]) => {
    const { dtype, shape } = tensor;
    if (!Array.isArray(shape)) throw refusal(`'${key}' needs a shape, such as [2, 3] or [].`);
    return { tensor, entry: { key, dtype, shape, size: 0, crc: 0, strings: 0 } };
  });
  const tensors = work.map(({ entry }) => entry);
  await engine.ask("bundle.index", 0, { tensors, has_data: false });
  async function* data() {
    for (const { tensor, entry } of work) yield* encode(engine, tensor, entry);
  }
  async function* index() {
    yield await engine.ask("bundle.index", 0, { tensors, has_data: true });
  }
  return bundleFiles(data(), index());
}
