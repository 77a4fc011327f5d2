// Takes the fixtures apart into fields.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The contents of the files under a folder of the fixtures whose paths match. */
export function fixtures(folder, pattern) {
  const root = join("tests/fixtures", folder);
  return readdirSync(root, { recursive: true })
    .filter((path) => pattern.test(path))
    .sort()
    .map((path) => readFileSync(join(root, path)));
}

export function payloadsOf(file) {
  const payloads = [];
  for (let at = 0; at < file.length; at += 16 + payloads.at(-1).length) {
    payloads.push(file.subarray(at + 12, at + 12 + file.readUInt32LE(at)));
  }
  return payloads;
}

export function varintsOf(bytes, count) {
  let at = 0;
  const values = Array.from({ length: count }, () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (!(bytes[at++] > 127)) return value;
    }
  });
  return { values, after: bytes.subarray(at) };
}

/** `whole` is the field with its key. */
export function fieldsOf(message) {
  const fields = [];
  for (let rest = message; rest.length > 0; rest = rest.subarray(fields.at(-1).whole.length)) {
    const fixed = { 1: 8, 5: 4 }[rest[0] & 7];
    const { values, after } = varintsOf(rest, fixed ? 1 : 2);
    const bytes = after.subarray(0, fixed ?? ((rest[0] & 7) === 2 ? values[1] : 0));
    const whole = rest.subarray(0, rest.length - after.length + bytes.length);
    fields.push({ number: values[0] >> 3, value: values[1], bytes, whole });
  }
  return fields;
}

export const partsOf = (message, wanted) =>
  fieldsOf(message).flatMap(({ number, bytes }) => (number === wanted ? [bytes] : []));

/** The first field at a path of numbers, which is empty if there is none. */
export const partAt = (message, ...path) =>
  path.reduce((outer, number) => partsOf(outer, number)[0] ?? Buffer.of(), message);

export const without = (message, ...numbers) =>
  Buffer.concat(
    fieldsOf(message).flatMap(({ number, whole }) => (numbers.includes(number) ? [] : [whole])),
  );
