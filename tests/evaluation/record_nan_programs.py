"""Records a dump of each TensorFlow program in a folder, beside what the program says is true.

    python tests/evaluation/record_nan_programs.py FOLDER OUT [NAME...]    # needs TensorFlow
    node tests/evaluation/score-verdicts.mjs OUT

A program marks each line that may fairly be blamed with `# culprit`. One named `ok_*` is healthy,
and in one named `lost_*` the record cannot show the cause. It leaves in `result` what its author
would look at. Dumping is on from the start, in FULL_HEALTH mode, unless it turns it on itself.
"""

import json
import multiprocessing
import os
import runpy
import shutil
import sys
from pathlib import Path

import keras  # noqa: F401  Imported once, before the programs are forked.
import numpy as np
import tensorflow as tf

KINDS = {"ok": "healthy", "lost": "unknowable"}


def record(program: Path, folder: Path) -> None:
    source = program.read_text()
    kind = KINDS.get(program.stem.split("_")[0], "culprit")
    lines = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith("# culprit")]
    os.chdir(folder)
    if "enable_dump_debug_info" not in source:
        tf.debugging.experimental.enable_dump_debug_info(
            "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
        )
    result = runpy.run_path(str(program))["result"]
    tf.debugging.experimental.disable_dump_debug_info()
    if np.isfinite(result).all() != (kind == "healthy"):
        sys.exit(f"{program.name} does not do what it says: its result is {result}")
    Path("truth.json").write_text(json.dumps({"kind": kind, "file": program.name, "lines": lines}))


def main() -> None:
    programs, out = (Path(path).resolve() for path in sys.argv[1:3])
    failures = 0
    for name in sys.argv[3:] or sorted(path.stem for path in programs.glob("*.py")):
        shutil.rmtree(out / name, ignore_errors=True)
        (out / name).mkdir(parents=True)
        child = multiprocessing.get_context("fork").Process(
            target=record, args=(programs / f"{name}.py", out / name)
        )
        child.start()
        child.join()
        failures += child.exitcode != 0
        print(name, "failed" if child.exitcode else "recorded", flush=True)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
