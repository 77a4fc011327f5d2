// Holds what we write to real TensorFlow, NumPy and safetensors. Needs `npm run build`.
// Usage: node tests/interop/run.mjs [arguments of Python's unittest, such as -k subtree]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { condaPrefix } from "../../scripts/setup/installers.mjs";
import { attempt, main, run, SetupError } from "../../scripts/setup/shell.mjs";
import { pythonWithTensorFlow } from "../../scripts/setup/tensorflow.mjs";
import { writeDescribed } from "./described.mjs";

/** Where Python is to find safetensors, unless it has it. */
function safetensorsPath(python) {
  if (attempt(python, ["-c", "import safetensors"], { stdio: "ignore" })) return {};
  const prefix = condaPrefix("safetensors", ["python=3.11", "safetensors>=0.8"]);
  if (!prefix)
    throw new SetupError(`This needs safetensors 0.8 or later. Install it for ${python}.`);
  return { PYTHONPATH: join(prefix, "lib/python3.11/site-packages") };
}

await main(async () => {
  const python = pythonWithTensorFlow();
  const work = mkdtempSync(join(tmpdir(), "tensorloupe-interop-"));
  try {
    await writeDescribed(join(work, "described"));
    const env = {
      ...process.env,
      ...safetensorsPath(python),
      PYTHONDONTWRITEBYTECODE: "1",
      TF_CPP_MIN_LOG_LEVEL: "3",
      INTEROP_NODE: process.execPath,
      INTEROP_WORK: work,
    };
    const tests = ["discover", "-s", import.meta.dirname, "-p", "*_test.py"];
    run(python, ["-m", "unittest", ...tests, ...process.argv.slice(2)], { env });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
});
