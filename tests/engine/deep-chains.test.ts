// The stack of the WebAssembly has 1 MB, so each of these would overflow it by recursion, or hang
// by work for every pair of links.
import { expect, test } from "vitest";
import { bundle, floats, GRAPH_KEY, strings } from "../support/bundles.mjs";
import { curtTrace, DUMP_PREFIX } from "../support/dumps.mjs";
import { openFolder } from "../support/engine.mjs";
import { graphDef, kerasEvent, node } from "../support/graphs.mjs";
import { field, makeFolder, makeRuns, record } from "../support/records.mjs";
import * as steps from "../support/steps.mjs";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const unitOf = async (folder) => (await openFolder(folder)).units[0];

const dumpedGraph = (id, outer = "") =>
  record(field.bytes(8, field.bytes(1, id), field.bytes(2, id), field.bytes(6, outer)));

const dumpedOp = (graph, type, name, ...inputs) =>
  record(
    field.bytes(
      7,
      ...[field.bytes(1, type), field.bytes(2, name), field.bytes(4, graph)],
      ...inputs.map((input) => field.bytes(6, input)),
      ...[field.int(7, 1), field.int(9, 0)],
    ),
  );

function dumpOf(graphs, traces = []) {
  const files = {
    metadata: record(field.bytes(3, field.bytes(1, "2.19.1"))),
    graphs,
    graph_execution_traces: traces,
  };
  const named = Object.entries(files).map(([suffix, bytes]) => [`${DUMP_PREFIX}.${suffix}`, bytes]);
  return unitOf(makeFolder(Object.fromEntries(named)));
}

test("a ring of 30,000 nodes is drawn and followed", async () => {
  const count = 30_000;
  const ring = times(count, (i) => node(`n${i}`, "Relu", [`n${(i + 1) % count}`]));
  const model = await unitOf(makeFolder({ "ring.pb": graphDef(ring) }));
  const scene = await model.ask("graph.scene", { selected: "n7", reach: "both" });
  expect(scene.nodes).toBe(count);
  expect(scene.boxes[scene.selected].key).toBe("n7");
});

const WIDE = 100_000;

test("an op with 100,000 inputs is drawn and costed", async () => {
  const names = times(WIDE, (i) => `x${i % 1000}`);
  const inputs = names.slice(0, 1000).map((name) => steps.input(name, [4]));
  const run = await unitOf(
    makeRuns({ run: [steps.graphEvent([...inputs, steps.node("sum", "AddN", names)])] }),
  );
  const scene = await run.ask("graph.scene", { selected: "sum", reach: "both" });
  expect(scene.nodes).toBe(1001);
  expect((await run.ask("memory.step", {})).slowest[0].name).toBe("sum");
});

test("the origin is found among the 100,000 inputs of a dumped op", async () => {
  const names = times(WIDE, (i) => `x${i}`);
  const sum = [field.bytes(1, "AddN"), field.bytes(2, "sum"), field.bytes(4, "g")];
  const inputs = Buffer.concat(names.map((name) => field.bytes(6, name)));
  const dump = await dumpOf(
    [
      dumpedGraph("g"),
      names.map((name) => dumpedOp("g", "Sqrt", name)),
      record(field.bytes(7, ...sum, inputs, field.int(7, 1), field.int(9, 0))),
    ],
    [names.map((name, i) => curtTrace(name, i % 2 === 1)), curtTrace("sum", true)],
  );
  expect((await dump.ask("dump.why", {})).origin.digest.op_name).toBe("x1");
});

test("5,000 functions that each call the next are inlined 64 deep", async () => {
  const call = (callee) =>
    steps.node("c", "PartitionedCall", ["x"], { f: steps.attr.func(callee) });
  const functions = times(5000, (i) => steps.func(`f${i}`, [call(`f${i + 1}`)], "c:output:0"));
  const graph = steps.graphEvent([steps.input("x", [4]), call("f0")], functions);
  const run = await unitOf(makeRuns({ run: [graph] }));
  const { slowest } = await run.ask("memory.step", {});
  expect(slowest[0].function).toBe("f63");
});

test("a Keras model nested 20,000 deep is refused", async () => {
  const opening = '{"class_name":"Sequential","config":{"layers":[';
  const text = opening.repeat(20_000) + "]}}".repeat(20_000);
  const run = await unitOf(makeRuns({ run: [kerasEvent(text)] }));
  await expect(run.ask("graph.scene", {})).rejects.toThrow("not the JSON of a Keras model");
});

test("a chain of 20,000 outer graphs is cut at 1,000, and labels stay short", async () => {
  const dump = await dumpOf(
    times(20_000, (i) => [
      dumpedGraph(`g${i}`, i ? `g${i - 1}` : ""),
      dumpedOp(`g${i}`, "Neg", "n"),
    ]),
  );
  expect((await dump.ask("dump.graphs", {})).at(-1)).toMatchObject({ name: "g19999", depth: 999 });
  const { label } = (await dump.ask("graph.list", {})).at(-1);
  expect(label).toBe(["…", ...times(12, (i) => `g${19_988 + i}`)].join(" › "));
});

test("outer graphs that run into a cycle are each named once", async () => {
  const outers = { tail: "a", a: "b", b: "c", c: "a", self: "self" };
  const dump = await dumpOf(
    Object.entries(outers).map(([id, outer]) => [dumpedGraph(id, outer), dumpedOp(id, "Neg", "n")]),
  );
  expect((await dump.ask("graph.list", {})).map(({ label }) => label)).toEqual([
    "c › b › a › tail",
    "c › b › a",
    "a › c › b",
    "b › a › c",
    "self",
  ]);
});

test("the origin is found behind a chain of 10,000 ops that each have a use", async () => {
  const links = times(10_000, (i) => [
    ["Neg", `n${i + 1}`, `n${i}`],
    ["Abs", `use${i}`, `n${i + 1}`],
  ]).flat();
  const ops = [["Sqrt", "n0"], ...links];
  const dump = await dumpOf(
    [dumpedGraph("g"), ops.map((op) => dumpedOp("g", ...op))],
    ops.map(([, name]) => curtTrace(name, true)),
  );
  const { origin, verdict } = await dump.ask("dump.why", {});
  expect(origin.digest.op_name).toBe("n0");
  expect(verdict.caveats.join()).toContain("too many bad values to follow each one back");
});

test("a slot is found in a chain of 50,000 objects that each have one", async () => {
  const depth = 50_000;
  const objects = times(depth, (i) =>
    field.bytes(1, field.bytes(1, field.int(1, (i + 1) % depth), field.bytes(2, "n"))),
  );
  const slots = times(depth - 1, (i) =>
    field.bytes(3, field.int(1, depth - 1 - i), field.bytes(2, "m"), field.int(3, depth + i)),
  );
  objects[0] = field.bytes(1, objects[0].subarray(2), Buffer.concat(slots));
  const graph = Buffer.concat([...objects, ...slots.map(() => field.bytes(1))]);
  const checkpoint = await unitOf(
    makeFolder(bundle({ [GRAPH_KEY]: strings([graph], []), w: floats([1]) })),
  );
  const branches = (path) => checkpoint.ask("checkpoint.save_branches", { path });
  expect(await branches("n/.OPTIMIZER_SLOT//m")).toEqual({ count: 0, first: [] });
  await expect(branches("n/.OPTIMIZER_SLOT//v")).rejects.toThrow("there is no slot");
});
