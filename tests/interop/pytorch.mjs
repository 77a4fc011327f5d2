// Holds what we convert to real PyTorch and safetensors. Needs `npm run build`. It is not part of
// run.mjs, since installing PyTorch takes minutes.
// Usage: node tests/interop/pytorch.mjs [arguments of Python's unittest]
import { join } from "node:path";
import { pythonWithPyTorch } from "../../scripts/setup/pytorch.mjs";
import { main, run } from "../../scripts/setup/shell.mjs";

await main(() => {
  const script = join(import.meta.dirname, "pytorch_loads.py");
  const env = { ...process.env, INTEROP_NODE: process.execPath };
  run(pythonWithPyTorch(), [script, ...process.argv.slice(2)], { env });
});
