"""Starts recordings, in this process and in the Python processes that it starts.

An order to record travels in the environment, with a folder on PYTHONPATH whose sitecustomize.py
calls obey(). That reaches the ranks of torchrun, Lightning and torch.multiprocessing alike.
"""

import atexit
import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, NoReturn

if TYPE_CHECKING:
    from tensorloupe.recorder.recording import Recording

_VARIABLE = "TENSORLOUPE_RECORD"
_STARTUP = str(Path(__file__).with_name("startup"))


class Order(NamedTuple):
    folder: str
    steps: int
    main_process: int  # 0 for the next to start.

    def environment(self) -> dict[str, str]:
        paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        others = [path for path in paths if path != _STARTUP] if paths != [""] else []
        return {_VARIABLE: json.dumps(self), "PYTHONPATH": os.pathsep.join([_STARTUP, *others])}


def say(message: str) -> None:
    try:
        # In one write, or the lines of several ranks would run together.
        print(f"tensorloupe: {message}\n", end="", file=sys.stderr, flush=True)
    except (OSError, ValueError):
        pass  # The stream is closed.


def is_failure(error: BaseException | None) -> bool:
    return bool(error.code) if isinstance(error, SystemExit) else isinstance(error, Exception)


def start(order: Order, stack: ExitStack) -> "Recording | None":
    """Records until `stack` is closed. None if a recording is already on, or cannot be made."""
    try:
        from tensorloupe.recorder import hooks
        from tensorloupe.recorder.recording import Recording

        if hooks.current is not None:
            if hooks.current.folder != Path(order.folder):
                say(f"already recording to {hooks.current.folder}, and not to {order.folder}.")
            return None
        recording = Recording(Path(order.folder), order.steps, order.main_process != os.getpid())
        stack.enter_context(hooks.attached(recording))
    except Exception as error:  # noqa: BLE001
        version = getattr(sys.modules.get("torch"), "__version__", "")
        say(f"cannot record with PyTorch {version}: {error!r}. The job goes on.")
        return None
    for name, value in order.environment().items():
        stack.callback(_set_variable, name, os.environ.get(name))
        _set_variable(name, value)
    return recording


def obey() -> None:
    """Records this process from when it has imported PyTorch until it ends."""
    if _VARIABLE not in os.environ:
        return
    order = Order(*json.loads(os.environ[_VARIABLE]))
    if order.main_process == 0:
        order = order._replace(main_process=os.getpid())
        os.environ.update(order.environment())
    stack = ExitStack()
    exit_, exits = sys.exit, list[BaseException]()

    def note_exit(code: str | int | None = None, /) -> NoReturn:
        exits[:] = [SystemExit(code)]
        exit_(code)

    def finish(recording: "Recording") -> None:
        error = getattr(sys, "last_value", None) or next(iter(exits), None)
        recording.run(recording.close, error, is_failure(error))
        stack.close()

    def begin() -> None:
        if recording := start(order, stack):
            sys.exit = note_exit
            atexit.register(finish, recording)

    def explain_absence() -> None:
        is_alone = not any(Path(order.folder).glob("**/tfdbg_events.*"))
        if "torch" not in sys.modules and os.getpid() == order.main_process and is_alone:
            say("nothing was recorded, because the script did not import torch.")

    sys.meta_path.insert(0, _AfterImport("torch", begin))
    atexit.register(explain_absence)


def _set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


class _AfterImport:
    """A finder that finds nothing itself, but has `then` called once a module has been run."""

    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self._name = name
        self._then = then
        self._is_searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self._is_searching = False
        if spec is not None and (loader := spec.loader) is not None:
            run_module = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                run_module(module)
                if module.__name__ == name and self in sys.meta_path:
                    sys.meta_path.remove(self)
                    self._then()

            vars(loader)["exec_module"] = exec_module
        return spec
