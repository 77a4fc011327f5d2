"""Sends the lineage of a bad tensor along when it goes to another process, as a loader's batch does.

Without it, the NaN of a Dataset would seem to begin in the loop over the DataLoader.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.reduction import ForkingPickler
from typing import Any

from torch import Tensor

from tensorloupe.recorder.health import Health, is_asynchronous
from tensorloupe.recorder.memory import elements_of
from tensorloupe.recorder.recording import Recording
from tensorloupe.recorder.tape import Op, Value, next_serial

_MOST_OPS_SENT = 1000

# The ops, each after its parents, and the tensor's health, which is an output of the last.
Lineage = tuple[list[Op], Health]

_receiver: Recording | None = None


@contextmanager
def lineage_sent_along(recording: Recording) -> Iterator[None]:
    global _receiver
    reducers: dict[type, Any] = vars(ForkingPickler)["_extra_reducers"]
    original = reducers[Tensor]

    def reduce(tensor: Tensor) -> Any:
        lineage = recording.run(_lineage_of, recording, tensor) if recording.is_on else None
        return (_rebuild, (*original(tensor), lineage)) if lineage else original(tensor)

    reducers[Tensor], _receiver = reduce, recording
    try:
        yield
    finally:
        reducers[Tensor], _receiver = original, None


def _lineage_of(recording: Recording, tensor: Tensor) -> Lineage | None:
    if elements_of(tensor) is not tensor or is_asynchronous(tensor.device):
        return None
    value = recording.memory.read(tensor, recording.sites.here()[0])
    if value is None or not value.health.faults:
        return None
    ops, found = [value.op], {value.op}
    for op in ops:
        if op.is_bad and len(ops) < _MOST_OPS_SENT:
            ops += [parent for parent in dict.fromkeys(op.parents) if parent not in found]
            found.update(op.parents)
    copies: dict[Op, Op] = {}
    for op in sorted(ops, key=lambda op: op.serial):
        parents = [copies[p] for p in op.parents] if found.issuperset(op.parents) else []
        copies[op] = replace(op, parents=parents, forward=None, written_by=0, depth=0)
    return list(copies.values()), value.health


def _rebuild(rebuild: Callable[..., Tensor], args: tuple[Any, ...], lineage: Lineage) -> Tensor:
    tensor = rebuild(*args)
    if _receiver is not None and _receiver.is_on:
        _receiver.run(_adopt, _receiver, tensor, lineage)
    return tensor


def _adopt(recording: Recording, tensor: Tensor, lineage: Lineage) -> None:
    ops, health = lineage
    for op in ops:
        op.serial, op.step = next_serial(), recording.tape.step
        for each in (*op.inputs, *op.outputs):
            each.tensor_id = 0
        recording.tape.append(op)
    recording.memory.write(tensor, Value(ops[-1], health))
