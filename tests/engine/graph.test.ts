import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runJob } from "../../web/engine/job.ts";
import { openFolder } from "../support/engine.mjs";
import {
  chain,
  graphDef,
  graphEvent,
  kerasEvent,
  metaGraphEvent,
  node,
} from "../support/graphs.mjs";
import { field, makeFolder, makeRuns, tensor } from "../support/records.mjs";

const FIXTURES = "tests/fixtures/graphs";

async function graphIn(path, of = {}) {
  const { units } = await openFolder(path);
  const unit = units[0];
  return {
    unit,
    scene: (request = {}) => unit.ask("graph.scene", { of, ...request }),
    detail: (selected) => unit.ask("graph.detail", { of, selected }),
  };
}
const graphOf = (nodes, of = {}) => graphIn(makeRuns({ run: [graphEvent(nodes)] }), of);
const kerasOf = (model) => graphIn(makeRuns({ run: [kerasEvent(model)] }));
const keysOf = (scene) => scene.boxes.map(({ key }) => key);
const inputsOf = async (graph, name) =>
  (await graph.detail(name)).inputs.listed.map((at) => at.name);
const boxOf = (scene, key) => scene.boxes.find((box) => box.key === key);

test("only graphs count as models, and other .pb files cause no notice", async () => {
  const folder = makeFolder({
    "frozen.pb": graphDef(chain(3, (i) => `n${i}`)),
    "saved/saved_model.pb": readFileSync(`${FIXTURES}/saved/saved_model.pb`),
    "saved/fingerprint.pb": readFileSync(`${FIXTURES}/saved/fingerprint.pb`),
    "saved/keras_metadata.pb": field.bytes(1, field.bytes(3, "root"), field.bytes(4, "_tf_keras")),
    "renamed.pb": readFileSync(`${FIXTURES}/saved/saved_model.pb`),
    "host.xplane.pb": field.bytes(1, field.int(1, 1), field.bytes(2, "/host:CPU")),
    "host.kernel_stats.pb": field.bytes(1, field.bytes(1, "Kernel"), field.int(2, 32)),
    "step.hlo_proto.pb": field.bytes(1, field.bytes(1, "jit_step"), field.bytes(2, "main.7")),
    "empty.pb": "",
  });
  const { units, problems } = await openFolder(folder);
  expect(units.map(({ plan }) => `${plan.kind} ${plan.name}`)).toEqual([
    "model frozen.pb",
    "model renamed.pb",
    "model saved/saved_model.pb",
    "profile host.xplane.pb",
  ]);
  expect(await problems()).toEqual([]);
});

test.each([`${FIXTURES}/saved`, `${FIXTURES}/traced`, "tests/fixtures/dumps/cond-branch"])(
  "in %s, a search enters functions, and each match can be selected",
  async (path) => {
    const { unit } = await graphIn(path);
    const graphs = await unit.ask("graph.list", {});
    const outer = graphs.find((_, i) => graphs[i + 1]?.label.includes("›")) ?? graphs[0];
    const { listed } = await unit.ask("graph.search", { of: { graph: outer.name }, text: "" });
    expect(listed.filter(({ within }) => within.includes("cond_true")).length).toBeGreaterThan(1);
    for (const { name, functions } of listed) {
      const of = { graph: outer.name, function: functions.at(-1) ?? "" };
      expect((await unit.ask("graph.scene", { of, selected: name })).selected, name).not.toBeNull();
    }
  },
);

test("only a SavedModel is entered, as far as the function that does its work", async () => {
  const entrance = async (path) => (await graphIn(path)).unit.ask("graph.entrance", {});
  expect((await entrance(`${FIXTURES}/saved`)).at(-1)).toMatch(/^__inference___call___\d+$/);
  const frozen = makeFolder({ "frozen.pb": graphDef(chain(3, (i) => `n${i}`)) });
  expect(await entrance(frozen)).toEqual([]);
});

test("a model that is cut short says so", async () => {
  const cut = readFileSync(`${FIXTURES}/saved/saved_model.pb`).subarray(0, 5000);
  const graph = await graphIn(makeFolder({ "saved_model.pb": cut }));
  await expect(graph.scene()).rejects.toThrow(/saved_model.pb.*cut short or damaged/);
});

