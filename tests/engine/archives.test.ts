import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Host } from "../../web/engine/host.ts";
import { Pool } from "../../web/engine/pool.ts";
import { diskFolder, openDiskFile } from "../../web/node/disk.ts";
import { load } from "../../web/node/load.ts";
import { filesOf, paxEntry, TAR_END, tar, tarEntry, tarHeader, zip } from "../support/archives.mjs";
import { EVENT_FILE, event, field, makeFolder, tensor } from "../support/records.mjs";
import { safetensors } from "../support/safetensors.mjs";

const compiled = WebAssembly.compile(readFileSync("build/wasm/core.wasm"));

/** A pool that counts the bytes that it reads by range, as it does all those of archives. */
function countingPool(size = 1) {
  const counts = { bytes: 0 };
  const openFile = async (path) => {
    const file = await openDiskFile(path);
    const read = async (...range) => {
      const bytes = await file.read(...range);
      counts.bytes += bytes.length;
      return bytes;
    };
    return { ...file, read };
  };
  return { counts, pool: new Pool(size, async () => Host.start(await compiled, openFile)) };
}

const shared = countingPool().pool;

async function exported(path, pool = shared) {
  const loaded = await load(pool, path, ["run", "dump"]);
  const units = {};
  for (const unit of [...loaded.runs, ...loaded.dumps]) {
    const pieces = [];
    for await (const piece of unit.exportJson(true)) pieces.push(piece);
    units[unit.name] = JSON.parse(Buffer.concat(pieces).toString());
  }
  const problems = await loaded.problems();
  for (const unit of loaded.units) await unit.close();
  return { units, problems };
}

const fileOf = (name, bytes) => join(makeFolder({ [name]: bytes }), name);
const run = (points = 50) => [event.version(), event.scalars("loss", 1, points, Math.sin)];
const RUNS = Object.fromEntries(["a", "b", "c"].map((name) => [`${name}/${EVENT_FILE}`, run()]));

/** The number of points in each run, and each problem as "code path". */
async function outline(path) {
  const { units, problems } = await exported(path);
  const points = Object.values(units).map(({ name, tags }) => [
    name,
    tags.loss?.events.length ?? 0,
  ]);
  return [Object.fromEntries(points), problems.map(({ code, path }) => `${code} ${path}`)];
}

function spoiled(bytes, offset) {
  const copy = Buffer.from(bytes);
  copy[offset] ^= 0x55;
  return copy;
}

function noise(size, seed) {
  let state = seed + 1;
  const words = Uint32Array.from({ length: size / 4 }, () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state;
  });
  return new Uint8Array(words.buffer);
}

