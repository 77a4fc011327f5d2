// Sets up the benchmarks' peers and runs them. Arguments go to tests/bench/run.mjs.
import { join } from "node:path";
import { chromium, condaPrefix } from "./setup/installers.mjs";
import { buildProduct } from "./setup/product.mjs";
import { CACHE, main, run, SetupError } from "./setup/shell.mjs";

function pythonWithTensorFlow() {
  if (process.env.TENSORFLOW_PYTHON) return process.env.TENSORFLOW_PYTHON;
  const packages = ["python=3.11", "tensorflow-cpu=2.19", "tensorboard-data-server"];
  const prefix = condaPrefix("tensorflow-2.19", packages);
  if (prefix) return join(prefix, "bin", "python");
  throw new SetupError(
    "The benchmarks need TensorFlow and TensorBoard. Put micromamba on PATH, or set " +
      "TENSORFLOW_PYTHON to a Python that has both, and run this again.",
  );
}

await main(() => {
  const peers = { CHROMIUM: chromium(), TENSORFLOW_PYTHON: pythonWithTensorFlow() };
  buildProduct();
  const args = ["tests/bench/run.mjs", "--data", join(CACHE, "bench"), ...process.argv.slice(2)];
  run(process.execPath, args, { env: { ...process.env, ...peers } });
});
