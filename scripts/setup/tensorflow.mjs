import { join } from "node:path";
import { condaPrefix } from "./installers.mjs";
import { SetupError } from "./shell.mjs";

/** Returns a Python that has TensorFlow and TensorBoard, the peers of tests and benchmarks. */
export function pythonWithTensorFlow() {
  if (process.env.TENSORFLOW_PYTHON) return process.env.TENSORFLOW_PYTHON;
  const packages = ["python=3.11", "tensorflow-cpu=2.19", "tensorboard-data-server"];
  const prefix = condaPrefix("tensorflow-2.19", packages);
  if (prefix) return join(prefix, "bin", "python");
  throw new SetupError(
    "This needs TensorFlow and TensorBoard. Put micromamba on PATH, or set " +
      "TENSORFLOW_PYTHON to a Python that has both, and run this again.",
  );
}
