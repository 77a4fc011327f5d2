"""The `tensorloupe` command, which hands over to the command line that runs in Node."""

import os
import signal
import subprocess
import sys

from tensorloupe.command_line import TensorloupeError, program


def _hand_over(call: list[str]) -> int:
    if sys.platform != "win32":
        os.execv(call[0], call)
    # Windows cannot replace a process. Ctrl+C reaches Node by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(call)


def main() -> int:
    arguments = sys.argv[1:]
    try:
        return _hand_over([*program(), *arguments])
    except TensorloupeError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
