"""A flight recorder for PyTorch. docs/recorder.md describes it.

Importing this does not import PyTorch, which a script may want to set up first.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tensorloupe.recorder import processes

STEPS_KEPT = 10


@contextmanager
def record(folder: str | os.PathLike[str], *, steps: int = STEPS_KEPT) -> Iterator[None]:
    """Records the PyTorch ops of the block, and of the threads and processes that it starts.

    The last `steps` steps are written to `folder` when a loss, a weight or a buffer turns NaN or
    infinite, and when the block ends. Within another recording it does nothing.
    """
    if steps < 1:
        raise ValueError(f"steps must be 1 or more, not {steps}")
    order = processes.Order(str(Path(folder).absolute()), steps, os.getpid())
    import torch  # noqa: F401 (This may start the recording that a parent process has ordered.)

    with ExitStack() as stack:
        recording = processes.start(order, stack)
        error: BaseException | None = None
        try:
            yield
        except BaseException as raised:
            error = raised
            raise
        finally:
            if recording is not None:
                recording.run(recording.close, error, processes.is_failure(error))
