"""Tensorloupe for Python. Importing it loads neither PyTorch nor pandas."""

from typing import TYPE_CHECKING

from tensorloupe.command_line import TensorloupeError, TensorloupeWarning
from tensorloupe.results import check, configs, scalars, why

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from tensorloupe.recorder import record as record

# Without `record`, so that `import *` works where PyTorch is missing.
__all__ = ["TensorloupeError", "TensorloupeWarning", "check", "configs", "scalars", "why"]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    """Called by `%load_ext tensorloupe`."""
    from tensorloupe.notebook import Notebook

    shell.register_magics(Notebook)


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name == "record":
            from tensorloupe.recorder import record

            return record
        raise AttributeError(f"module 'tensorloupe' has no attribute {name!r}")