describe("an archive gives what its folder gives", () => {
  const files = {
    ...filesOf("tests/fixtures/logs/tf1", `${"deep/".repeat(25)}größe/`),
    ...filesOf("tests/fixtures/dumps/full-tensor", "dump/"),
    [`plain/${EVENT_FILE}`]: run(),
    "plain/plugins/notes/a.txt": "a",
  };
  const renamed = (rename) =>
    Object.fromEntries(Object.entries(files).map(([path, bytes]) => [rename(path), bytes]));
  const inMembers = (bytes) =>
    Buffer.concat([gzipSync(bytes.subarray(0, 7001)), gzipSync(bytes.subarray(7001)), TAR_END]);
  const fromFinder = { ...renamed((path) => `top/${path}`), [`__MACOSX/top/._${EVENT_FILE}`]: "x" };

  test.each([
    ["deflated.zip", () => zip(files)],
    ["stored.zip", () => zip(files, { method: 0, comment: "PK\x05\x06 is not the end here." })],
    ["wide.zip", () => zip(files, { isZip64: true, descriptor: "signed" })],
    ["finder.ZIP", () => zip(fromFinder, { descriptor: "signed" })],
    ["powershell.zip", () => zip(renamed((path) => path.replaceAll("/", "\\")))],
    ["ustar.tar", () => tar(files, "ustar")],
    ["gnu.tar", () => tar(files, "gnu")],
    ["absolute.tgz", () => gzipSync(tar(renamed((path) => `/top/${path}`)))],
    ["members.tar(1).gz", () => inMembers(tar(files))],
    ["misnamed.zip", () => gzipSync(tar(files))],
    ["download", () => zip(files)],
  ])("%s", async (name, make) => {
    const expected = await exported(makeFolder(files));
    expect(Object.keys(expected.units)).toHaveLength(3);
    expect(await exported(fileOf(name, make()))).toEqual(expected);
  });

  test("from the system's tar, made from outside or from within", async () => {
    const folder = makeFolder({ [`only/${EVENT_FILE}`]: run() });
    const out = join(makeFolder({}), "out.tar.gz");
    for (const operands of [
      [join(folder, ".."), "logs"],
      [folder, "."],
    ]) {
      execFileSync("tar", ["czf", out, "-C", ...operands]);
      expect(await outline(out)).toEqual([{ only: 50 }, []]);
    }
  });

  test.each([
    ["gzip", ".gz", gzipSync],
    ["gzip", "", gzipSync],
    ["zlib", "", deflateSync],
  ])("record files in %s, ending in '%s', loose and zipped", async (_, ending, compress) => {
    const plain = filesOf(makeFolder(files));
    const packed = Object.fromEntries(
      Object.entries(plain).map(([path, bytes]) =>
        path.endsWith(".txt") ? [path, bytes] : [path + ending, compress(bytes)],
      ),
    );
    const expected = await exported(makeFolder(files));
    expect(await exported(makeFolder(packed))).toEqual(expected);
    expect(await exported(fileOf("logs.zip", zip(packed)))).toEqual(expected);
  });
});

test("a gzipped copy beside its original does not double the points", async () => {
  const bytes = Buffer.concat(run().flat());
  const folder = makeFolder({ [EVENT_FILE]: bytes, [`${EVENT_FILE}.gz`]: gzipSync(bytes) });
  expect(await outline(folder)).toEqual([{ ".": 50 }, []]);
});

test("records whose first length spells the gzip signature are not inflated", async () => {
  const padded = (size) => event.value("pad", 0, [field.bytes(99, Buffer.alloc(size))]);
  const first = padded(0x088b1f - (padded(0x080000).length - 16 - 0x080000));
  expect([...first.subarray(0, 3)]).toEqual([0x1f, 0x8b, 8]);
  expect((await outline(makeFolder({ [EVENT_FILE]: [first, run()] })))[0]).toEqual({ ".": 50 });
});

test("a tar's entries beyond 8 GiB are found without reading what lies between", async () => {
  const size = 9 * 2 ** 30;
  const path = fileOf("big.tar", tarHeader("data.bin", size, { isBinary: true }));
  const second = Buffer.concat([paxEntry({ size }), tarHeader("more.bin", 0)]);
  const file = openSync(path, "r+");
  writeSync(file, second, 0, second.length, 512 + size);
  writeSync(file, tar(RUNS), 0, undefined, 512 + 2 * size + second.length);
  closeSync(file);
  const { pool, counts } = countingPool();
  expect(Object.keys((await exported(path, pool)).units)).toEqual(["a", "b", "c"]);
  expect(counts.bytes).toBeLessThan(200_000);
});

test("a .tar.gz is inflated about twice, and from a restart point for a late range", async () => {
  const blob = (seed) => noise(1_200_000, seed);
  const value = (seed) => [field.bytes(8, ...tensor("string", [], [blob(seed)]))];
  const files = Object.fromEntries(
    Array.from({ length: 60 }, (_, i) => [
      `${(i * 37) % 60}/${EVENT_FILE}`,
      [event.value("x", 0, value(i))],
    ]),
  );
  const packed = gzipSync(tar(files), { level: 0 });
  const path = fileOf("logs.tgz", packed);
  const { pool, counts } = countingPool(3);
  const loaded = await load(pool, path);
  expect([loaded.runs.length, await loaded.problems()]).toEqual([60, []]);
  expect(counts.bytes).toBeLessThan(2.6 * packed.length);

  counts.bytes = 0;
  const name = `${(25 * 37) % 60}/${EVENT_FILE}`;
  const { folder } = await pool.survey(await diskFolder(pool, path));
  const pieces = [];
  for await (const piece of pool.bytesOf(await folder.find(name))) pieces.push(piece);
  expect(Buffer.concat(pieces).equals(files[name][0])).toBe(true);
  expect(counts.bytes).toBeGreaterThan(0);
  expect(counts.bytes).toBeLessThan(8e6);
});

