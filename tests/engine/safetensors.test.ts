import { renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scanCheckpoint } from "../../web/engine/checkpoint-health.ts";
import { tar, zip } from "../support/archives.mjs";
import { cappedPool, exportOf, readFiles } from "../support/damage.mjs";
import { openFolder } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors, sharded, withHeader } from "../support/safetensors.mjs";

const pool = cappedPool();
const FILE = "m.safetensors";
const TWO = { a: f32([1, 2]), b: f32([3]) };

/** The values of each checkpoint's tensors, by name and key, and the notices. */
async function read(files) {
  const found = {};
  const { problems } = await readFiles(pool, files, async (unit) => {
    const { tensors } = await exportOf(unit);
    found[unit.plan.name] = Object.fromEntries(
      Object.entries(tensors).map(([key, tensor]) => [key, tensor?.values ?? null]),
    );
  });
  return { found, codes: problems.map(({ code }) => code), problems };
}

test("dtypes are read by their names, at any alignment", async () => {
  const of = (dtype, ...bytes) => ({ dtype, shape: [], bytes: Buffer.from(bytes) });
  const file = safetensors({
    bool: of("BOOL", 1),
    bf16: of("BF16", 0xc0, 0x3f),
    e4m3: of("F8_E4M3", 0x7e),
    e5m2: of("F8_E5M2", 0x3e),
    f16: of("F16", 0x00, 0xc1),
    i8: of("I8", 0xff),
    u16: of("U16", 0xff, 0xff),
    none: f32([], [0, 3]),
  });
  expect(await read({ [FILE]: file })).toMatchObject({
    found: {
      [FILE]: {
        bool: [true],
        bf16: [1.5],
        e4m3: [448],
        e5m2: [1.5],
        f16: [-2.5],
        i8: [-1],
        u16: [65535],
        none: [],
      },
    },
    codes: [],
  });
});

test.each([
  ["an unknown dtype", (b) => Object.assign(b, { dtype: "F8_E4M3FNUZ" }), "unsupported_dtype"],
  ["a shape that its bytes do not fit", (b) => Object.assign(b, { shape: [2] }), "bad_entry"],
  ["a negative extent", (b) => Object.assign(b, { shape: [-1, -1] }), "bad_entry"],
  ["a shape that overflows", (b) => Object.assign(b, { shape: [2 ** 32, 2 ** 32] }), "bad_entry"],
  ["offsets the wrong way round", (b) => b.data_offsets.reverse(), "bad_entry"],
  ["no offsets", (b) => delete b.data_offsets, "bad_entry"],
])("%s costs only that tensor's values", async (_, spoil, code) => {
  const { found, codes } = await read({ [FILE]: safetensors(TWO, null, ({ b }) => spoil(b)) });
  expect(found).toEqual({ [FILE]: { a: [1, 2], b: null } });
  expect(codes).toEqual([code]);
});

test("an offset past 4 GB does not wrap round to other values", async () => {
  const far = ({ b }) => Object.assign(b, { data_offsets: [2 ** 32, 2 ** 32 + 4] });
  const { found, codes } = await read({ [FILE]: safetensors(TWO, null, far) });
  expect(found[FILE].b).toBeNull();
  expect(codes).toContain("short_file");
});

test("of two tensors that share bytes, neither is believed", async () => {
  const overlap = ({ b }) => Object.assign(b, { data_offsets: [4, 8] });
  const { found } = await read({ [FILE]: safetensors(TWO, null, overlap) });
  expect(found[FILE]).toEqual({ a: null, b: null });
});

test("a file that is cut keeps the tensors before the cut", async () => {
  const { found, problems } = await read({ [FILE]: safetensors(TWO).subarray(0, -1) });
  expect(found[FILE]).toEqual({ a: [1, 2], b: null });
  expect(problems).toMatchObject([{ code: "short_file", path: FILE }]);
});

test("bytes that a copy as text added are noticed", async () => {
  const { codes } = await read({ [FILE]: Buffer.concat([safetensors(TWO), Buffer.from("\r")]) });
  expect(codes).toEqual(["stray_bytes"]);
});

test.each([
  ["empty", Buffer.alloc(0), /empty/],
  ["cut within its header", safetensors(TWO).subarray(0, 30), /within its header/],
  ["not JSON", withHeader('{"a":{"data_offsets"'), /not JSON/],
  ["nested without end", withHeader(`{"a":${"[".repeat(1e6)}`), /not JSON/],
  ["past the format's limit", Buffer.from("\x01\xe1\xf5\x05\0\0\0\0{}", "latin1"), /100 MB/],
  [
    "a pointer of Git LFS",
    Buffer.from(
      `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`,
    ),
    /git lfs pull/,
  ],
])("a file that is %s is refused with the cause", async (_, bytes, cause) => {
  const { found, problems } = await read({ [FILE]: bytes });
  expect(found).toEqual({});
  expect(problems).toMatchObject([{ path: FILE, message: expect.stringMatching(cause) }]);
});

