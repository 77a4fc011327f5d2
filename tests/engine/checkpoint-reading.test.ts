// Sound and damaged checkpoints, through the export.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  bigEndian,
  bundle,
  DATA,
  flipped,
  floats,
  GRAPH_KEY,
  graph,
  strings,
  VALUE,
} from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { field, makeFolder } from "../support/records.mjs";

const FIXTURES = "tests/fixtures/checkpoints";

async function valuesOf(unit) {
  const pieces = [];
  for await (const piece of unit.exportJson(true)) pieces.push(Buffer.from(piece));
  const { tensors } = JSON.parse(Buffer.concat(pieces));
  const plain = ({ dtype, values }) =>
    dtype === "string" ? values.map((text) => Buffer.from(text, "base64").toString()) : values;
  return Object.fromEntries(
    Object.entries(tensors).map(([key, tensor]) => [key, tensor && plain(tensor)]),
  );
}

async function read(files) {
  const loaded = await openFolder(makeFolder(files));
  const values = loaded.checkpoints[0] && (await valuesOf(loaded.checkpoints[0]));
  const problems = await loaded.problems();
  return {
    ...loaded,
    values,
    problems,
    notices: problems.map(({ code, path }) => `${code} ${path}`),
  };
}

const THREE = { a: floats([1, 2]), b: strings(["x", "yz"]), c: floats([3]) };

test("every value equals what TensorFlow reads, whatever the slices and shards", async () => {
  const expected = JSON.parse(readFileSync(`${FIXTURES}/expected.json`, "utf8"));
  const { checkpoints, problems } = await openFolder(FIXTURES);
  expect(checkpoints.map(({ plan }) => plan.name)).toEqual(Object.keys(expected));
  for (const unit of checkpoints)
    expect(await valuesOf(unit)).toMatchObject(expected[unit.plan.name]);
  expect(await problems()).toEqual([]);
});

test("a big-endian checkpoint gives the same numbers", async () => {
  const files = bundle({ a: bigEndian(floats([1.5, -2])) }, { header: [field.int(2, 1)] });
  expect(await read(files)).toMatchObject({ values: { a: [1.5, -2] }, notices: [] });
});

test("the state file gives the order, even with another machine's paths", async () => {
  const checkpoint = String.raw`model_checkpoint_path: "C:\\runs\\ckpt"
    all_model_checkpoint_paths: "/gone/older" all_model_checkpoint_paths: "/gone/ckpt"
    all_model_checkpoint_timestamps: [5, 7.5]`;
  const { checkpoints } = await read({ ...bundle(THREE), checkpoint });
  const { place } = await checkpoints[0].ask("checkpoint.summary", {});
  expect(place).toEqual({ is_latest: true, position: 1, saved_at: 7.5 });
});

