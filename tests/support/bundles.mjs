// Writes checkpoints that TensorFlow would not, independently of the code under test.
import { field, raw, record } from "./records.mjs";

export const varint = (value) => field.int(0, value).subarray(1);
export const checksum = (...parts) => record(...parts).subarray(-4);
const words = (...values) => raw(Uint32Array.from(values));

export const GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH";
export const VALUE = "/.ATTRIBUTES/VARIABLE_VALUE";
export const DATA = "ckpt.data-00000-of-00001";

/** Raw Snappy in which each run of one byte is a literal and a copy of it. */
export function snappy(bytes) {
  const elements = bytes.toString("latin1").match(/(.)\1{0,64}/gs) ?? [];
  const elementsOf = (run) =>
    Buffer.of(0, run.charCodeAt(0), ...(run.length > 1 ? [((run.length - 2) << 2) | 2, 1, 0] : []));
  return Buffer.concat([varint(bytes.length), ...elements.map(elementsOf)]);
}

/** A LevelDB table of [key, value] pairs, with `perBlock` of them in each block. */
function table(pairs, perBlock, isSnappy) {
  const parts = [];
  let offset = 0;
  function block(entries) {
    const stored = entries.flatMap(([key, value]) => [
      Buffer.of(0),
      varint(key.length),
      varint(value.length),
      key,
      value,
    ]);
    const plain = Buffer.concat([...stored, words(0, 1)]);
    const isPacked = isSnappy && entries.length > 0;
    const body = Buffer.concat(isPacked ? [snappy(plain), Buffer.of(1)] : [plain, Buffer.of(0)]);
    const handle = Buffer.concat([varint(offset), varint(body.length - 1)]);
    parts.push(body, checksum(body));
    offset += body.length + 4;
    return handle;
  }
  const list = [];
  for (let i = 0; i < pairs.length; i += perBlock) {
    const entries = pairs.slice(i, i + perBlock);
    list.push([entries.at(-1)[0], block(entries)]);
  }
  const footer = Buffer.concat([block([]), block(list)], 40);
  return Buffer.concat([...parts, footer, raw(BigUint64Array.of(0xdb4775248b80fb57n))]);
}

export function floats(values, shape = [values.length]) {
  const bytes = raw(Float32Array.from(values));
  return { dtype: 1, shape, bytes, crc: checksum(bytes) };
}

export function strings(values, shape = [values.length]) {
  const texts = values.map((value) => Buffer.from(value));
  const lengths = raw(Uint32Array.from(texts, (text) => text.length));
  const rest = Buffer.concat([checksum(lengths), ...texts]);
  const bytes = Buffer.concat([...texts.map((text) => varint(text.length)), rest]);
  return { dtype: 7, shape, bytes, crc: checksum(lengths, rest) };
}

/** Each node is `{ children: { name: id }, key, name }`, where `key` makes it a variable. */
export function graph(nodes) {
  const childOf = ([name, id]) => field.bytes(1, field.int(1, id), field.bytes(2, name));
  const nodeOf = ({ children = {}, key, name = "" }) =>
    field.bytes(
      1,
      ...Object.entries(children).map(childOf),
      ...(key
        ? [
            field.bytes(
              2,
              field.bytes(1, "VARIABLE_VALUE"),
              field.bytes(2, name),
              field.bytes(3, key),
            ),
          ]
        : []),
    );
  return strings([Buffer.concat(nodes.map(nodeOf))], []);
}

/**
 * The files of the checkpoint `prefix`, from keys to tensors. A tensor may claim an `offset` and a
 * `size` of its own and have more `fields`, and `header` adds fields to the header.
 */
export function bundle(
  tensors,
  { perBlock = 100, header = [], prefix = "ckpt", isSnappy = false } = {},
) {
  const data = [];
  let end = 0;
  const pairs = Object.entries(tensors).map(([key, tensor]) => {
    const { dtype, shape, bytes = Buffer.of(), crc = words(0), offset = end } = tensor;
    data.push(bytes);
    end += bytes.length;
    const entry = [
      field.int(1, dtype),
      field.bytes(2, ...shape.map((extent) => field.bytes(2, field.int(1, extent)))),
      field.int(4, offset),
      field.int(5, tensor.size ?? bytes.length),
      Buffer.of((6 << 3) | 5),
      crc,
      ...(tensor.fields ?? []),
    ];
    return [Buffer.from(key), Buffer.concat(entry)];
  });
  pairs.sort(([a], [b]) => Buffer.compare(a, b));
  pairs.unshift([Buffer.of(), Buffer.concat([field.int(1, 1), ...header])]);
  return {
    [`${prefix}.index`]: table(pairs, perBlock, isSnappy),
    [DATA.replace("ckpt", prefix)]: Buffer.concat(data),
  };
}

/** A copy in which one bit of a byte is the other way. */
export function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 0x10;
  return copy;
}

export const bigEndian = ({ bytes, ...rest }) => {
  const swapped = Buffer.from(bytes).swap32();
  return { ...rest, bytes: swapped, crc: checksum(swapped) };
};

/** `tensors` maps keys to a Float32Array, or to `[shape, Float32Array]`. */
export function plainCheckpoint(prefix, tensors) {
  const stored = (given) => (Array.isArray(given) ? floats(given[1], given[0]) : floats(given));
  const entries = Object.keys(tensors)
    .sort()
    .map((key) => [key, stored(tensors[key])]);
  return bundle(Object.fromEntries(entries), { prefix });
}
