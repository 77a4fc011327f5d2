import { join } from "node:path";
import { condaPrefix } from "./installers.mjs";
import { SetupError } from "./shell.mjs";

/** Returns a Python that has PyTorch and safetensors, the peers of tests and benchmarks. */
export function pythonWithPyTorch() {
  if (process.env.PYTORCH_PYTHON) return process.env.PYTORCH_PYTHON;
  const prefix = condaPrefix("pytorch", ["python=3.11", "pytorch-cpu", "safetensors", "numpy"]);
  if (prefix) return join(prefix, "bin", "python");
  throw new SetupError(
    "This needs PyTorch and safetensors. Put micromamba on PATH, or set " +
      "PYTORCH_PYTHON to a Python that has both, and run this again.",
  );
}
