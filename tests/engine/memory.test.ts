import { describe, expect, test } from "vitest";
import { analyseMemory, describeFit, memoryReport } from "../../web/engine/memory.ts";
import { openFolder } from "../support/engine.mjs";
import { field, makeRuns, tensor } from "../support/records.mjs";
import {
  attr,
  CPU,
  chainGraph,
  func,
  GPU,
  graphEvent,
  input,
  integers,
  node,
  traceEvent,
  trainingGraph,
  variableNodes,
} from "../support/steps.mjs";

const FIXTURES = "tests/fixtures/memory/logs";
const openRun = async (...records) => (await openFolder(makeRuns({ run: records }))).runs[0];
const openFixture = async (name) => (await openFolder(`${FIXTURES}/${name}`)).units[0];
const estimateOf = async (nodes, functions?, options?) =>
  memoryReport(await openRun(graphEvent(nodes, functions)), options);

/** Every tensor of a step that is ever alive on its first device, by name. */
async function allTensors(unit, source) {
  const tensors = new Map();
  for (let time_us = 0; time_us !== null; ) {
    const instant = await unit.ask("memory.instant", { source, at: { time_us, count: 500 } });
    for (const each of instant.tensors) tensors.set(`${each.producer.name}:${each.slot}`, each);
    time_us = instant.next_us;
  }
  return tensors;
}

