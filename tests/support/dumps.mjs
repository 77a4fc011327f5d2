// Dumps of sizes that no fixture could have.
import { field, makeFolder, record, tensor } from "./records.mjs";

export const DUMP_PREFIX = "tfdbg_events.1700000000.trainer-0";

const debugEvent = (number, ...fields) => record(field.bytes(number, ...fields));

/** A trace of op `name` in graph "g". `stored` is the fields of its tensor. */
export const trace = (name, mode, stored) =>
  debugEvent(
    10,
    field.bytes(1, "g"),
    field.bytes(2, name),
    field.int(4, mode),
    field.bytes(5, ...stored),
  );

export const curtTrace = (name, isBad) =>
  trace(name, 2, tensor("float64", [2], Float64Array.of(0, isBad ? 1 : 0)));

/** A dump with one graph whose ops are given as names to types. */
export function makeDump(ops, traces) {
  const creations = Object.entries(ops).map(([name, type], id) =>
    debugEvent(
      7,
      field.bytes(1, type),
      field.bytes(2, name),
      field.bytes(4, "g"),
      field.int(7, 1),
      field.int(9, id),
    ),
  );
  const files = {
    metadata: debugEvent(3, field.bytes(1, "2.19.1"), field.bytes(3, "run")),
    source_files: "",
    stack_frames: "",
    graphs: [debugEvent(8, field.bytes(1, "g"), field.bytes(2, "step")), creations],
    execution: "",
    graph_execution_traces: traces,
  };
  return makeFolder(
    Object.fromEntries(
      Object.entries(files).map(([suffix, content]) => [`${DUMP_PREFIX}.${suffix}`, content]),
    ),
    "dump",
  );
}
