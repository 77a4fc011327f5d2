// Checks python/ with mypy and pytest. Needs `npm run build`. Arguments go to pytest, and skip mypy.
import { join } from "node:path";
import { packWheel, pythonForTests } from "./setup/python.mjs";
import { announce, main, ROOT, run } from "./setup/shell.mjs";

await main(() => {
  const python = pythonForTests();
  const filters = process.argv.slice(2);
  const env = { ...process.env, OMP_NUM_THREADS: "1" };
  const options = { cwd: join(ROOT, "python"), env };
  if (filters.length === 0) {
    announce("mypy");
    run(python, ["-m", "mypy"], options);
  }
  packWheel();
  announce("Running the tests of the Python package");
  run(python, ["-m", "pytest", "-q", ...filters], options);
});