test("a run without a graph shows that of its meta graph", async () => {
  const graph = await graphIn(makeRuns({ run: [metaGraphEvent(chain(2, (i) => `n${i}`))] }));
  expect(keysOf(await graph.scene())).toEqual(["n0", "n1"]);
});

test("a training graph shows the model, with gradients, optimiser and saver beside it", async () => {
  const graph = await graphIn(`${FIXTURES}/session`);
  const scene = await graph.scene({ selected: "save" });
  const model = ["features", "hidden1/", "hidden2/", "logits/", "loss/"].map((key) =>
    boxOf(scene, key),
  );
  expect(model.map(({ y }) => y)).toEqual(model.map(({ y }) => y).sort((a, b) => a - b));
  const right = Math.max(...model.map(({ x, width }) => x + width));
  for (const key of ["gradients/", "Adam/", "save/", "init"]) {
    expect(boxOf(scene, key).x).toBeGreaterThan(right);
    expect(boxOf(scene, key).hidden_links).toBeGreaterThan(2);
  }
  expect(scene.jumps.map(({ from }) => scene.boxes[from].key)).toContain("hidden1/");
  expect(scene.lines.map(({ label }) => label)).toContain("?×32");
  expect(scene.colourings).toEqual(["op_type", "device", "time", "memory"]);
  // 8 rows of 32 floats.
  expect(await graph.detail("hidden1/Relu")).toMatchObject({
    bytes: 1024,
    outputs: ["float32 ?×32"],
  });
});

test("Keras 3: nested models are scopes, and a shared layer has a node for each call", async () => {
  const graph = await graphIn(`${FIXTURES}/keras`);
  expect(await inputsOf(graph, "block1_add")).toEqual(["block0_add", "block1_norm"]);
  expect(await inputsOf(graph, "shared")).toEqual(["pool"]);
  expect(await inputsOf(graph, "shared (call 2)")).toEqual(["reader/gru"]);
  expect(await inputsOf(graph, "join")).toEqual(["shared", "shared (call 2)"]);
  const stem = await graph.detail("stem");
  expect(stem.outputs).toEqual(["float32 ?×16×16×8"]);
  expect(stem.attributes).toContainEqual({ name: "kernel_size", text: "[3,3]", is_tensor: false });
});

test("Keras 2: lists of references, keywords, a nested model's offset and a bare NaN", async () => {
  const layer = (class_name, name, inbound_nodes, config = {}) => ({
    class_name,
    name,
    config: { name, ...config },
    inbound_nodes,
  });
  const inner = {
    layers: [
      layer("InputLayer", "in", []),
      layer("Dense", "left", [[["in", 0, 0, {}]]]),
      layer("Dense", "right", [[["in", 0, 0, {}]]]),
    ],
    input_layers: [["in", 0, 0]],
    output_layers: [
      ["left", 0, 0],
      ["right", 0, 0],
    ],
  };
  const config = {
    layers: [
      layer("InputLayer", "a", [], { batch_input_shape: [null, 4], dtype: "float32" }),
      layer("InputLayer", "b", []),
      layer("Functional", "twin", [[["a", 0, 0, {}]], [["b", 0, 0, {}]]], inner),
      layer("TFOpLambda", "sum", [["twin", 1, 0, { y: ["twin", 2, 1] }]], { fill: "BARE" }),
    ],
    input_layers: [
      ["a", 0, 0],
      ["b", 0, 0],
    ],
    output_layers: [["sum", 0, 0]],
  };
  const graph = await kerasOf(
    JSON.stringify({ class_name: "Functional", config }).replace('"BARE"', "NaN"),
  );
  expect(await inputsOf(graph, "sum")).toEqual(["twin/left", "twin (call 2)/right"]);
  expect(await inputsOf(graph, "twin (call 2)/in")).toEqual(["b"]);
  expect((await graph.detail("a")).outputs).toEqual(["float32 ?×4"]);
  expect((await graph.detail("sum")).attributes[0].text).toBe("NaN");
});

