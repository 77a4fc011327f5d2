// Writes zips and tars, independently of the readers under test.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";

/** Little-endian integers, from [bytes, value] pairs. */
function integers(...fields) {
  return Buffer.concat(
    fields.map(([size, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, size);
    }),
  );
}

const bytesOf = (content) =>
  Array.isArray(content) ? Buffer.concat(content.flat(4)) : Buffer.from(content);

/** The files under a folder, from paths to bytes. */
export function filesOf(folder, prefix = "") {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => [prefix + path, readFileSync(join(folder, path))]),
  );
}

/**
 * `options` are `method`, `isZip64`, `descriptor` ("signed" or "bare") and `comment`. `alter` gives
 * more of them for one entry, and may set `flags`, `crc`, `size` and `offset`.
 */
export function zip(files, { alter = () => ({}), ...options } = {}) {
  const [body, directory] = [[], []];
  let at = 0;
  for (const [path, content] of Object.entries(files)) {
    const data = bytesOf(content);
    const entry = { method: 8, flags: 0, crc: crc32(data), size: data.length, offset: at };
    Object.assign(entry, options, alter(path));
    const { method, crc, size, isZip64, descriptor } = entry;
    const packed = method === 8 ? deflateRawSync(data, { level: 1 }) : data;
    const name = Buffer.from(path);
    const small = (value) => [4, isZip64 ? 0xffffffff : value];
    const shared = (sum, values) => [
      integers([2, 45], [2, entry.flags | (descriptor ? 8 : 0)], [2, method], [4, 0], [4, sum]),
      integers(small(values[1]), small(values[0]), [2, name.length]),
      integers([2, isZip64 ? 4 + 8 * values.length : 0]),
    ];
    const extra = (values) =>
      isZip64 ? [integers([2, 1], [2, 8 * values.length], ...values.map((v) => [8, v]))] : [];
    const early = descriptor ? [0, 0] : [size, packed.length];
    const width = isZip64 ? 8 : 4;
    const local = Buffer.concat([
      Buffer.from("PK\x03\x04"),
      ...shared(descriptor ? 0 : crc, early),
      ...[name, ...extra(early), packed],
      Buffer.from(descriptor === "signed" ? "PK\x07\x08" : ""),
      ...(descriptor ? [integers([4, crc], [width, packed.length], [width, size])] : []),
    ]);
    const late = [size, packed.length, entry.offset];
    directory.push(Buffer.from("PK\x01\x02\x2d\x00"), ...shared(crc, late));
    directory.push(integers([2, 0], [2, 0], [2, 0], [4, 0], small(entry.offset)));
    directory.push(name, ...extra(late));
    body.push(local);
    at += local.length;
  }
  const listing = Buffer.concat(directory);
  const count = Object.keys(files).length;
  const comment = Buffer.from(options.comment ?? "");
  const wide = [
    Buffer.from("PK\x06\x06"),
    integers([8, 44], [2, 45], [2, 45], [8, 0], [8, count], [8, count]),
    integers([8, listing.length], [8, at]),
    Buffer.from("PK\x06\x07"),
    integers([4, 0], [8, at + listing.length], [4, 1]),
  ];
  return Buffer.concat([
    ...[...body, listing, ...(options.isZip64 ? wide : [])],
    Buffer.from("PK\x05\x06"),
    integers([4, 0], [2, count], [2, count], [4, listing.length]),
    integers([4, options.isZip64 ? 0xffffffff : at], [2, comment.length]),
    comment,
  ]);
}

/** One header block. `isBinary` spells the size as GNU does from 8 GiB on. */
export function tarHeader(name, size, { type = "0", link = "", prefix = "", isBinary } = {}) {
  const header = Buffer.alloc(512);
  header.write(name, 0, 100);
  if (isBinary) {
    header[124] = 0x80;
    header.writeBigUInt64BE(BigInt(size), 128);
  } else {
    header.write(size.toString(8).padStart(11, "0"), 124);
  }
  header.write(`        ${type}${link}`, 148);
  header.write("ustar\x0000", 257);
  header.write(prefix, 345);
  const sum = header.reduce((total, byte) => total + byte);
  header.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  return header;
}

export function tarEntry(name, content, options) {
  const data = bytesOf(content);
  return Buffer.concat([
    tarHeader(name, data.length, options),
    data,
    Buffer.alloc(-data.length & 511),
  ]);
}

export function paxEntry(values) {
  const records = Object.entries(values).map(([key, value]) => {
    const rest = Buffer.byteLength(` ${key}=${value}\n`);
    return `${rest + String(rest + String(rest).length).length} ${key}=${value}\n`;
  });
  return tarEntry("PaxHeader", records.join(""), { type: "x" });
}

export const TAR_END = Buffer.alloc(1024);

/** `format` is how names are stored: "pax", "gnu" or "ustar". */
export function tar(files, format = "pax") {
  const entries = Object.entries(files).flatMap(([path, content]) => {
    const slash = path.lastIndexOf("/");
    if (format === "ustar")
      return tarEntry(path.slice(slash + 1), content, { prefix: path.slice(0, slash + 1) });
    const name =
      format === "pax" ? paxEntry({ path }) : tarEntry("././@LongLink", `${path}\0`, { type: "L" });
    return [name, tarEntry("short", content, { isBinary: format === "gnu" })];
  });
  return Buffer.concat([...entries, TAR_END]);
}