describe("archives within a folder", () => {
  test("are not touched if it has runs of its own", async () => {
    const folder = makeFolder({ ...RUNS, "backup.zip": zip(RUNS), "a/dataset.tar.gz": "junk" });
    const { pool, counts } = countingPool();
    const { units, problems } = await exported(folder, pool);
    expect([Object.keys(units), counts.bytes]).toEqual([["a", "b", "c"], 0]);
    expect(problems).toMatchObject([{ code: "not_searched", count: 2 }]);
  });

  test("stand for folders if it has none, unlike the zips of other programs", async () => {
    const one = { [`top/${EVENT_FILE}`]: run() };
    const folder = makeFolder({
      "x.zip": zip(one),
      "x.tar": tar(one),
      "old/y.tgz": gzipSync(tar(one)),
      "arrays.npz": zip(one),
    });
    expect(await outline(folder)).toEqual([
      { "old/y": 50, x: 50, "x.zip": 50 },
      ["unsupported_format arrays.npz"],
    ]);
    await expect(exported(fileOf("model.pt", zip(one)))).rejects.toThrow("nothing to open");
  });

  test("are named and left alone if they are huge tars", async () => {
    const folder = makeFolder({ "dataset.tar": tar(RUNS), "x.zip": zip(RUNS) });
    execFileSync("truncate", ["-s", "50G", join(folder, "dataset.tar")]);
    const runs = { "x/a": 50, "x/b": 50, "x/c": 50 };
    expect(await outline(folder)).toEqual([runs, ["not_searched dataset.tar"]]);
  });
});

