import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open, writeCheckpoint } from "../../dist/library/node.js";
import { tensorloupe } from "../support/engine.mjs";
import { makeFolder } from "../support/records.mjs";

const SERIES = "tests/fixtures/checkpoints/series";

async function written(values) {
  const prefix = join(makeFolder({}), "ckpt");
  const children = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, { value }]),
  );
  await writeCheckpoint(prefix, { root: { children } });
  return { prefix, checkpoint: (await open(prefix)).checkpoint() };
}

test("tensors and objects are those of the export", async () => {
  const checkpoint = (await open(`${SERIES}/ckpt-9`)).checkpoint();
  const [expected] = (await tensorloupe("export", `${SERIES}/ckpt-9`)).json().checkpoints;
  const listed = await checkpoint.tensors();
  expect(listed.map(({ key }) => key)).toEqual(Object.keys(expected.tensors));
  const spell = (value) =>
    value instanceof Uint8Array ? Buffer.from(value).toString("base64") : Number(value);
  for (const { key, path } of listed) {
    const { dtype, shape, values } = await checkpoint.read(key);
    expect({ dtype, path, shape, values: Array.from(values, spell) }).toEqual(
      expected.tensors[key],
    );
  }
  expect(await checkpoint.objects()).toMatchObject(
    expected.object_graph.map((node) => ({
      children: node.children.map((child) => ({ name: child.local_name, id: child.node_id })),
      attributes: node.attributes.map((attribute) => ({ key: attribute.checkpoint_key })),
      slots: node.slot_variables.map((slot) => ({
        variableId: slot.original_variable_node_id,
        id: slot.slot_variable_node_id,
      })),
    })),
  );
});

test("what was read can be written, in pieces and at once, and compares as the same", async () => {
  const count = 1_500_000;
  const values = {
    big: { dtype: "int32", shape: [count], data: Int32Array.from({ length: count }, (_, i) => i) },
    narrow: {
      dtype: "bfloat16",
      shape: [count],
      data: new Uint16Array(count).fill(0x3f80).fill(0x4000, -1),
    },
    empty: { dtype: "float64", shape: [0, 3], data: new Float64Array() },
    words: { dtype: "string", shape: [2], data: ["é", ""] },
  };
  const { checkpoint } = await written(values);
  const [big, narrow, empty, words] = await Promise.all(
    Object.keys(values).map((key) => checkpoint.read(key)),
  );
  expect(Buffer.from(big.values.buffer).equals(Buffer.from(values.big.data.buffer))).toBe(true);
  expect([...narrow.values.slice(-2), narrow.values.length]).toEqual([1, 2, count]);
  expect([empty.shape, empty.values]).toEqual([[0, 3], new Float64Array()]);
  expect(words.values).toEqual([Uint8Array.of(0xc3, 0xa9), Uint8Array.of()]);

  big.data[3] = 10;
  const copy = await written({ big, narrow, empty, words });
  expect(await checkpoint.diff(copy.checkpoint)).toMatchObject([
    { status: "changed", changedElements: 1, maxAbsDiff: 7 },
  ]);
});

test("damage fails its own tensor alone, and verify() names it and NaN", async () => {
  const float = (value) => ({ dtype: "float32", shape: [], data: Float32Array.of(value) });
  const { prefix } = await written({ a: float(1), b: float(NaN), c: float(3) });
  const data = readFileSync(`${prefix}.data-00000-of-00001`);
  data[0] ^= 1;
  writeFileSync(`${prefix}.data-00000-of-00001`, data);
  const checkpoint = (await open(prefix)).checkpoint();
  await expect(checkpoint.read("a")).rejects.toThrow(/checksum/);
  expect((await checkpoint.read("c")).values[0]).toBe(3);
  expect((await checkpoint.verify()).map(({ key, fault }) => `${key[0]} ${fault}`)).toEqual([
    "a bad_checksum",
    "b nan",
  ]);
});

test("a description that does not fit leaves no file, and none is replaced", async () => {
  const folder = makeFolder({ "taken.index": "mine" });
  const root = (shape) => ({
    children: { v: { value: { dtype: "int8", shape, data: Int8Array.of(1) } } },
  });
  await expect(writeCheckpoint(join(folder, "new"), { root: root([2]) })).rejects.toMatchObject({
    name: "TensorloupeError",
  });
  await expect(writeCheckpoint(join(folder, "taken"), { root: root([1]) })).rejects.toMatchObject({
    code: "exists",
  });
  expect(readdirSync(folder)).toEqual(["taken.index"]);
});

test("a checkpoint that a larger one overwrites is read afresh", async () => {
  const int = (value) => ({ dtype: "int32", shape: [], data: Int32Array.of(value) });
  const [small, large] = [await written({ a: int(1) }), await written({ a: int(2), b: int(3) })];
  const logs = await open(small.prefix);
  expect((await logs.checkpoint().read("a")).values[0]).toBe(1);
  for (const suffix of [".index", ".data-00000-of-00001"]) {
    copyFileSync(large.prefix + suffix, small.prefix + suffix);
  }
  await logs.reload();
  expect((await logs.checkpoint().read("a")).values[0]).toBe(2);
});
