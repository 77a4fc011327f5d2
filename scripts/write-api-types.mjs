// Writes api.ts, the TypeScript types of every query, as the freshly linked module describes them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.argv[2] ?? ".";
const compiled = new WebAssembly.Module(readFileSync(join(folder, "core.wasm")));
const { default: createCore } = await import(pathToFileURL(join(folder, "core.mjs")).href);
const core = await createCore({
  /** @type {(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) => void} */
  instantiateWasm: (imports, done) => done(new WebAssembly.Instance(compiled, imports)),
});
writeFileSync(join(folder, "api.ts"), core.describeQueries());