test.each(["{", "[]", "[".repeat(100_000)])(
  "Keras JSON that is no model is refused (%#)",
  async (text) => {
    await expect((await kerasOf(text)).scene()).rejects.toThrow(
      /byte.*not the JSON of a Keras model/,
    );
  },
);

test("a function has nodes for its arguments and results, and its constants can be read", async () => {
  const top = await graphIn(`${FIXTURES}/saved`);
  const { name } = (await top.detail("")).functions.find((entry) => entry.name.includes("call__"));
  const body = await graphIn(`${FIXTURES}/saved`, { function: name });
  expect(await inputsOf(body, "MatMul")).toEqual(["rows", "MatMul/ReadVariableOp"]);
  expect(
    (await body.detail("cond")).functions.map(({ label }) => label.replace(/\d+$/, "")),
  ).toEqual(["cond_false_", "cond_true_"]);
  expect((await body.detail("add")).inputs.listed[1]).toMatchObject({
    name: "offsets",
    note: "[1.5, 2.5, 3.5]",
  });
  const constant = { function: name, node: "offsets", attribute: "value" };
  expect((await runJob(body.unit, "tensor.statistics", { constant })).mean).toBe(2.5);
  await expect((await graphIn(`${FIXTURES}/saved`, { function: "x" })).scene()).rejects.toThrow(
    "no function 'x'",
  );
});

test("constants are merged into their consumers unless simplifying is off", async () => {
  const value = field.bytes(8, ...tensor("float32", [], Float32Array.of(0.1)));
  const nodes = [
    node("x", "Placeholder"),
    node("y/rate", "Const", [], { value }),
    node("y", "Mul", ["x", "y/rate"]),
  ];
  const scene = await (await graphOf(nodes)).scene({ selected: "y/rate" });
  expect(keysOf(scene)).toEqual(["x", "y"]);
  expect(scene.boxes[scene.selected]).toMatchObject({ key: "y", merged: 1 });
  const plain = await (await graphOf(nodes, { simplifies: false })).scene({ selected: "y/rate" });
  expect(keysOf(plain)).toContain("y/rate");
});

test("repeats collapse, unless others stand between them", async () => {
  const run = await (
    await graphOf([...chain(30, (i) => `layer_${i}`), ...chain(8, (i) => "abcdefgh"[i])])
  ).scene();
  expect(run.boxes.find(({ kind }) => kind === "series").title).toBe("layer_0 … layer_29");
  const woven = await (await graphOf(chain(30, (i) => `${i % 2 ? "norm" : "conv"}_${i}`))).scene();
  expect(woven.boxes.map(({ kind }) => kind)).toEqual(Array(30).fill("node"));
});

test("tracing marks what lies upstream and downstream, and nothing else", async () => {
  const graph = await graphOf([...chain(5, (i) => "abcde"[i]), node("other", "Relu", ["a"])]);
  const sides = async (reach) =>
    Object.fromEntries(
      (await graph.scene({ selected: "c", reach })).boxes.flatMap(({ key, side }) =>
        side === "none" ? [] : [[key, side]],
      ),
    );
  expect(await sides("neighbours")).toEqual({ b: "upstream", d: "downstream" });
  expect(await sides("both")).toEqual({
    a: "upstream",
    b: "upstream",
    d: "downstream",
    e: "downstream",
  });
});

test("cycles, repeated and empty names, missing inputs and endless scopes lose no node", async () => {
  const deep = "s/".repeat(5000);
  const graph = await graphOf([
    node("a", "Add", ["b", "a", "gone:1"]),
    node("b", "Add", ["a"]),
    node("b", "Neg", ["^a"]),
    node("", "Neg", ["b"]),
    node("/", "Neg"),
    node(`${deep}x`, "Neg", ["a"]),
    node(`${deep}y`, "Neg", [`${deep}x`]),
  ]);
  const scene = await graph.scene({ selected: `${deep}y` });
  expect(scene.boxes.filter(({ kind }) => kind === "node")).toHaveLength(7);
  expect((await graph.detail("a")).inputs.listed[2]).toMatchObject({ name: "gone:1", type: "" });
});

