// Writes protobuf messages and TFRecord files, independently of the readers under test.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 0x7fn; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

export const raw = (typedArray) =>
  Buffer.from(typedArray.buffer, typedArray.byteOffset, typedArray.byteLength);

/** Protobuf fields, by number. The parts of `bytes` may be text, or other fields. */
export const field = {
  int: (number, value) => Buffer.concat([varint(number << 3), varint(value)]),
  double: (number, value) =>
    Buffer.concat([varint((number << 3) | 1), raw(Float64Array.of(value))]),
  float: (number, value) => Buffer.concat([varint((number << 3) | 5), raw(Float32Array.of(value))]),
  bytes(number, ...parts) {
    const buffers = parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part));
    const length = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
    return Buffer.concat([varint((number << 3) | 2), varint(length), ...buffers]);
  },
};

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1;
  return crc;
});

function checksum(bytes) {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return raw(Int32Array.of(((~crc >>> 15) | (~crc << 17)) + 0xa282ead8));
}

/** One framed record whose payload is these fields. */
export function record(...fields) {
  const payload = Buffer.concat(fields);
  const length = raw(BigUint64Array.of(BigInt(payload.length)));
  return Buffer.concat([length, checksum(length), payload, checksum(payload)]);
}

const DTYPE = { float32: 1, float64: 2, int32: 3, uint8: 4, string: 7, int64: 9 };

/** The fields of a TensorProto. `values` is a typed array, or a list for dtype "string". */
export function tensor(dtype, shape, values) {
  const dimensions = shape.map((size) => field.bytes(2, field.int(1, size)));
  const content =
    dtype === "string"
      ? values.map((value) => field.bytes(8, value))
      : [field.bytes(4, raw(values))];
  return [field.int(1, DTYPE[dtype]), field.bytes(2, ...dimensions), ...content];
}

export const START_TIME = 1_700_000_000;
export const EVENT_FILE = "events.out.tfevents.1700000000.trainer-0";

/** Records of an event file. Step n is logged n seconds after START_TIME, unless told. */
export const event = {
  version: () => record(field.double(1, START_TIME), field.bytes(3, "brain.Event:2")),
  start: (step) =>
    record(field.double(1, START_TIME), field.int(2, step), field.bytes(7, field.int(1, 1))),
  /** `fields` are those of a summary's value, besides its tag. */
  value: (tag, step, fields, time = START_TIME + Number(step)) =>
    record(
      field.double(1, time),
      field.int(2, step),
      field.bytes(5, field.bytes(1, field.bytes(1, tag), ...fields)),
    ),
  scalar: (tag, step, value, time) => event.value(tag, step, [field.float(2, value)], time),
  /** Steps `first` to `last`, both included. */
  scalars: (tag, first, last, valueAt) =>
    Array.from({ length: last - first + 1 }, (_, i) =>
      event.scalar(tag, first + i, valueAt(first + i)),
    ),
};

/** The metadata field of a summary's value. `content` is the fields of the plugin's own message. */
export const metadata = (plugin, ...content) =>
  field.bytes(9, field.bytes(1, field.bytes(1, plugin), field.bytes(2, ...content)));

/** Makes a folder that lasts for the current test, from paths to text or to nested lists of bytes. */
export function makeFolder(files, name = "logs") {
  const parent = mkdtempSync(join(tmpdir(), "tensorloupe-test-"));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  const folder = join(parent, name);
  mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      Array.isArray(content) ? Buffer.concat(content.flat(4)) : content,
    );
  }
  return folder;
}

/** A log folder with one event file for each run, from names to lists of records. */
export function makeRuns(runs) {
  return makeFolder(
    Object.fromEntries(
      Object.entries(runs).map(([name, records]) => [
        `${name}/${EVENT_FILE}`,
        [event.version(), records],
      ]),
    ),
  );
}
