// Writes graphs and traced steps.
import { field, record, START_TIME, tensor } from "./records.mjs";

export const CPU = "/job:localhost/replica:0/task:0/device:CPU:0";
export const GPU = "/job:localhost/replica:0/task:0/device:GPU:0";

const dimensions = (shape) => shape.map((size) => field.bytes(2, field.int(1, size)));

/** The values of attributes. */
export const attr = {
  int: (value) => field.int(3, value),
  ints: (values) => field.bytes(1, ...values.map((value) => field.int(3, value))),
  type: (dtype) => field.int(6, dtype),
  shape: (shape) => field.bytes(7, ...dimensions(shape)),
  shapes: (...shapes) => field.bytes(1, ...shapes.map((s) => field.bytes(7, ...dimensions(s)))),
  func: (name) => field.bytes(10, field.bytes(1, name)),
};

/** The fields of a NodeDef. */
export const node = (name, op, inputs = [], { device = "", ...attributes } = {}) => [
  field.bytes(1, name),
  field.bytes(2, op),
  ...inputs.map((input) => field.bytes(3, input)),
  field.bytes(4, device),
  ...Object.entries(attributes).map(([key, value]) =>
    field.bytes(5, field.bytes(1, key), field.bytes(2, value)),
  ),
];

export const input = (name, shape, rest) =>
  node(name, "Placeholder", [], { dtype: attr.type(1), shape: attr.shape(shape), ...rest });

export const integers = (name, values) =>
  node(name, "Const", [], {
    dtype: attr.type(3),
    value: field.bytes(8, ...tensor("int32", [values.length], Int32Array.from(values))),
  });

/** A function from one float32 `x` to `result`. */
export const func = (name, nodes, result) =>
  field.bytes(
    1,
    field.bytes(
      1,
      field.bytes(1, name),
      field.bytes(2, field.bytes(1, "x"), field.int(3, 1)),
      field.bytes(3, field.bytes(1, "y"), field.int(3, 1)),
    ),
    ...nodes.map((fields) => field.bytes(3, ...fields)),
    field.bytes(4, field.bytes(1, "y"), field.bytes(2, result)),
  );

export const graphEvent = (nodes, functions = []) =>
  record(
    field.double(1, START_TIME),
    field.bytes(
      4,
      Buffer.concat(nodes.map((fields) => field.bytes(1, ...fields))),
      field.bytes(2, ...functions),
    ),
  );

/** Each op is `{ name, device, start, duration, outputs }`, with a size in bytes for each slot. */
export function traceEvent(tag, ops, idleDevices = []) {
  const output = (bytes, slot) =>
    field.bytes(
      7,
      field.int(1, slot),
      field.bytes(
        3,
        field.int(1, 4),
        field.bytes(2, ...dimensions([bytes])),
        field.bytes(4, field.int(2, bytes)),
      ),
    );
  const stats = ({ name, device = CPU, start, duration, outputs }) =>
    field.bytes(
      1,
      field.bytes(1, device),
      field.bytes(
        2,
        field.bytes(1, name),
        field.int(2, START_TIME * 1e6 + start),
        field.int(4, duration),
        ...outputs.map(output),
      ),
    );
  const idle = idleDevices.map((device) => field.bytes(1, field.bytes(1, device)));
  return record(
    field.double(1, START_TIME),
    field.bytes(8, field.bytes(1, tag), field.bytes(2, field.bytes(1, ...ops.map(stats), ...idle))),
  );
}

/** On the GPU, `net/first/kept` waits from 100 µs to 900 µs, through a peak of 9 GB at 400 µs. */
export function recordedStep() {
  const ops = [
    ["feed", [], 0, 50, 1e6, CPU],
    ["net/first/kept", ["feed"], 60, 40, 5e9],
    ["net/second/wide", [], 200, 100, 3e9],
    ["net/second/slow", ["net/second/wide"], 400, 300, 1e9],
    ["loss", ["net/first/kept", "net/second/slow"], 900, 99, 4],
  ];
  return [
    graphEvent(ops.map(([name, inputs]) => node(name, "Exp", inputs))),
    traceEvent(
      "step7",
      ops.map(([name, , start, duration, bytes, device = GPU]) => ({
        ...{ name, device, start, duration },
        outputs: [bytes],
      })),
    ),
  ];
}

/** A float32 variable, and the node `NAME/read` that reads it. */
export const variableNodes = (name, shape, rest = {}) => [
  node(name, "VarHandleOp", [], { dtype: attr.type(1), shape: attr.shape(shape), ...rest }),
  node(`${name}/read`, "ReadVariableOp", [name], { dtype: attr.type(1), ...rest }),
];

/** Adam on 4 MB of weights, so 12 MB of variables. An example takes 4,000 bytes in each tensor. */
export const trainingGraph = () =>
  graphEvent([
    input("x", [-1, 1000]),
    ...["w", "w/m", "w/v"].flatMap((name) => variableNodes(name, [1000, 1000])),
    node("y", "MatMul", ["x", "w/read"]),
    node("gradients/w", "MatMul", ["x", "y"], { transpose_a: field.int(5, 1) }),
    node("train", "ResourceApplyAdam", ["w", "w/m", "w/v", "gradients/w"]),
  ]);

/** Its peak is three tensors of 4,000 bytes an example. */
export const chainGraph = (batch = -1) =>
  graphEvent([input("x", [batch, 1000]), node("a", "Exp", ["x"]), node("b", "Tanh", ["a"])]);
