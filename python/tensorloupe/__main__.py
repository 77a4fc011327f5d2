"""The `tensorloupe` command: the recorder, or else the command line that runs in Node."""

import os
import signal
import subprocess
import sys
from importlib.util import find_spec

from tensorloupe.command_line import TensorloupeError, program


def _record(arguments: list[str]) -> int:
    if find_spec("torch") is None:
        raise TensorloupeError(
            f"record needs PyTorch, and {sys.executable} has none. "
            "Install Tensorloupe in the environment that trains."
        )
    from tensorloupe.recorder import command

    return command.main(arguments)


def _hand_over(call: list[str]) -> int:
    if sys.platform != "win32":
        os.execv(call[0], call)
    # Windows cannot replace a process. Ctrl+C reaches Node by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(call)


def main() -> int:
    arguments = sys.argv[1:]
    try:
        if arguments[:1] == ["record"]:
            return _record(arguments[1:])
        return _hand_over([*program(), *arguments])
    except TensorloupeError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