test("files are known by their content, and one without tensors is not listed", async () => {
  const { found, codes } = await read({
    "weights.bin": safetensors(TWO),
    "m (1).safetensors": safetensors(TWO),
    "tokens.bin": Buffer.alloc(100, 7),
    "notes.safetensors": safetensors({}, { format: "pt" }),
  });
  expect(Object.keys(found).sort()).toEqual(["m (1).safetensors", "weights.bin"]);
  expect(codes).toEqual([]);
});

const INDEX = "model.safetensors.index.json";
const SECOND = "model-00002-of-00002.safetensors";
const shards = () => sharded({ a: TWO.a }, { b: TWO.b });

test("shards are one checkpoint, also in a zip and after an editor added a byte order mark", async () => {
  const files = shards();
  files[INDEX] = `\ufeff${files[INDEX]}\r\n`;
  for (const folder of [files, { "x.zip": zip(files) }]) {
    const { found, codes } = await read(folder);
    expect([Object.values(found), codes]).toEqual([[{ a: [1, 2], b: [3] }], []]);
  }
});

test.each([
  ["missing", (files) => delete files[SECOND], "missing_file"],
  ["empty", (files) => Object.assign(files, { [SECOND]: "" }), "bad_header"],
  ["of another save", (files) => Object.assign(files, { [SECOND]: safetensors({}) }), "bad_index"],
])("a shard that is %s costs only its tensors", async (_, spoil, code) => {
  const files = shards();
  spoil(files);
  expect(await read(files)).toMatchObject({ found: { [INDEX]: { a: [1, 2] } }, codes: [code] });
});

test("a tensor in two shards is taken from the one that the index names", async () => {
  const files = sharded({ a: TWO.a, b: f32([9]) }, { b: TWO.b });
  expect(await read(files)).toMatchObject({
    found: { [INDEX]: { b: [3] } },
    codes: ["duplicate_key"],
  });
});

test("the shards of a damaged index open one by one", async () => {
  const { found, codes } = await read({ ...shards(), [INDEX]: '{"weight_map": {' });
  expect(Object.values(found)).toEqual([{ a: [1, 2] }, { b: [3] }]);
  expect(codes).toEqual(["bad_index"]);
});

test("an index cannot name a file outside its folder", async () => {
  const weight_map = { a: "../private.safetensors" };
  const { found } = await read({
    [`model/${INDEX}`]: JSON.stringify({ weight_map }),
    "private.safetensors": safetensors(TWO),
  });
  expect(found[`model/${INDEX}`]).toEqual({});
});

test("the index of a variant joins its shards", async () => {
  const { [INDEX]: index, ...files } = shards();
  const { found } = await read({ ...files, "model.safetensors.index.fp16.json": index });
  expect(Object.values(found)).toEqual([{ a: [1, 2], b: [3] }]);
});

test("the markers in Hugging Face's cache are no lost checkpoints", async () => {
  const marks = { [`m/.no_exist/1/${FILE}`]: "", [`m/.no_exist/1/${INDEX}`]: "" };
  const { found, codes } = await read({ ...marks, [FILE]: safetensors(TWO) });
  expect([Object.keys(found), codes]).toEqual([[FILE], []]);
});

test("an index brings no file along that is not safetensors", async () => {
  const files = {
    [INDEX]: JSON.stringify({ weight_map: { a: "notes.txt" } }),
    "notes.txt": "private",
  };
  const { answers } = await readFiles(pool, files, (unit) => unit.plan.files);
  expect(Object.values(answers)).toEqual([[INDEX]]);
});

test.each([
  ["a file", FILE, (bytes) => bytes],
  ["an archive", "m.tar", (bytes) => tar({ [FILE]: bytes })],
])(
  "%s that is saved again while it is open does not give the new values as the old",
  async (_, name, pack) => {
    const saved = (value) => pack(safetensors({ w: f32(new Float32Array(100_000).fill(value)) }));
    const folder = makeFolder({ [name]: saved(1), next: saved(2) });
    const [unit] = (await openFolder(join(folder, name))).checkpoints;
    utimesSync(join(folder, "next"), 1, 1);
    renameSync(join(folder, "next"), join(folder, name));
    expect((await scanCheckpoint(unit)).tensors).toMatchObject([
      { status: "unreadable", problem: { message: expect.stringContaining("written again") } },
    ]);
  },
);