describe("damage costs only what it touches", () => {
  test("a bad block", async () => {
    const files = bundle(THREE, { perBlock: 1 });
    const index = flipped(files["ckpt.index"], files["ckpt.index"].indexOf("b\x08\x07"));
    const { values, notices } = await read({ ...files, "ckpt.index": index });
    expect([values, notices]).toEqual([{ a: [1, 2], c: [3] }, ["bad_block ckpt.index"]]);
  });

  test("an index that is cut short", async () => {
    const files = bundle(THREE, { perBlock: 1 });
    const index = files["ckpt.index"].subarray(0, files["ckpt.index"].indexOf("c\x08\x01"));
    const { values, notices } = await read({ ...files, "ckpt.index": index });
    expect([values, notices]).toEqual([{ a: [1, 2], b: ["x", "yz"] }, ["bad_index ckpt.index"]]);
  });

  test.each([
    ["a short data file", (data) => data.subarray(0, -1), "c", "short_file"],
    ["a changed number", (data) => flipped(data, 0), "a", "bad_checksum"],
    ["a changed length of a string", (data) => flipped(data, 8), "b", "bad_checksum"],
  ])("%s", async (_, spoil, lost, code) => {
    const files = bundle(THREE);
    const { values, notices, problems } = await read({ ...files, [DATA]: spoil(files[DATA]) });
    expect(values).toEqual({ a: [1, 2], b: ["x", "yz"], c: [3], [lost]: null });
    expect(notices).toEqual([`${code} ${DATA}`]);
    expect(problems[0].message).toContain(`'${lost}'`);
  });

  test("a missing shard", async () => {
    const names = ["ckpt.index", "ckpt.data-00001-of-00003", "ckpt.data-00002-of-00003"];
    const files = names.map((name) => [name, readFileSync(`${FIXTURES}/sharded/${name}`)]);
    const { values, notices } = await read(Object.fromEntries(files));
    expect(values).toMatchObject({ [`big${VALUE}`]: null, [`small${VALUE}`]: [1.5, 2.5] });
    expect(notices).toEqual(["missing_file ckpt.data-00000-of-00003"]);
  });

  test.each([
    ["a size that is not its shape's", { ...floats([1]), shape: [2] }, "bad_entry"],
    ["a shape that overflows", { dtype: 1, shape: [2 ** 32, 2 ** 32] }, "bad_entry"],
    ["a negative extent", { dtype: 1, shape: [-1] }, "bad_entry"],
    ["more strings than bytes", { ...strings(["a"]), shape: [2 ** 40] }, "bad_entry"],
    ["an offset that wraps in 32 bits", { ...floats([1]), offset: 2 ** 32 }, "short_file"],
    ["an unknown dtype", { ...floats([1]), dtype: 41 }, "unsupported_dtype"],
  ])("%s", async (_, odd, code) => {
    const { values, problems } = await read(bundle({ good: floats([1]), odd }));
    expect([values, problems.map((problem) => problem.code)]).toEqual([
      { good: [1], odd: null },
      [code],
    ]);
  });

  test("an object graph that names an object it lacks, and a garbled state file", async () => {
    const files = bundle({ a: floats([1]), [GRAPH_KEY]: graph([{ children: { a: 9 } }]) });
    const { values, notices } = await read({ ...files, checkpoint: 'model_checkpoint_path: "' });
    expect(values.a).toEqual([1]);
    expect(notices).toEqual(["bad_state_file checkpoint", `bad_object_graph ${DATA}`]);
  });

  test("no flipped bit and no cut changes an answer without a notice", async () => {
    const names = ["ckpt.index", DATA];
    const sound = names.map((name) => readFileSync(`${FIXTURES}/state/${name}`));
    const files = {};
    for (const [i, bytes] of sound.entries()) {
      for (let at = 0; at < bytes.length; at += 5) {
        for (const [how, spoilt] of Object.entries({
          flip: flipped(bytes, at),
          cut: bytes.subarray(0, at),
        })) {
          for (const [j, name] of names.entries())
            files[`${how}-${i}-${at}/${name}`] = i === j ? spoilt : sound[j];
        }
      }
    }
    const expected = await valuesOf((await openFolder(`${FIXTURES}/state`)).checkpoints[0]);
    const loaded = await openFolder(makeFolder(files));
    const answers = new Map();
    for (const unit of loaded.checkpoints)
      answers.set(unit.plan.name.split("/")[0], await valuesOf(unit));
    const noticed = new Set((await loaded.problems()).map(({ path }) => path.split("/")[0]));
    for (const folder of new Set(Object.keys(files).map((path) => path.split("/")[0]))) {
      if (!noticed.has(folder)) expect(answers.get(folder), folder).toEqual(expected);
      for (const [key, values] of Object.entries(answers.get(folder) ?? {})) {
        if (values) expect(values, folder).toEqual(expected[key]);
      }
    }
    expect(noticed.size).toBeGreaterThan(250);
  });
});

describe("other files", () => {
  test("an index without its data lists its tensors and names the file", async () => {
    const { values, notices } = await read({ "ckpt.index": bundle(THREE)["ckpt.index"] });
    expect([values, notices]).toEqual([{ a: null, b: null, c: null }, [`missing_file ${DATA}`]]);
  });

  test("unrelated files that end in .index are passed over", async () => {
    const { checkpoints, notices } = await read({
      ...bundle(THREE),
      "search.index": "IxF2",
      "empty.index": "",
    });
    expect([checkpoints.length, notices]).toEqual([1, []]);
  });

  test("other formats, and data without its index, are named", async () => {
    const { problems } = await read({
      ...bundle(THREE),
      "lost.data-00000-of-00001": "",
      "model.ckpt-100": Buffer.of(0, 0, 40, 10),
      "notes.ckpt": "just text",
    });
    expect(problems.map(({ path, message }) => `${path}: ${message}`)).toEqual(
      [
        /^lost.index: .*missing/,
        /^model.ckpt-100: .*TensorFlow 0.x/,
        /^notes.ckpt: is named like a checkpoint, but/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});