test("the peak of a random trace is that of counting every microsecond", async () => {
  let state = 1;
  const below = (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
  const some = (most, make) => Array.from({ length: below(most + 1) }, (_, i) => make(i));
  const cases = Array.from({ length: 150 }, () =>
    Array.from({ length: 12 }, (_, i) => ({
      name: `op${i + 10}`,
      device: below(2) ? CPU : GPU,
      start: below(40),
      duration: below(5),
      outputs: some(3, () => below(9) * 2 ** 30),
      inputs: some(3, () => `${below(5) ? "" : "^"}op${below(13) + 10}:${below(3)}`),
      swapped: some(1, () => below(3)),
    })),
  );
  const runs = cases.map((ops, i) => [
    String(i),
    [
      graphEvent(
        ops.map((op) => node(op.name, "Op", op.inputs, { _swap_to_host: attr.ints(op.swapped) })),
      ),
      traceEvent("step", ops, [CPU, GPU]),
    ],
  ]);
  const opened = await openFolder(makeRuns(Object.fromEntries(runs)));
  expect(opened.runs).toHaveLength(cases.length);
  for (const run of opened.runs) {
    const ops = cases[Number(run.plan.name)];
    const holds = (user, name) =>
      user.inputs.some(
        (each, i) => each === name && !(user.device === GPU && user.swapped.includes(i)),
      );
    const aliveAt = (device, now) =>
      ops
        .filter((op) => op.device === device && op.start <= now)
        .flatMap((op) =>
          op.outputs.map((bytes, output_id) => ({ node: op.name, output_id, bytes })),
        )
        .filter(({ node, output_id }) =>
          ops.some(
            (user) =>
              now <= user.start + user.duration &&
              (user.name === node || holds(user, `${node}:${output_id}`)),
          ),
        );
    const expected = [CPU, GPU].map((device) => {
      let peak = { peak_bytes: 0, live_tensors: [] };
      for (let now = 0; now < 45; now++) {
        const live_tensors = aliveAt(device, now);
        const peak_bytes = live_tensors.reduce((sum, { bytes }) => sum + bytes, 0);
        if (peak_bytes > peak.peak_bytes) peak = { peak_bytes, live_tensors };
      }
      return [device, peak];
    });
    expect((await memoryReport(run)).traces.step).toEqual(Object.fromEntries(expected));
  }
});

describe("the estimate", () => {
  test("has a peak between its bounds, which follows the batch past 32 bits", async () => {
    const report = await memoryReport(await openRun(chainGraph()), { batch: 2_000_000 });
    expect(report.static[CPU]).toMatchObject({
      peak_bytes: 24e9,
      best_case_bytes: 16e9,
      worst_case_bytes: 24e9,
    });
    expect(report.estimate).toMatchObject({ batch: 2_000_000, unknown_sizes: 0, tensors: 3 });
  });

  test("finds the largest batch that fits, to the byte", async () => {
    const run = await openRun(chainGraph());
    const fit = async (budget) => (await memoryReport(run, { budget })).budget;
    expect(await fit(12_000 * 777)).toMatchObject({ largest_batch: 777, fits: true });
    expect(await fit(12_000 * 777 - 1)).toMatchObject({ largest_batch: 776 });
    expect(await fit(11_999)).toMatchObject({
      largest_batch: null,
      fits: false,
      peak_bytes: 12_000,
    });
  });

  test("copies a tensor once to a device that needs it twice", async () => {
    const device = "/gpu:0";
    const report = await estimateOf([
      input("x", [1000], { device: "/cpu:0" }),
      node("a", "Exp", ["x"], { device }),
      node("b", "Mul", ["x", "a"], { device }),
    ]);
    expect(Object.keys(report.static)).toEqual([CPU, GPU]);
    expect(report.static[CPU].peak_bytes).toBe(4000);
    expect(report.static[GPU].live_tensors.map(({ node }) => node)).toEqual([
      "a",
      "b",
      "x (to GPU:0)",
    ]);
  });

  test("counts what it cannot size, and names the op at which that began", async () => {
    const { estimate } = await estimateOf([
      input("x", [5]),
      node("a", "Mystery", ["x"]),
      node("b", "Exp", ["a"]),
    ]);
    expect(estimate).toMatchObject({ unknown_sizes: 2, unknown_from: ["Mystery"], batch: null });
  });

  test("takes stored shapes for an op without a rule, and carries the batch into them", async () => {
    const _output_shapes = attr.shapes([-1, 7]);
    const nodes = [input("x", [-1, 5]), node("a", "Mystery", ["x"], { _output_shapes })];
    expect((await estimateOf(nodes, [], { batch: 10 })).static[CPU].peak_bytes).toBe(480);
  });

  test("counts a list that a loop fills at its full length", async () => {
    const element_dtype = attr.type(1);
    const report = await estimateOf(
      [
        input("x", [-1, 10]),
        integers("rounds", [100]),
        node("empty", "EmptyTensorList", ["absent", "rounds"], { element_dtype }),
        node("kept", "TensorListPushBack", ["empty", "x"], { element_dtype }),
      ],
      [],
      { batch: 2 },
    );
    expect(report.static[CPU].live_tensors).toContainEqual({
      node: "kept",
      output_id: 0,
      bytes: 8000,
    });
  });

  test("ends on cycles, on recursion and on calls that double at each level", async () => {
    const call = (name, from, callee) =>
      node(name, "PartitionedCall", [from], { f: attr.func(callee) });
    const doubling = Array.from({ length: 40 }, (_, i) =>
      func(
        `f${i}`,
        [call("a", "x", `f${i + 1}`), call("b", "a:output:0", `f${i + 1}`)],
        "b:output:0",
      ),
    );
    const report = await estimateOf(
      [
        input("x", [10]),
        node("merge", "Merge", ["x", "next"]),
        node("next", "NextIteration", ["merge"]),
        node("hen", "AddN", ["merge", "egg"]),
        node("egg", "Neg", ["hen"]),
        call("self", "egg", "self"),
        call("many", "self", "f0"),
        node("end", "AddN", ["egg", "many", "absent", "x:2000000000"]),
      ],
      [func("self", [call("again", "x", "self")], "again:output:0"), ...doubling],
    );
    expect(report.estimate.targets).toContain("end");
    expect(report.static[CPU].peak_bytes).toBeGreaterThanOrEqual(80);
  }, 60_000);

  test("bears a chain of 20,000 reshapes", async () => {
    const chain = Array.from({ length: 20_000 }, (_, i) =>
      node(`n${i + 1}`, "Reshape", [`n${i}`, "flat"]),
    );
    const report = await estimateOf([input("n0", [2, 3]), integers("flat", [-1]), ...chain]);
    expect(report.estimate).toMatchObject({ tensors: 20_002, unknown_sizes: 0 });
  });
});

describe("a budget", () => {
  const answer = async (unit, budget) => {
    const [{ step, fit }] = await analyseMemory(unit, { budget });
    return describeFit(step, fit, budget);
  };

  test("counts variables and slots all the time, and a read of one only once", async () => {
    const run = await openRun(trainingGraph());
    // At the peak the weights' gradient is alive with x and y.
    const total = (batch) => 12e6 + 4e6 + 8000 * batch;
    const report = await memoryReport(run, { budget: total(500) });
    expect(report.static[CPU]).toMatchObject({ variable_bytes: 12e6, total_bytes: total(1) });
    expect(report.static[CPU].peak_bytes).toBe(8e6 + 8000);
    expect(report.budget).toMatchObject({
      largest_batch: 500,
      total_bytes: total(500),
      peak_bytes: 8e6 + 8000 * 500,
      covers: "training_step",
      is_lower_bound: false,
    });
    expect((await memoryReport(run, { budget: total(500) - 1 })).budget.largest_batch).toBe(499);
    expect(await answer(run, 10e6)).toBe(
      "Not even a batch of 1 fits in 10 MB: the training step needs 16 MB, of which variables hold 12 MB.",
    );
  });

  test("counts each variable once on its own device, whether or not the step uses it", async () => {
    const [cpu, gpu] = [{ device: "/cpu:0" }, { device: "/gpu:0" }];
    const shared_name = field.bytes(2, "twice");
    const old = { dtype: attr.type(1), shape: attr.shape([1000]), ...cpu };
    const report = await estimateOf(
      [
        input("x", [1000], gpu),
        node("old", "VariableV2", [], old),
        node("old/read", "Identity", ["old"], cpu),
        ...variableNodes("average", [5000], cpu),
        ...["a", "b"].flatMap((name) => variableNodes(name, [100], { shared_name, ...gpu })),
        node("y", "Mul", ["x", "old/read"], gpu),
      ],
      [],
      { budget: 20_000 },
    );
    expect(report.static[CPU]).toMatchObject({ variable_bytes: 24_000, total_bytes: 24_000 });
    // The GPU holds x, y and its copy of the variable.
    expect(report.static[GPU]).toMatchObject({ variable_bytes: 400, total_bytes: 12_400 });
    expect(report.budget).toMatchObject({ fits: false, total_bytes: 24_000, peak_bytes: 12_000 });
  });

  test("holds a frozen graph's weights all the time", async () => {
    const weights = (name) =>
      node(name, "Const", [], {
        dtype: attr.type(1),
        value: field.bytes(8, ...tensor("float32", [2000], new Float32Array(2000))),
      });
    const { budget } = await estimateOf(
      [
        input("x", [1]),
        ...["a", "b", "unused"].map(weights),
        node("y", "Dot", ["x", "a"], { _output_shapes: attr.shapes([1]) }),
        node("z", "Dot", ["y", "b"], { _output_shapes: attr.shapes([1]) }),
      ],
      [],
      { budget: 16_000 },
    );
    expect(budget).toMatchObject({ fits: false, variable_bytes: 16_000 });
  });

  test("takes a captured variable's size from its read, and no iterator for a variable", async () => {
    const handle = (name) => node(name, "_Arg", [], { T: attr.type(20) });
    const read = { dtype: attr.type(1), _output_shapes: attr.shapes([250]) };
    const { estimate } = await estimateOf([
      ...[handle("w"), handle("iterator")],
      node("w/read", "ReadVariableOp", ["w"], read),
    ]);
    expect(estimate).toMatchObject({ variable_bytes: 1000, has_unsized_variables: false });
  });

  test("is not said to hold training if the graph has only a forward pass", async () => {
    const averaging = node("update", "AssignSubVariableOp", ["mean", "x"]);
    const run = await openRun(
      graphEvent([input("x", [-1]), ...variableNodes("mean", [1]), averaging]),
    );
    expect(await answer(run, 404)).toMatch(
      /is 100, for the forward pass alone.*cannot tell what training needs/,
    );
    const gradient = await estimateOf([input("x", [1]), node("g", "TanhGrad", ["x", "x"])]);
    expect(gradient.estimate.kind).toBe("gradients");
  });

  test("only rules batches out if the size of a tensor is unknown", async () => {
    const run = await openRun(graphEvent([input("tokens", [-1, -1])]));
    const { budget } = await memoryReport(run, { budget: 400 });
    expect(budget).toMatchObject({ fits: null, largest_batch: null, batch_limit: 100 });
    expect(await answer(run, 400)).toMatch(/^A batch above 100 is too large for 400 B/);
  });

  test("is not said to be enough for a PyTorch graph, which lacks its weights", async () => {
    const [run] = (await openFolder("tests/fixtures/graphs/torch")).runs;
    const { budget } = await memoryReport(run, { budget: 16e9 });
    expect(budget).toMatchObject({
      fits: null,
      largest_batch: null,
      covers: "forward_pass",
      is_lower_bound: true,
    });
    expect(await answer(run, 16e9)).toMatch(/^It is not known if 16 GB is enough.*its weights/);
  });

  test.each([
    ["session", "training_step"],
    ["function", "training_step"],
    ["keras", "training_step"],
    ["saved", "forward_pass"],
  ])("knows TensorFlow's graph '%s' for a %s, and its variables", async (name, kind) => {
    const { estimate } = await memoryReport(await openFixture(name), { static: true });
    expect(estimate).toMatchObject({ kind, has_unsized_variables: false });
    expect(estimate.variable_bytes).toBeGreaterThan(0);
  });
});

test("a recorded step has its graph's variables beside its peak", async () => {
  const ops = [
    { name: "w/read", start: 0, duration: 1, outputs: [4e6] },
    { name: "y", start: 2, duration: 1, outputs: [4000] },
  ];
  const { traces } = await memoryReport(await openRun(trainingGraph(), traceEvent("t", ops)));
  expect(traces.t[CPU]).toMatchObject({
    peak_bytes: 4_004_000,
    variable_bytes: 12e6,
    total_bytes: 12_004_000,
  });
});

test("a recorded step's variables are where their ops ran, though they are never read", async () => {
  const ops = ["w", "w/m", "w/v"].map((name, start) => ({
    name,
    device: GPU,
    start,
    duration: 1,
    outputs: [],
  }));
  const y = { name: "y", device: GPU, start: 4, duration: 1, outputs: [4000] };
  const { traces } = await memoryReport(
    await openRun(trainingGraph(), traceEvent("t", [...ops, y])),
  );
  expect(traces.t[GPU]).toMatchObject({ variable_bytes: 12e6, total_bytes: 12_004_000 });
});

describe("with graphs from TensorFlow", () => {
  test("the batch gives every tensor the shape that it had in a real step", async () => {
    const run = await openFixture("session");
    const real = await allTensors(run, { origin: "trace" });
    const estimated = await allTensors(run, { origin: "graph", batch: 64 });
    const names = [...estimated.keys()].filter((name) => real.has(name));
    const types = (tensors) =>
      names.map((name) => [name, tensors.get(name).dtype, tensors.get(name).shape]);
    expect(names.length).toBeGreaterThan(100);
    expect(types(estimated)).toEqual(types(real));
    expect([...estimated.keys()].filter((name) => name.includes("random_normal"))).toEqual([]);
  });

  test.each([
    ["function", "hidden0/add:0", [50, 512]],
    ["keras", "conv2d_1/Relu:0", [50, 14, 14, 8]],
    ["saved", "conv2d_1_1/Relu:0", [50, 14, 14, 8]],
  ])("the batch carries through the calls of %s", async (name, tensor, shape) => {
    const unit = await openFixture(name);
    const [{ origin, series }] = await unit.ask("memory.choices", {});
    const source = { origin, series, batch: 50 };
    expect((await unit.ask("memory.step", source)).estimate.unknown_sizes).toBe(0);
    const found = [...(await allTensors(unit, source))].filter(([each]) => each.endsWith(tensor));
    expect(found.map(([, each]) => each.shape)).toEqual([shape]);
  });
});
