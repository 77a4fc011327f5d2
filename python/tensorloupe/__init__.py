"""Tensorloupe for Python. Importing it loads neither PyTorch nor pandas."""

from typing import TYPE_CHECKING

from tensorloupe.command_line import TensorloupeError, TensorloupeWarning
from tensorloupe.results import check, configs, scalars, why

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = ["TensorloupeError", "TensorloupeWarning", "check", "configs", "scalars", "why"]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Called by `%load_ext tensorloupe`."""
    from tensorloupe.notebook import Notebook

    shell.register_magics(Notebook)
