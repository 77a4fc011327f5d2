"""Python runs this as it starts, if its parent is being recorded: see ../processes.py."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def _obey() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != here]

    # The package that gave the order, which need not be installed for this interpreter.
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(here))))
    try:
        from tensorloupe.recorder import processes
    finally:
        del sys.path[0]
    processes.obey()


def _run_the_one_that_this_hides() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    try:
        _obey()
    finally:
        _run_the_one_that_this_hides()
