"""`tensorloupe record`: runs a script as Python would, with an order to record."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from tensorloupe.recorder import STEPS_KEPT
from tensorloupe.recorder.processes import Order, say


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensorloupe record",
        usage="%(prog)s --out DIR [--steps N] (SCRIPT | -m MODULE) [ARG ...]",
        description="Run a PyTorch script, and write a dump that shows where its NaN began.",
        allow_abbrev=False,
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the dump")
    parser.add_argument(
        "--steps",
        type=int,
        default=STEPS_KEPT,
        metavar="N",
        help="how many of the last steps to keep (%(default)s)",
    )
    parser.add_argument(
        "-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python -m does"
    )
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the script and its arguments")
    return parser


def main(argv: list[str]) -> int:
    """Except on Windows the script takes over this process, so its signals and status are real."""
    parser = _parser()
    options = parser.parse_args(argv)
    rest = [*(options.module or []), *options.script]
    if rest[:1] == ["--"]:
        del rest[0]
    if not rest:
        parser.error("name the script to run")
    if options.steps < 1:
        parser.error("--steps must be 1 or more")
    if options.module is None and not os.path.exists(rest[0]):
        parser.error(f"there is no script {rest[0]}")
    folder = Path(options.out).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError("it may not be written to")
    except OSError as error:
        say(f"cannot use {options.out} for the dump: {error.strerror or error}.")
        return 1
    if any(folder.glob("**/tfdbg_events.*.metadata")):
        say(f"{options.out} already holds a dump. It stays, and will be shown beside the new one.")

    call = [sys.executable, *([] if options.module is None else ["-m"]), *rest]
    environment = os.environ | Order(str(folder), options.steps, 0).environment()
    if sys.platform == "win32":
        return subprocess.call(call, env=environment)
    os.execve(sys.executable, call, environment)
