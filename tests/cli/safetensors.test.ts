import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plainCheckpoint } from "../support/bundles.mjs";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";
import { f32, safetensors, sharded } from "../support/safetensors.mjs";

const checkpoint = (...args) => tensorloupe("checkpoint", ...args);

test("verify follows a trainer's folders in order, and claims no checksum", async () => {
  const folder = makeFolder({
    "checkpoint-9/model.safetensors": safetensors({ "fc.weight": f32([1, 2]) }),
    "checkpoint-10/model.safetensors": safetensors({ "fc.weight": f32([1, Number.NaN]) }),
  });
  const { status, stdout } = await checkpoint("verify", folder);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^checkpoint-9\/model.safetensors: OK: 1 tensor/);
  expect(stdout).not.toContain("checksums match");
  expect(stdout).toContain("the first bad one is checkpoint-10/model.safetensors");
});

test.each([
  ["a shard is missing", (files) => delete files["model-00002-of-00002.safetensors"], /FAILED/],
  [
    "a dtype may hide a NaN",
    (files) => {
      const b = { dtype: "F8_E8M0", shape: [1], bytes: Buffer.of(255) };
      files["model-00002-of-00002.safetensors"] = safetensors({ b });
    },
    /INCOMPLETE/,
  ],
])("verify does not pass when %s", async (_, spoil, verdict) => {
  const files = sharded({ a: f32([1]) }, { b: f32([2]) });
  spoil(files);
  const { status, stdout } = await checkpoint("verify", makeFolder(files));
  expect(status).toBe(1);
  expect(stdout).toMatch(verdict);
});

test("verify fails on a file that a dying job left empty, even beside a sound one", async () => {
  const folder = makeFolder({ "a.safetensors": safetensors({ w: f32([1]) }), "b.safetensors": "" });
  const { status, stderr } = await checkpoint("verify", folder);
  expect(status).toBe(1);
  expect(stderr).toMatch(/b\.safetensors.*empty/);
});

test("diff compares values, also across formats", async () => {
  const folder = makeFolder({
    ...plainCheckpoint("old", { w: Float32Array.of(3, 4), same: Float32Array.of(1) }),
    "new.safetensors": safetensors({ w: f32([3, 5]), same: f32([1]) }),
    "newer.safetensors": safetensors({ w: f32([3, 5]), same: f32([2]) }),
  });
  const changes = async (...names) => {
    const { json } = await checkpoint("diff", ...names.map((name) => join(folder, name)), "--json");
    return json()
      .tensors.filter(({ status }) => status !== "same")
      .map(({ key, relative_change }) => [key, relative_change]);
  };
  expect(await changes("old", "new.safetensors")).toEqual([["w", 0.2]]);
  expect(await changes("new.safetensors", "newer.safetensors")).toEqual([["same", 1]]);
});

test("convert joins the shards that an index names, and refuses when one is missing", async () => {
  const files = sharded({ a: f32([1]) }, { b: f32([2, 3]) });
  const convert = async () => {
    const out = join(makeFolder({}), "whole.safetensors");
    const index = join(makeFolder(files), "model.safetensors.index.json");
    return { out, ...(await checkpoint("convert", index, "--out", out)) };
  };
  const whole = readFileSync((await convert()).out);
  const headerEnd = 8 + whole.readUInt32LE();
  expect(JSON.parse(whole.toString("utf8", 8, headerEnd))).toEqual({
    __metadata__: { format: "pt" },
    a: { dtype: "F32", shape: [1], data_offsets: [0, 4] },
    b: { dtype: "F32", shape: [2], data_offsets: [4, 12] },
  });
  expect(whole.subarray(headerEnd)).toEqual(f32([1, 2, 3]).bytes);

  delete files["model-00002-of-00002.safetensors"];
  expect(await convert()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("1 of 2 shards"),
  });
});

test("verify fails a download that broke off before the index, but checks a shard that is named", async () => {
  const FIRST = "model-00001-of-00002.safetensors";
  const folder = makeFolder({ [FIRST]: safetensors({ a: f32([1]) }), "config.json": "{}" });
  const stderr = expect.stringContaining("only 1 of this model's 2 shards");
  expect(await checkpoint("verify", folder)).toMatchObject({ status: 1, stderr });
  expect(await checkpoint("verify", join(folder, FIRST))).toMatchObject({ status: 0, stderr });
});

test("diff does not call the tensors of a missing shard added", async () => {
  const whole = sharded({ a: f32([1]) }, { b: f32([2]) });
  const { "model-00002-of-00002.safetensors": _, ...part } = whole;
  const { json } = await checkpoint("diff", makeFolder(part), makeFolder(whole), "--json");
  expect(json().counts).toMatchObject({ added: 0, unreadable: 1, same: 1 });
});

test("different models are no series, and a folder stands for the last of its only one", async () => {
  const models = makeFolder({
    "llama-7b/model.safetensors": safetensors({ w: f32([Number.NaN]) }),
    "llama-13b/model.safetensors": safetensors({ w: f32([1, 2]) }),
  });
  expect((await checkpoint("verify", models, "--json")).json().series).toEqual([]);
  expect((await checkpoint("diff", models, models)).status).toBe(2);
  const steps = makeFolder({
    "checkpoint-9/model.safetensors": safetensors({ w: f32([1]) }),
    "checkpoint-10/model.safetensors": safetensors({ w: f32([2]) }),
  });
  expect((await checkpoint("diff", steps, steps)).stderr).toContain("latest, checkpoint-10/");
});
