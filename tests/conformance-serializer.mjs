// Serialises the object graph of each checkpoint in a folder of conformance cases again, and
// expects the stored keys and nodes. Usage: node tests/conformance-serializer.mjs CASES
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { startEngine } from "./support/source.mjs";

const GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH";
const cases = process.argv[2];
const engine = await startEngine();

const tensorloupe = (...args) =>
  execFileSync(process.execPath, ["dist/node/cli.js", ...args], {
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
const exported = (path) => JSON.parse(tensorloupe("export", path, "--format", "json")).checkpoints;

function expectedOf(name) {
  const file = join(cases, name, "expected.json");
  const text = existsSync(file) ? readFileSync(file) : gunzipSync(readFileSync(`${file}.gz`));
  return JSON.parse(text).checkpoints;
}

/** From names alone, with the objects in another order: nothing of the answer is handed in. */
async function checkFromNames(nodes) {
  const moved = (id) => (id === 0 ? 0 : nodes.length - id);
  const objects = nodes.map((_, position) => {
    const node = nodes[moved(position)];
    return {
      children: node.children.map((c) => ({ name: c.local_name, object: moved(c.node_id) })),
      attributes: node.attributes.map(({ name, full_name }) => ({ name, full_name })),
      slots: node.slot_variables.map((slot) => ({
        variable: moved(slot.original_variable_node_id),
        name: slot.slot_name,
        object: moved(slot.slot_variable_node_id),
      })),
      saver: node.registered_saver?.name ?? null,
    };
  });
  const stored = nodes.map((node, id) => ({
    object: moved(id),
    keys: node.attributes.map((attribute) => attribute.checkpoint_key),
    saver_path: node.registered_saver?.object_name ?? "",
  }));
  assert.deepEqual((await engine.ask("bundle.serialize", 0, { objects })).nodes, stored);
}

function checkCopy(prefix, expected, before, out) {
  tensorloupe("checkpoint", "extract", prefix, "--out", out);
  const [copy] = exported(out);
  assert.deepEqual(Object.keys(copy.tensors).sort(), Object.keys(expected.tensors).sort());
  for (const [id, node] of (expected.object_graph ?? []).entries()) {
    // Old versions did not write this field.
    node.has_checkpoint_values ??= copy.object_graph[id].has_checkpoint_values;
  }
  assert.deepEqual(copy.object_graph, expected.object_graph);
  assert.deepEqual({ ...copy.tensors, [GRAPH_KEY]: 0 }, { ...before.tensors, [GRAPH_KEY]: 0 });
}

const work = mkdtempSync(join(tmpdir(), "tensorloupe-serializer-"));
let passed = 0;
let failed = 0;
for (const name of readdirSync(cases).filter((entry) => entry.startsWith("ckpt-"))) {
  const input = join(cases, name, "input");
  const originals = exported(input);
  for (const [i, expected] of expectedOf(name).entries()) {
    try {
      if (expected.object_graph) await checkFromNames(expected.object_graph);
      checkCopy(join(input, expected.name), expected, originals[i], join(work, `${name}-${i}`));
      passed++;
    } catch (error) {
      failed++;
      console.log(`FAIL ${name}, ${expected.name}: ${error.message.slice(0, 2000)}`);
    }
  }
}
rmSync(work, { recursive: true });
console.log(`serialiser: ${passed} passed, ${failed} failed`);
process.exit(failed === 0 && passed > 0 ? 0 : 1);
