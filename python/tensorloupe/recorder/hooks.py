"""Attaches a recording to PyTorch, and takes it off again."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import wraps
from math import isfinite
from multiprocessing import util
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import optimizer
from torch.utils._python_dispatch import TorchDispatchMode

from tensorloupe.recorder import handover, same_results
from tensorloupe.recorder.recording import Recording

Function = Callable[..., Any]

# These stand for tensors that do not exist.
_TRACERS = ("FakeTensor", "FunctionalTensor")

current: Recording | None = None


class _Mode(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, recording: Recording) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._recording = recording

    def __torch_dispatch__(
        self,
        func: Any,
        types: tuple[type, ...],
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        recording, kwargs = self._recording, kwargs or {}
        if not recording.is_on:
            return func(*args, **kwargs)
        if types and isinstance(func, torch._ops.OpOverload) and any(map(_is_wrapper, types)):
            return NotImplemented  # It comes back as ops on the tensors that it wraps.
        call = recording.run(recording.begin_op, func, args, kwargs)
        try:
            result = func(*args, **kwargs)
        except Exception as error:
            if call is not None:
                recording.run(recording.op_raised, call, error)
            raise
        if call is not None:
            recording.run(recording.end_op, call, result)
        elif isinstance(result, float) and not isfinite(result):
            recording.run(recording.hand_to_python, "item", args[0])
        return result


def _is_wrapper(kind: type) -> bool:
    return hasattr(kind, "__tensor_flatten__") and kind.__name__ not in _TRACERS


@contextmanager
def _wrapped(owner: Any, name: str, around: Function) -> Iterator[None]:
    """Has `around(original, *args, **kwargs)` called in place of an attribute."""
    original, was_own = getattr(owner, name), name in vars(owner)

    @wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    setattr(owner, name, wrapper)
    try:
        yield
    finally:
        # If another library has wrapped it in turn, ours stays and does nothing.
        if vars(owner).get(name) is wrapper:
            setattr(owner, name, original) if was_own else delattr(owner, name)


@contextmanager
def attached(recording: Recording) -> Iterator[None]:
    global current
    mode = _Mode(recording)

    def call_module(original: Function, module: nn.Module, /, *args: Any, **kwargs: Any) -> Any:
        thread = recording.sites.thread
        outer = thread.module
        if recording.is_on:
            owner = recording.run(recording.enter_module, module)
            # One that its parent does not hold, such as nn.Softmax()(x), is a part of that.
            thread.module = owner if outer is None or owner and owner.path else outer
        try:
            return original(module, *args, **kwargs)
        finally:
            thread.module = outer

    def go_backward(root_name: str) -> Function:
        def around(original: Function, /, *args: Any, **kwargs: Any) -> Any:
            if not recording.is_on:
                with same_results.mode_lifted(mode):
                    return original(*args, **kwargs)
            roots = args[0] if args else kwargs.get(root_name)
            recording.run(recording.begin_backward, roots, are_losses=root_name == "tensors")
            with ExitStack() as shields:
                recording.run(same_results.shield_nodes, recording, mode, roots, shields)
                return original(*args, **kwargs)

        return around

    def hand_over(how: str) -> Function:
        def around(original: Function, tensor: Tensor, /, *args: Any, **kwargs: Any) -> Any:
            if recording.is_on:
                recording.run(recording.hand_to_python, how, tensor)
            return original(tensor, *args, **kwargs)

        return around

    def run_thread(original: Function, thread: threading.Thread) -> None:
        torch._C._push_on_torch_dispatch_stack(mode)
        try:
            original(thread)
        finally:
            torch._C._pop_torch_dispatch_stack(None)

    def before_step(stepping: optimizer.Optimizer, *_: object) -> None:
        if recording.is_on:
            recording.run(recording.begin_optimizer, stepping)

    def after_step(*_: object) -> None:
        if recording.is_on:
            recording.run(recording.end_optimizer)

    with ExitStack() as stack:
        for context in (
            _compile_bypassed(),
            optimizer.register_optimizer_step_pre_hook(before_step),
            optimizer.register_optimizer_step_post_hook(after_step),
            _wrapped(nn.Module, "_call_impl", call_module),
            _wrapped(torch.autograd, "backward", go_backward("tensors")),
            _wrapped(torch.autograd, "grad", go_backward("outputs")),
            _wrapped(Tensor, "numpy", hand_over("numpy")),
            _wrapped(Tensor, "tolist", hand_over("tolist")),
            _wrapped(Tensor, "__repr__", hand_over("print")),
            _wrapped(threading.Thread, "_bootstrap_inner", run_thread),
            handover.lineage_sent_along(recording),
            same_results.whole_decompositions(),
            mode,
        ):
            stack.enter_context(context)
        # A forked process runs no exit handlers but those of multiprocessing.
        util.register_after_fork(recording, _close_with_process)
        current = recording
        try:
            yield
        finally:
            current = None


def _compile_bypassed() -> AbstractContextManager[object]:
    """Under a mode, compiled code runs eagerly anyway, but raises if it is a full graph."""
    set_stance = getattr(torch.compiler, "set_stance", None)  # From PyTorch 2.6.
    return set_stance("force_eager") if set_stance else nullcontext()


def _close_with_process(recording: Recording) -> None:
    util.Finalize(None, recording.run, (recording.close, None, False), exitpriority=100)


def _after_fork() -> None:
    if current is not None:
        current.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
