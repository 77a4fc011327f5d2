// Small files that once cost far more than their size, or broke a reader. See docs/fuzzing.md.
import { describe, expect, test } from "vitest";
import { diffCheckpoints } from "../../web/engine/checkpoint-diff.ts";
import { bundle, floats } from "../support/bundles.mjs";
import { openFolder } from "../support/engine.mjs";
import { kerasEvent } from "../support/graphs.mjs";
import { makeFolder, makeRuns } from "../support/records.mjs";
import { f32, safetensors } from "../support/safetensors.mjs";
import { attr, func, graphEvent, input, node } from "../support/steps.mjs";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const runOf = async (...records) => (await openFolder(makeRuns({ run: records }))).runs[0];

describe("a projector's config", () => {
  const open = (config) =>
    openFolder(makeFolder({ "projector_config.pbtxt": config, "v.tsv": "1\t2\n" }));
  const refusalOf = async (config) => (await (await open(config)).problems())[0].message;

  test("cannot repeat a long name through a list, nor hold values without end", async () => {
    const list = (count) => `: [${"1,".repeat(count)}1]`;
    expect(await refusalOf("n".repeat(100_000) + list(100_000))).toContain(
      "line 1 has a field's name of more than 100 letters",
    );
    expect(await refusalOf(`n${list(1_000_000)}`)).toContain("more than 1,000,000 values");
  });

  test("may name hundreds of paths of 2,000 parts", async () => {
    const config = `embeddings { tensor_path: "${"a/".repeat(2000)}v.tsv" }\n`.repeat(500);
    const { embeddings } = await (await open(config)).units[0].ask("projector.summary", {});
    expect(embeddings.at(-1).vectors).toBe("v.tsv");
  });
});

describe("a graph", () => {
  test("numbers 30,000 namesakes when all the nearest numbers are taken", async () => {
    const names = [...times(60_000, (i) => `a#${60_000 + i}`), ...times(30_000, () => "a")];
    const run = await runOf(graphEvent(names.map((name) => node(name, "NoOp"))));
    expect(await run.ask("graph.search", { text: "a#120000" })).toMatchObject({ total: 1 });
  });

  test("whose nodes each claim 4,096 outputs of rank 254 has unknown sizes from some point", async () => {
    const parts = times(2000, (i) => node(`u${i}`, "Unpack", ["x"], { num: attr.int(4096) }));
    const run = await runOf(graphEvent([input("x", Array(254).fill(1)), ...parts]));
    const { estimate } = await run.ask("memory.step", {});
    expect(estimate.unknown_from).toEqual(["Unpack"]);
    expect(estimate.unknown_sizes).toBeGreaterThan(1900);
  });

  test("stops inlining a function of 20,000 inputs that is called 20,000 times", async () => {
    const wide = func("f", [node("sum", "AddN", Array(20_000).fill("x"))], "sum:sum:0");
    const calls = times(20_000, (i) => node(`c${i}`, "f", ["x"]));
    const run = await runOf(graphEvent([input("x", [7]), ...calls], [wide]));
    const outputsOf = async (selected) => (await run.ask("graph.detail", { selected })).outputs;
    expect((await outputsOf("c0"))[0]).toContain("7");
    expect((await outputsOf("c19999")).join()).not.toContain("7");
  });

  test("of Keras cannot multiply a long setting by its calls", async () => {
    const layer = {
      class_name: "Lambda",
      config: { name: "f", code: "x".repeat(1_000_000) },
      inbound_nodes: times(100_000, () => []),
    };
    const model = { class_name: "Model", config: { layers: [layer], input_layers: [] } };
    const run = await runOf(kerasEvent(JSON.stringify(model)));
    await expect(run.ask("graph.scene", {})).rejects.toThrow("take over 256 MiB to describe");
  });
});

test("a tensor with an empty name gets a row of its own", async () => {
  const file = safetensors({ "": f32([1, 2]), a: f32([3]) });
  const [checkpoint] = (await openFolder(makeFolder({ "model.safetensors": file }))).checkpoints;
  const { rows } = await checkpoint.ask("tree.rows", { end: 9 });
  const tensors = rows.filter(({ kind }) => kind === "tensor");
  expect(tensors.map(({ name, depth }) => [name, depth])).toEqual([
    ["", 1],
    ["a", 1],
  ]);
});

test("an impossible shape does not keep the other tensors from being compared", async () => {
  const folder = makeFolder(bundle({ bad: floats([], [70, 2n ** 63n - 1n]), good: floats([1]) }));
  const [checkpoint] = (await openFolder(folder)).checkpoints;
  expect((await diffCheckpoints(checkpoint, checkpoint)).counts.same).toBe(1);
});
