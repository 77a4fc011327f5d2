// The TypeScript sources, for scripts that run under plain Node.
import { readFile } from "node:fs/promises";
import { runnerImport } from "vite";

export const importSource = async (path) =>
  (await runnerImport(path, { configFile: false })).module;

/** An engine with no files, which is all that writing from a description takes. */
export async function startEngine() {
  const { Host } = await importSource("./web/engine/host.ts");
  return Host.start(await WebAssembly.compile(await readFile("build/wasm/core.wasm")), null);
}
