// Where the built files lie under Node, and the compiled WebAssembly module.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The build puts the module beside the bundle. */
export const WASM_FILE = join(dirname(fileURLToPath(import.meta.url)), "core.wasm");
/** The built page, which lies beside the folder of both. */
export const SITE = join(dirname(WASM_FILE), "..", "site");

const compiled = new Map<string, Promise<WebAssembly.Module>>();

/** Compiles a file once. The work is under way in other threads when this returns. */
export async function compileCore(file = WASM_FILE): Promise<WebAssembly.Module> {
  const module = compiled.get(file) ?? WebAssembly.compile(readFileSync(file));
  compiled.set(file, module);
  return module;
}