describe("a bad entry costs nothing else", () => {
  const B = `b/${EVENT_FILE}`;
  const withB = (change) => zip(RUNS, { alter: (path) => (path === B ? change : {}) });

  test.each([
    [{ flags: 1 }, "encrypted x.zip", "is encrypted"],
    [{ method: 14 }, "unsupported x.zip", "compressed with LZMA"],
    [{ size: 2 ** 31 }, "too_large x.zip", "more than 200 times"],
    [{ offset: 2 ** 31 }, "bad_entry x.zip", "overlaps"],
  ])("%o", async (change, problem, words) => {
    const path = fileOf("x.zip", withB(change));
    expect(await outline(path)).toEqual([{ a: 50, c: 50 }, [problem]]);
    expect((await exported(path)).problems[0].message).toMatch(new RegExp(`'${B}'.*${words}`));
  });

  test("a wrong checksum or size is a notice", async () => {
    const all = { a: 50, b: 50, c: 50 };
    expect(await outline(fileOf("x.zip", withB({ crc: 1 })))).toEqual([all, [`damaged ${B}`]]);
    const [points, problems] = await outline(fileOf("x.zip", withB({ size: 100 })));
    expect([points.a, points.c, problems]).toEqual([50, 50, [`damaged ${B}`]]);
  });

  test("an entry that is read by range is held to the zip's checksum", async () => {
    const bytes = zip(
      { "saved_model.pb": "\x12\x0a\x12\x08\n\x06\n\x01a\x12\x01b" },
      { method: 0, crc: 1 },
    );
    const problems = await (await load(shared, fileOf("x.zip", bytes))).problems();
    expect(problems.map(({ code, path }) => `${code} ${path}`)).toContain("damaged saved_model.pb");
  });

  const large = { dtype: "U8", shape: [65 << 20], bytes: Buffer.alloc(65 << 20) };
  test.each([
    ["saved_model.pb", () => large.bytes],
    ["model.safetensors", () => safetensors({ large })],
  ])("so is a large %s, which has no checksums of its own", async (name, content) => {
    const bytes = zip({ [name]: content() }, { method: 0, crc: 1 });
    const problems = await (await load(shared, fileOf("x.zip", bytes))).problems();
    expect(problems.map(({ message }) => message).join()).toContain("fails the checksum");
  });

  test("paths that lead outside are refused, and links stay inside", async () => {
    const bytes = Buffer.concat([
      tarEntry(`a/${EVENT_FILE}`, run()),
      tarEntry(`a/../../${EVENT_FILE}`, run()),
      tarEntry(`..\\x/${EVENT_FILE}`, run()),
      tarEntry(`hard/${EVENT_FILE}`, "", { type: "1", link: `a/${EVENT_FILE}` }),
      tarEntry(`soft/${EVENT_FILE}`, "", { type: "2", link: `../../${EVENT_FILE}` }),
      TAR_END,
    ]);
    const path = fileOf("x.tar", bytes);
    expect(await outline(path)).toEqual([{ a: 50, hard: 50 }, ["unsafe_path x.tar", "link x.tar"]]);
    expect((await exported(path)).problems[0].count).toBe(2);
  });

  test("a damaged tar header", async () => {
    const bytes = tar(RUNS, "ustar");
    const path = fileOf("x.tar", spoiled(bytes, (bytes.length - 1024) / 3 + 5));
    expect(await outline(path)).toEqual([{ a: 50, c: 50 }, ["damaged x.tar"]]);
  });

  const long = { ...RUNS, [`d/${EVENT_FILE}`]: run(3000) };
  test.each([
    ["x.zip", "damaged", () => zip(long)],
    ["stored.zip", "damaged", () => zip(long, { method: 0, descriptor: "signed" })],
    ["bare.zip", "damaged", () => zip(long, { descriptor: "bare", isZip64: true })],
    ["x.tar", "truncated", () => tar(long)],
    ["x.tgz", "truncated", () => gzipSync(tar(long))],
  ])("%s cut in half gives all before the cut", async (name, code, make) => {
    const bytes = make();
    const [{ d, ...whole }, problems] = await outline(
      fileOf(name, bytes.subarray(0, bytes.length / 2)),
    );
    expect([whole, problems[0]]).toEqual([{ a: 50, b: 50, c: 50 }, `${code} ${name}`]);
    expect(d).toBeGreaterThan(1000);
    expect(d).toBeLessThan(2000);
  });
});

test("a file that inflates without end is refused at the limit", async () => {
  const member = gzipSync(Buffer.alloc(16 << 20));
  const start = gzipSync(
    Buffer.concat([tar(RUNS).subarray(0, -1024), tarHeader("zeros", 2 ** 32)]),
  );
  const path = fileOf("x.tgz", Buffer.concat([start, ...Array(256).fill(member)]));
  const { pool, counts } = countingPool();
  const { units, problems } = await exported(path, pool);
  expect(Object.keys(units)).toEqual(["a", "b", "c"]);
  expect(problems.map(({ code }) => code)).toEqual(["too_large"]);
  expect(counts.bytes).toBeLessThan(3e6);
});

test("a zip of too many entries is refused before they are read", async () => {
  const bytes = zip(RUNS, { isZip64: true });
  const end = bytes.lastIndexOf("PK\x06\x06");
  bytes.writeBigUInt64LE(2_000_000n, end + 32);
  bytes.writeBigUInt64LE(200_000_000n, end + 40);
  await expect(exported(fileOf("x.zip", bytes))).rejects.toThrow("more than 1,000,000 entries");
});

test("another compression is named as the reason", async () => {
  const path = fileOf("logs.tar.xz", Buffer.from("\xfd7zXZ\0rest", "latin1"));
  await expect(exported(path)).rejects.toThrow(
    "logs.tar.xz: is compressed in a way that is not read",
  );
});
