import { join } from "node:path";
import { condaPrefix } from "./installers.mjs";
import { SetupError } from "./shell.mjs";

/** Returns a Python that has pandas, the benchmarks' peer for text logs. */
export function pythonWithPandas() {
  if (process.env.PANDAS_PYTHON) return process.env.PANDAS_PYTHON;
  const prefix = condaPrefix("pandas-2.3", ["python=3.11", "pandas=2.3"]);
  if (prefix) return join(prefix, "bin", "python");
  throw new SetupError(
    "This needs pandas. Put micromamba on PATH, or set PANDAS_PYTHON to a Python that has it, " +
      "and run this again.",
  );
}
