"""Under a dispatch mode PyTorch computes a few things by other formulas, which round differently.

These run with the mode out of sight, and are recorded as one op each.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.autograd.graph import Node
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode

from tensorloupe.recorder.calls import Call
from tensorloupe.recorder.recording import Recording
from tensorloupe.recorder.signatures import Argument, Kind, Signature

# They would compute the vectors too, in case the mode wants a gradient.
_VALUES_ONLY = ("linalg_svdvals", "linalg_eigvalsh", "linalg_eigvals")

# Their gradients would avoid a branch on the data. By the names of the op and of its nodes.
_BRANCHING = {
    "prod": "ProdBackward",
    "cumprod": "CumprodBackward",
    "cumprod_": "CumprodBackward",
    "masked_fill": "MaskedFillBackward1",
    "masked_fill_": "MaskedFillBackward1",
    "_linalg_det": "LinalgDetBackward",
    "_linalg_slogdet": "LinalgSlogdetBackward",
}


@contextmanager
def whole_decompositions() -> Iterator[None]:
    def kernel(op: Any, matrix: Tensor, *args: Any, **kwargs: Any) -> Any:
        if matrix.requires_grad and torch.is_grad_enabled() or forward_ad._current_level >= 0:
            return op._op_dk(
                torch._C.DispatchKey.CompositeImplicitAutograd, matrix, *args, **kwargs
            )
        with torch._C._AutoDispatchBelowAutograd():
            return op(matrix, *args, **kwargs)

    with torch.library._scoped_library("aten", "IMPL") as library:
        for name in _VALUES_ONLY:
            for key in ("AutogradCPU", "AutogradCUDA"):
                library.impl(name, partial(kernel, getattr(torch.ops.aten, name).default), key)
        yield


@contextmanager
def mode_lifted(mode: TorchDispatchMode) -> Iterator[None]:
    is_on_top = _get_current_dispatch_mode() is mode
    if is_on_top:
        torch._C._pop_torch_dispatch_stack(None)
    try:
        yield
    finally:
        if is_on_top:
            torch._C._push_on_torch_dispatch_stack(mode)


def shield_nodes(
    recording: Recording, mode: TorchDispatchMode, roots: Any, shields: ExitStack
) -> None:
    """Lifts the mode while such nodes beneath `roots` run, until `shields` is closed."""
    names = tuple(node for op, node in _BRANCHING.items() if op in recording.sites.differentiated)
    if not names:
        return
    roots = roots if isinstance(roots, (list, tuple)) else [roots]
    nodes = [root.grad_fn for root in roots if isinstance(root, Tensor) and root.grad_fn]
    found = set(nodes)
    for node in nodes:
        if node.name().startswith(names):
            _shield(recording, mode, node, shields)
        for child, _ in node.next_functions:
            if child is not None and child not in found:
                found.add(child)
                nodes.append(child)


def _shield(recording: Recording, mode: TorchDispatchMode, node: Node, shields: ExitStack) -> None:
    # If the node raises, the engine puts the mode back by itself.
    lifted: list[Any] = []

    def before(_: object) -> None:
        if _get_current_dispatch_mode() is mode:
            lifted.append(torch._C._pop_torch_dispatch_stack(None))

    def after(results: object, gradients: object) -> None:
        if lifted:
            torch._C._push_on_torch_dispatch_stack(lifted.pop())
            recording.run(record, results, gradients)

    def record(results: object, gradients: object) -> None:
        site, forward = recording.sites.here()
        name = f"{site.gradient_of or 'op'}_backward".replace("__", "_")
        signature = Signature(name, Kind.COMPUTE, (Argument(0, ""),))
        saved = [getattr(node, "_raw_saved_self", None)]
        operands = [each.data for each in saved if each is not None and not each.unpack_hook]
        call = Call(signature, site, forward, None, ([gradients, operands],), {}, [])
        recording.calls.begin(call)
        recording.calls.end(call, results)

    shields.enter_context(node.register_prehook(before))
    shields.enter_context(node.register_hook(after))
