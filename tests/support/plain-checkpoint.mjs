// Writes a name-based checkpoint of one shard, independently of the code under test.
import { DTYPE, field, raw, record } from "./records.mjs";

const checksum = (bytes) => record(bytes).subarray(-4);
const varint = (value) => field.int(0, value).subarray(1);

function block(entries) {
  const parts = entries.flatMap(([key, value]) => [
    ...[varint(0), varint(Buffer.byteLength(key)), varint(value.length)],
    ...[Buffer.from(key), value],
  ]);
  const content = Buffer.concat([...parts, raw(Uint32Array.of(0, 1)), Buffer.of(0)]);
  return Buffer.concat([content, checksum(content)]);
}

/** `tensors` maps keys to a Float32Array, or to `[shape, Float32Array]`. Gives files by name. */
export function plainCheckpoint(prefix, tensors) {
  const entries = [["", Buffer.concat([field.int(1, 1), field.bytes(3, field.int(1, 1))])]];
  const data = [];
  let offset = 0;
  for (const key of Object.keys(tensors).sort()) {
    const given = tensors[key];
    const [shape, values] = Array.isArray(given) ? given : [[given.length], given];
    const bytes = raw(values);
    const entry = [
      field.int(1, DTYPE.float32),
      field.bytes(2, ...shape.map((size) => field.bytes(2, field.int(1, size)))),
      ...[field.int(4, offset), field.int(5, bytes.length)],
      ...[varint((6 << 3) | 5), checksum(bytes)],
    ];
    entries.push([key, Buffer.concat(entry)]);
    data.push(bytes);
    offset += bytes.length;
  }
  const handle = (at, made) => Buffer.concat([varint(at), varint(made.length - 5)]);
  const [content, meta] = [block(entries), block([])];
  const list = block([["\u{10ffff}", handle(0, content)]]);
  const footer = Buffer.alloc(48);
  footer.set([...handle(content.length, meta), ...handle(content.length + meta.length, list)]);
  footer.writeBigUInt64LE(0xdb4775248b80fb57n, 40);
  return {
    [`${prefix}.index`]: Buffer.concat([content, meta, list, footer]),
    [`${prefix}.data-00000-of-00001`]: Buffer.concat(data),
  };
}
