// Checkpoints written from descriptions. described_test.py builds the same objects in Python.
import { join } from "node:path";
import { importSource, startEngine } from "../support/source.mjs";

const floats = (shape, ...values) => ({ dtype: "float32", shape, data: Float32Array.from(values) });
const variable = (value, name = "Variable") => ({ value, name });

function training() {
  const kernel = variable(floats([2, 2], 1, 2, 3, 4), "kernel");
  const bias = variable(floats([2], 5, 6), "bias");
  const unsaved = variable(floats([], 0));
  const slot = (of, name, value) => ({ variable: of, name, slot: variable(value, name) });
  const optimizer = {
    slots: [
      slot(bias, "m/1", floats([2], 15, 16)),
      slot(unsaved, "m/1", floats([], 0)),
      slot(kernel, "v", floats([2, 2], 21, 22, 23, 24)),
      slot(kernel, "m/1", floats([2, 2], 11, 12, 13, 14)),
    ],
  };
  const model = { children: { kernel, bias, empty: {} } };
  model.children.itself = model;
  return { root: { children: { model, optimizer, tied: { children: [bias] } } } };
}

function values() {
  async function* counting() {
    const buffer = new Int32Array(100_000);
    for (let first = 0; first < 1_500_000; first += buffer.length) {
      for (let i = 0; i < buffer.length; i++) buffer[i] = first + i;
      yield buffer;
    }
  }
  const words = ["", "día", Uint8Array.of(0, 255), "x".repeat(300)];
  const children = new Map([
    ["a/b.c", variable({ dtype: "int64", shape: [], data: BigInt64Array.of(2n ** 62n + 1n) })],
    ["half", variable({ dtype: "bfloat16", shape: [2], data: Uint16Array.of(0x3f80, 0xc000) })],
    ["none", variable(floats([0, 3]))],
    ["pair", { tensors: { low: floats([], 1), high: floats([], 2) } }],
    ["progress", { pythonState: '{"epoch": 3}' }],
    ["streamed", variable({ dtype: "int32", shape: [1500, 1000], data: counting() })],
    ["words", variable({ dtype: "string", shape: [2, 2], data: words })],
  ]);
  return { root: { children } };
}

const escaped = () => ({ root: { tensors: { "a.b/c": floats([], 1) } } });

function registered() {
  const parts = [floats([2], 1, 2), floats([2], 3, 4)];
  const banks = parts.map(() => ({ saver: "Interop.BankSaver" }));
  const save = (objects) =>
    new Map([...objects].map(([path, bank]) => [`${path}/held`, parts[banks.indexOf(bank)]]));
  const children = { banks: { children: banks }, plain: variable(floats([], 7)) };
  return { root: { children }, savers: { "Interop.BankSaver": save } };
}

export async function writeDescribed(folder) {
  const engine = await startEngine();
  const { writeCheckpoint } = await importSource("./web/engine/write-checkpoint.ts");
  const { writeBundle } = await importSource("./web/node/new-files.ts");
  for (const describe of [training, values, escaped, registered]) {
    await writeBundle(join(folder, describe.name), await writeCheckpoint(engine, describe()));
  }
}
