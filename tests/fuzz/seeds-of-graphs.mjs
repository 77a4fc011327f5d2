// The seeds of the targets "graph" and "memory".
import { readdirSync, readFileSync } from "node:fs";
import { towers } from "../support/graphs.mjs";
import { field } from "../support/records.mjs";
import { attr, func, GPU, input, integers, node, recordedStep } from "../support/steps.mjs";
import { fixtures, partAt, partsOf, payloadsOf } from "./wire.mjs";

const part = field.bytes;
const graphOf = (nodes, ...functions) =>
  Buffer.concat([...nodes.map((fields) => part(1, ...fields)), part(2, ...functions)]);
const eventsIn = (folder) => fixtures(folder, /tfevents/).flatMap(payloadsOf);

/** For each op type of the fixtures' graphs, one node with the nearest of those that feed it. */
function excerpts(folder) {
  const byType = new Map();
  for (const payload of eventsIn(folder)) {
    const nodes = partsOf(partAt(payload, 4), 1).filter(({ length }) => length < 600);
    const byName = new Map(nodes.map((each) => [String(partAt(each, 1)), each]));
    for (const last of nodes) {
      const near = new Set([last]);
      for (const each of near) {
        for (const name of partsOf(each, 3)) {
          const source = byName.get(String(name).replace(/^\^|:\d+$/g, ""));
          if (source && near.size < 8) near.add(source);
        }
      }
      byType.set(String(partAt(last, 2)), graphOf([...near].map((each) => [each])));
    }
  }
  return [...byType.values()];
}

/** A small graph for the first op of each shape rule, with the attributes that its kind reads. */
function ruleGraphs() {
  const sources = readdirSync("wasm/model/graph").filter((name) => name.startsWith("shape_rules_"));
  const text = sources.map((name) => readFileSync(`wasm/model/graph/${name}`, "utf8")).join("");
  const attributesOf = (op) => ({
    axis: attr.int(0),
    ...(/Conv|Pool/.test(op) && {
      strides: attr.ints([1, 2, 2, 1]),
      ksize: attr.ints([1, 2, 2, 1]),
    }),
    ...(/Split|Unpack/.test(op) && { num_split: attr.int(2), num: attr.int(2) }),
    ...(/Strided/.test(op) && { ellipsis_mask: attr.int(1), shrink_axis_mask: attr.int(2) }),
    ...(/Einsum/.test(op) && { equation: part(2, "a...b,b->...a") }),
  });
  const feeds = [
    input("x", [-1, 4, 4, 2]),
    integers("i", [1]),
    integers("v", [0, 2]),
    integers("w", [1, 0, 3, 2]),
  ];
  return [...text.matchAll(/^ {4}\{"(\w+)/gm)].flatMap(([, op]) =>
    ["x v w v", "w i i i"].map((inputs) =>
      graphOf([
        ...feeds,
        node("y", op, inputs.split(" "), attributesOf(op)),
        node("z", "Pack", ["y", "y"]),
      ]),
    ),
  );
}

const CALLS = graphOf(
  [
    input("x", [-1, 3], { device: GPU }),
    node("a/call", "PartitionedCall", ["x"], { f: attr.func("f"), device: "/cpu:0" }),
    node("a/if", "If", ["x", "a/call"], {
      then_branch: attr.func("g"),
      else_branch: attr.func("f"),
    }),
    node("b/loop", "While", ["a/if", "^x"], { body: attr.func("g") }),
  ],
  func("f", [node("n", "g", ["x"]), node("m", "Exp", ["n:y:0"])], "m:y:0"),
  func("g", [node("n", "Switch", ["x"])], "n:output_true:0"),
);

function kerasModels() {
  const layer = (name, ...inputs) => ({
    class_name: "Dense",
    name,
    config: { units: 2, start: { class_name: "Zeros", config: { seed: 1 } } },
    inbound_nodes: inputs.map((from) => [[from, 0, 0, {}]]),
  });
  const model = (name, layers, rest) => ({
    class_name: "Model",
    config: { name, layers, ...rest },
  });
  const inner = { ...layer("m", "a", "b"), ...model("m", [layer("c"), layer("d")]) };
  const ends = { input_layers: [["a", 0, 0]], output_layers: [["m", 1, 0]] };
  const stored = eventsIn("graphs/keras").map((payload) => partAt(payload, 5, 1, 8, 8));
  return [
    JSON.stringify(model("outer", [layer("a"), layer("b", "a"), inner], ends)),
    ...stored.filter((text) => text[0] === "{".charCodeAt(0)),
  ];
}

export function graphSeeds() {
  const repeats = Array.from({ length: 30 }, (_, i) =>
    node(`s_${i % 6}/n${i}`, "Add", [`s_${(i + 5) % 6}/n${i - 1}`, `s_${(i + 1) % 6}/n${i - 5}`]),
  );
  const saved = Buffer.concat([field.int(1, 1), part(2, part(2, CALLS))]);
  const graphs = [CALLS, saved, graphOf(repeats), Buffer.concat(towers().slice(0, 40))];
  return [
    ...[...graphs, ...excerpts("graphs")].map((graph) => [part(1, graph)]),
    ...kerasModels().map((text) => [part(2, text)]),
  ];
}

export function memorySeeds() {
  const [graph, trace] = payloadsOf(Buffer.concat(recordedStep()));
  return [
    ...[CALLS, ...ruleGraphs(), ...excerpts("memory/logs")].map((each) => [part(1, each)]),
    [part(1, partAt(graph, 4)), part(2, partAt(trace, 8, 2))],
    [part(3, part(4, part(2, CALLS), part(3, CALLS)))],
  ];
}
