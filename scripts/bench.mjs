// Sets up the benchmarks' peers and runs them. Arguments go to tests/bench/run.mjs.
import { join } from "node:path";
import { chromium } from "./setup/installers.mjs";
import { pythonWithPandas } from "./setup/pandas.mjs";
import { buildProduct } from "./setup/product.mjs";
import { CACHE, main, run } from "./setup/shell.mjs";
import { pythonWithTensorFlow } from "./setup/tensorflow.mjs";

await main(() => {
  const peers = {
    CHROMIUM: chromium(),
    TENSORFLOW_PYTHON: pythonWithTensorFlow(),
    PANDAS_PYTHON: pythonWithPandas(),
  };
  buildProduct();
  const args = ["tests/bench/run.mjs", "--data", join(CACHE, "bench"), ...process.argv.slice(2)];
  run(process.execPath, args, { env: { ...process.env, ...peers } });
});
