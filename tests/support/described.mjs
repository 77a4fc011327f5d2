// Checkpoints for tests, written from descriptions by the real WebAssembly.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Host } from "../../web/engine/host.ts";
import { writeCheckpoint } from "../../web/engine/write-checkpoint.ts";
import { writeBundle } from "../../web/node/new-files.ts";
import { makeFolder } from "./records.mjs";

export const engine = await Host.start(
  await WebAssembly.compile(readFileSync("build/wasm/core.wasm")),
  null,
);

export const variable = (...values) => ({
  value: { dtype: "float32", shape: [values.length], data: Float32Array.from(values) },
});

/** Returns the prefix, which is "ckpt" in a new folder. */
export async function makeCheckpoint(children, savers) {
  const prefix = join(makeFolder({}), "ckpt");
  await writeBundle(prefix, await writeCheckpoint(engine, { root: { children }, savers }));
  return prefix;
}
