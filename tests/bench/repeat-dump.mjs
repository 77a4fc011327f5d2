// Copies a dump with its traces and executions written several times over, since tracing ten
// million would take TensorFlow a quarter of an hour: node repeat-dump.mjs DUMP OUT TIMES
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [dump, out, times] = process.argv.slice(2);
for (const name of readdirSync(dump)) {
  const bytes = readFileSync(join(dump, name));
  const copies = /\.(execution|graph_execution_traces)$/.test(name) ? Number(times) : 1;
  for (let copy = 0; copy < copies; copy++) appendFileSync(join(out, name), bytes);
}
