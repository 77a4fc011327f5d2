import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { open } from "../../dist/library/node.js";
import { curtTrace, DUMP_PREFIX, makeDump } from "../support/dumps.mjs";

const MODES = { 4: "FULL_HEALTH", 5: "SHAPE", 7: "FULL_TENSOR" };

async function withReference(name) {
  const { dumps } = JSON.parse(readFileSync(`tests/fixtures/reference/${name}.json`, "utf8"));
  return [(await open(`tests/fixtures/dumps/${name}`)).dump(), dumps[0]];
}

test.each(["cond-branch", "shapes", "full-tensor"])(
  "%s gives what TensorFlow's reader gives",
  async (name) => {
    const [dump, expected] = await withReference(name);
    expect([dump.tensorflowVersion, dump.runId, dump.startTime]).toEqual([
      expected.tensorflow_version,
      expected.tfdbg_run_id,
      expected.starting_wall_time,
    ]);
    expect(Object.fromEntries(dump.devices())).toEqual(expected.devices);
    expect(dump.sourceFiles().map(({ path }) => path)).toEqual(
      expected.source_files.map((file) => file.file_path),
    );
    const graphs = expected.graphs.map((graph) => ({
      id: graph.graph_id,
      name: graph.name ?? "",
      outerId: graph.outer_graph_id,
      innerIds: graph.inner_graph_ids,
    }));
    expect(dump.graphs()).toEqual(graphs);
    expect(dump.outermostGraphs()).toEqual(graphs.slice(0, 1));
    expect(await dump.ops()).toMatchObject(
      expected.graph_ops.map((op) => ({
        opName: op.op_name,
        opType: op.op_type,
        graphId: op.graph_id,
        inputNames: op.input_names ?? [],
        outputTensorIds: op.output_tensor_ids ?? [],
        consumers: op.consumers.map(([outputSlot, opName, inputSlot]) => ({
          outputSlot,
          opName,
          inputSlot,
        })),
      })),
    );
    expect(await dump.executions()).toMatchObject(
      expected.executions.map((execution, index) => ({
        index,
        wallTime: execution.wall_time,
        opType: execution.op_type,
        debugMode: MODES[execution.tensor_debug_mode],
        graphId: execution.graph_id || null,
        inputTensorIds: execution.input_tensor_ids ?? [],
        outputTensorIds: execution.output_tensor_ids ?? [],
        outputs: (
          execution.debug_tensor_values ??
          execution.tensor_values?.map(() => null) ??
          []
        ).map((debugValue) => ({ debugValue })),
      })),
    );
    const digests = expected.graph_execution_traces.map((trace, index) => ({
      index,
      wallTime: trace.wall_time,
      opType: trace.op_type,
      opName: trace.op_name,
      outputSlot: trace.output_slot,
      graphId: trace.graph_id,
    }));
    expect(await dump.traceDigests()).toEqual(digests);
    expect(await dump.traces(1, -1)).toMatchObject(
      expected.graph_execution_traces.slice(1, -1).map((trace, i) => ({
        ...digests[i + 1],
        graphIds: trace.graph_ids,
        tensorId: trace.tensor_id,
        debugValue: trace.debug_tensor_value,
      })),
    );
  },
);

test("whole tensors come only from a dump that stores them", async () => {
  const [dump, expected] = await withReference("full-tensor");
  const plain = ({ dtype, shape, values }) => [
    dtype,
    shape,
    dtype === "string" ? values.length : [...values].flat().map((value) => Number(value) + 0),
  ];
  const compared = [
    [await dump.traceTensor(-1), expected.graph_execution_traces.at(-1).tensor_value],
    ...(await dump.executionTensors(-1)).map((tensor, i) => [
      tensor,
      expected.executions.at(-1).tensor_values[i],
    ]),
  ];
  expect(compared).toHaveLength(8);
  for (const [tensor, reference] of compared) expect(plain(tensor)).toEqual(plain(reference));

  const [other] = await withReference("cond-branch");
  expect([await other.traceTensor(0), await other.executionTensors(0)]).toEqual([null, null]);
  await expect(other.traceTensor(26)).rejects.toMatchObject({ code: "not_found" });
});

test("a trace has the stack of its op, and an execution its own", async () => {
  const [dump] = await withReference("cond-branch");
  const [trace] = await dump.traces(-2);
  const [op, ...others] = await dump.ops({ opType: "Log", graphId: trace.graphId });
  expect([op.opName, others]).toEqual([trace.opName, []]);
  expect(await dump.traceStack(-2)).toEqual(await dump.opStack(op.index));
  const frame = (await dump.executionStack(-1)).findLast(({ path }) =>
    path.endsWith("cond_branch.py"),
  );
  expect((await dump.sourceLines(frame.path, frame.hostName))[frame.line - 1]).toContain(
    "compress(",
  );
});

test("monitors hear of each trace once, whenever they were added and whoever throws", async () => {
  const folder = makeDump({ a: "Add" }, Array(5000).fill(curtTrace("a", false)));
  const logs = await open(folder);
  const dump = logs.dump();
  const [all, fresh, picky] = [[], [], []];
  const remove = dump.addMonitor({ onTrace: ({ index }) => all.push(index) });
  dump.addMonitor(
    { onTrace: ({ index, health }) => fresh.push([index, health.isFinite]) },
    { onlyNew: true },
  );
  dump.addMonitor({
    async onTrace({ index }) {
      picky.push(index);
      if (index === 7) throw new Error("seven");
    },
  });
  await expect(dump.update()).rejects.toThrow("seven");
  await Promise.all([dump.update(), dump.update()]);
  expect([all, fresh]).toEqual([[...Array(5000).keys()], []]);

  remove();
  appendFileSync(join(folder, `${DUMP_PREFIX}.graph_execution_traces`), curtTrace("a", true));
  await logs.reload();
  expect([dump.traceCount, all.length, fresh]).toEqual([5001, 5000, [[5000, false]]]);
  expect(picky).toEqual([...Array(5001).keys()]);
});

test("a monitor hears of executions, and may ask the dump meanwhile", async () => {
  const [dump, expected] = await withReference("full-tensor");
  const counts = [];
  dump.addMonitor({
    onExecution: async ({ index }) => counts.push((await dump.executionTensors(index)).length),
  });
  await dump.update();
  expect(counts).toEqual(expected.executions.map((execution) => execution.tensor_values.length));
});
