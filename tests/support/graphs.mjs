// Writes GraphDefs, and the events that carry graphs.
import { event, field, metadata, record, START_TIME, tensor } from "./records.mjs";

/** A node of a graph. `attributes` maps names to the fields of their values. */
export const node = (name, op, inputs = [], attributes = {}) =>
  field.bytes(
    1,
    field.bytes(1, name),
    field.bytes(2, op),
    ...inputs.map((input) => field.bytes(3, input)),
    ...Object.entries(attributes).map(([key, value]) =>
      field.bytes(5, field.bytes(1, key), field.bytes(2, value)),
    ),
  );

export const graphDef = (nodes) => Buffer.concat(nodes);

export const graphEvent = (nodes) =>
  record(field.double(1, START_TIME), field.bytes(4, graphDef(nodes)));

export const metaGraphEvent = (nodes) =>
  record(field.double(1, START_TIME), field.bytes(9, field.bytes(2, graphDef(nodes))));

export const kerasEvent = (text) =>
  event.value("keras", 0, [
    metadata("graph_keras_model"),
    field.bytes(8, ...tensor("string", [], [text])),
  ]);

/** Each node feeds the next. */
export const chain = (count, nameOf) =>
  Array.from({ length: count }, (_, i) => node(nameOf(i), "Relu", i > 0 ? [nameOf(i - 1)] : []));

/** 50,000 nodes: 20 stages of 50 blocks of 50 ops, with an edge around each block. */
export function towers() {
  const types = ["MatMul", "BiasAdd", "Relu", "Reshape", "Mul"];
  const nameOf = (i) =>
    `stage_${Math.floor(i / 2500)}/block_${Math.floor(i / 50) % 50}/${types[i % 5]}_${i % 50}`;
  return Array.from({ length: 50_000 }, (_, i) =>
    node(
      nameOf(i),
      types[i % 5],
      [i - 1, i % 50 === 49 ? i - 50 : -1].filter((at) => at >= 0).map(nameOf),
    ),
  );
}
