import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { condaPrefix } from "./installers.mjs";
import { announce, findProgram, ROOT, run, SetupError } from "./shell.mjs";

const FOR_TESTS = [
  ["pytorch-cpu", "lightning", "transformers", "accelerate"],
  ["pandas", "pandas-stubs", "ipython", "mypy", "pytest", "pip"],
].flat();

const WHEELS = join(ROOT, "dist", "python");

/** Packs python/ with what is in dist/, which must have been built. Returns the wheel's path. */
export function packWheel() {
  announce("Packing the wheel");
  rmSync(WHEELS, { recursive: true, force: true });
  const options = { cwd: join(ROOT, "python") };
  const prefix = condaPrefix("hatchling-1", ["python=3.11", "hatchling=1"]);
  const own = findProgram(["python3", "python"]);
  if (prefix) {
    const python = join(prefix, "bin", "python");
    run(python, ["-m", "hatchling", "build", "--target", "wheel", "--directory", WHEELS], options);
  } else if (own) {
    run(own, ["-m", "pip", "wheel", "--no-deps", "--wheel-dir", WHEELS, "."], options);
  } else {
    throw new SetupError("The wheel needs micromamba, or a Python with pip, on PATH.");
  }
  return join(WHEELS, ...readdirSync(WHEELS));
}

/** Returns a Python that has what the checks of python/ need. */
export function pythonForTests() {
  if (process.env.TESTS_PYTHON) return process.env.TESTS_PYTHON;
  const prefix = condaPrefix("python-tests-2", ["python=3.11", ...FOR_TESTS]);
  if (prefix) return join(prefix, "bin", "python");
  throw new SetupError(
    `This needs ${FOR_TESTS.join(", ")}. Put micromamba on PATH, or set TESTS_PYTHON to a ` +
      "Python that has them, and run this again.",
  );
}
