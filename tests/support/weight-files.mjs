// Takes the zips of PyTorch, Keras and NumPy apart, independently of the code under test.
import { inflateRawSync } from "node:zlib";

/** From names to bytes. The zip must be small, and have no comment. */
export function membersOf(zip) {
  const members = {};
  for (let at = zip.readUInt32LE(zip.length - 6); zip.readUInt32LE(at) === 0x02014b50; ) {
    const [name, extra, comment] = [28, 30, 32].map((field) => zip.readUInt16LE(at + field));
    const local = zip.readUInt32LE(at + 42);
    const start = local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28);
    const packed = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    const path = zip.toString("utf8", at + 46, at + 46 + name);
    members[path] = zip[at + 10] === 8 ? inflateRawSync(packed) : packed;
    at += 46 + name + extra + comment;
  }
  return members;
}