function expectTidy(scene) {
  const { boxes, lines } = scene;
  const faults = [];
  const meet = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const holds = (a, b) =>
    a.x <= b.x && a.y <= b.y && b.x + b.width <= a.x + a.width && b.y + b.height <= a.y + a.height;
  for (const [i, box] of boxes.entries()) {
    if (!holds(boxes[box.parent] ?? { ...scene, x: 0, y: 0 }, box))
      faults.push(`${box.key} sticks out`);
    for (const other of boxes.slice(i + 1)) {
      if (other.parent === box.parent && meet(box, other))
        faults.push(`${box.key} is on ${other.key}`);
    }
  }
  const near = (a, b) => Math.abs(a - b) <= 1.5;
  for (const { route, has_arrow } of lines) {
    const [x, y] = route.slice(-2);
    const arrives = has_arrow
      ? boxes.some(
          (box) =>
            !box.is_open &&
            x >= box.x &&
            x <= box.x + box.width &&
            (y === box.y || y === box.y + box.height),
        )
      : lines.some((next) => near(next.route[0], x) && near(next.route[1], y));
    if (!arrives) faults.push(`a line ends at ${x}, ${y}`);
    for (let i = 2; i < route.length; i += 2) {
      const [x0, y0, x1, y1] = route.slice(i - 2, i + 2);
      const hull = {
        x: Math.min(x0, x1),
        y: Math.min(y0, y1) + 1,
        width: Math.abs(x1 - x0),
        height: Math.abs(y1 - y0) - 2,
      };
      const hit = hull.height > 0 && boxes.find((box) => !box.is_open && meet(hull, box));
      if (hit) faults.push(`a line crosses ${hit.key}`);
    }
  }
  expect(faults).toEqual([]);
}

async function unfolded(graph) {
  let scene = await graph.scene();
  for (;;) {
    const closed = scene.boxes
      .filter((box) => box.kind !== "node" && !box.is_open)
      .map(({ key }) => key);
    if (closed.length === 0) return scene;
    scene = await graph.scene({ toggled: [...scene.toggled, ...closed] });
  }
}

test.each(readdirSync(FIXTURES))("%s, unfolded, has no overlap and no loose line", async (name) => {
  expectTidy(await unfolded(await graphIn(`${FIXTURES}/${name}`)));
});

test("nor have random graphs with scopes and cycles", async () => {
  let state = 1;
  const below = (bound) => {
    state = (state * 48271) % 0x7fffffff;
    return state % bound;
  };
  for (let round = 0; round < 24; round++) {
    const names = Array.from({ length: 2 + below(60) }, (_, i) =>
      [
        ...Array.from({ length: below(3) }, () => "pqr"[below(3)]),
        "n".repeat(1 + below(20)) + i,
      ].join("/"),
    );
    const inputs = (i) =>
      Array.from(
        { length: below(3) },
        () => (below(9) ? "" : "^") + names[below(below(8) ? i + 1 : names.length)],
      );
    const graph = await graphOf(
      names.map((name, i) => node(name, "Add", inputs(i))),
      { simplifies: round % 2 === 0 },
    );
    expectTidy(await graph.scene());
    const scene = await unfolded(graph);
    expect(scene.boxes.filter(({ kind }) => kind === "node")).toHaveLength(names.length);
    expectTidy(scene);
  }
});

test("two rows that are wired in reverse are drawn without a crossing", async () => {
  const tops = ["a", "b", "c", "d"];
  const nodes = [
    node("root", "Relu"),
    ...tops.map((name) => node(name, "Relu", ["root"])),
    node("w", "Add", ["a", "c"]),
    node("x", "Add", ["c", "b"]),
    node("y", "Add", ["b", "d"]),
  ];
  const { boxes } = await (await graphOf(nodes)).scene();
  const row = boxes.filter(({ key }) => tops.includes(key)).sort((a, b) => a.x - b.x);
  expect(["acbd", "dbca"]).toContain(row.map(({ key }) => key).join(""));
});
