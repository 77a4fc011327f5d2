"""`%tensorloupe`, which starts a launcher and shows its page in a cell."""

import html
import os
import re
import secrets
import shlex
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_magic, magics_class
from IPython.display import display

from tensorloupe.command_line import TensorloupeError, message_in, program

DEFAULT_HEIGHT = 800
_HEIGHT_OPTION = re.compile(r"(?:^|\s)--height[= ]\s*(\d+)(?=\s|$)")
_ANNOUNCEMENT = re.compile(rb"Tensorloupe \S+ at (\S+)")


class Launcher:
    """A command line that ends when its input is closed, and so never outlives the kernel.

    `address` is None if it serves nothing, as with --help. It has then printed its output.
    """

    def __init__(self, words: list[str]) -> None:
        with tempfile.TemporaryFile() as errors:  # A pipe that nobody reads would fill.
            self.process = subprocess.Popen(
                [*program(), *words],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**os.environ, "TENSORLOUPE_NOTEBOOK": "1"},
                start_new_session=True,  # To interrupt a cell, Jupyter signals the whole group.
            )
            assert self.process.stdout
            first_line = self.process.stdout.readline()
            announcement = _ANNOUNCEMENT.match(first_line)
            self.address = urlsplit(announcement[1].decode()) if announcement else None
            if self.address:
                return
            with self.process:
                output = first_line + self.process.stdout.read()
            errors.seek(0)
            message = message_in(errors.read())
        if self.process.returncode != 0 and not output:
            raise TensorloupeError(message)
        print(message_in(output), message, sep="\n")

    def new_ticket(self) -> str:
        """Opens the page once. Outputs are saved with the notebook, so none may hold the token."""
        assert self.process.stdin
        ticket = secrets.token_hex(24)
        self.process.stdin.write(f"{ticket}\n".encode())
        self.process.stdin.flush()
        return ticket


def _show(launcher: Launcher, height: int) -> None:
    if launcher.address is None:
        return
    address = launcher.address._replace(query="")
    proxy = os.environ.get("TENSORLOUPE_PROXY_URL", os.environ.get("TENSORBOARD_PROXY_URL", ""))
    settings = {
        "address": address.geturl(),
        "proxy": proxy.replace("%PORT%", str(address.port)),
        "ticket": launcher.new_ticket(),
        "height": str(height),
    }
    attributes = " ".join(f'data-{key}="{html.escape(text)}"' for key, text in settings.items())
    text = f"Tensorloupe is at {address.geturl()}"
    script = Path(__file__).with_name("frame.js").read_text(encoding="utf-8")
    markup = (
        f"<tensorloupe-frame {attributes}>{html.escape(text)}</tensorloupe-frame>"
        f"<script>{script}</script>"
    )
    plain = f"{text}?token={settings['ticket']}"
    display({"text/html": markup, "text/plain": plain}, raw=True)


@magics_class
class Notebook(Magics):
    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.launchers: dict[tuple[str, ...], Launcher] = {}

    @line_magic
    def tensorloupe(self, line: str) -> None:
        """Shows the page in this cell: %tensorloupe --logdir logs [--height 800]

        It takes the flags of the `tensorloupe` command. The same call in the same folder reuses
        the launcher, which ends with the kernel.
        """
        height = _HEIGHT_OPTION.search(line)
        line = _HEIGHT_OPTION.sub("", line)
        try:
            words = shlex.split(line.replace("\\", "\\\\") if os.sep == "\\" else line)
            key = (os.getcwd(), *words)
            if key not in self.launchers or self.launchers[key].process.poll() is not None:
                self.launchers[key] = Launcher(words)
        except (TensorloupeError, ValueError) as error:
            raise UsageError(str(error)) from None  # IPython shows it without a traceback.
        _show(self.launchers[key], int(height[1]) if height else DEFAULT_HEIGHT)
