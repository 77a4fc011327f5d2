"""Turns a call of a PyTorch op into ops on the tape."""

import linecache
import os
import re
from dataclasses import dataclass
from math import isfinite
from typing import Any

import torch
from torch import Tensor

from tensorloupe.recorder.health import Health, Meter
from tensorloupe.recorder.memory import UNRECORDED, Memory, Source
from tensorloupe.recorder.signatures import Kind, Signature, tensors_in
from tensorloupe.recorder.sites import Forward
from tensorloupe.recorder.tape import Op, Site, Tape, Value

# A number that is given to one of these is an operand. To others it is a bound or a filling.
_ARITHMETIC = {
    name + suffix
    for name in ("add", "sub", "rsub", "mul", "div", "pow", "lerp", "addcmul", "addcdiv")
    for suffix in ("", "_")
}
# Even a finite one tells why these failed.
_NUMBER_MATTERS = ("pow", "pow_", "div", "div_")
# An epsilon that is given to one of these is lost in float16, if it is below the least.
_GUARDS = ("add", "add_", "clamp", "clamp_", "clamp_min", "clamp_min_")
_LEAST_HALF = 2.0**-25
_LOADERS = tuple(
    os.path.join(*parts) for parts in [("torch", "serialization.py"), ("safetensors", "")]
)
_INFINITY = re.compile(r"\binf\b", re.IGNORECASE)


@dataclass(slots=True)
class Call:
    """What is known before an op runs, which may overwrite its inputs."""

    signature: Signature
    site: Site
    differentiates: Op | None
    node: Forward | None
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    inputs: list[list[tuple[Tensor, Value]]]  # One list for each op that it is recorded as.


class Calls:
    def __init__(self, tape: Tape, meter: Meter, memory: Memory) -> None:
        self._tape = tape
        self._meter = meter
        self._memory = memory

    def begin(self, call: Call) -> None:
        signature, args, kwargs = call.signature, call.args, call.kwargs
        if signature.kind is Kind.SOURCE or _is_byte_copy(call):
            return
        read = [argument.of(args, kwargs) for argument in signature.reads]
        if kwargs.get("beta") == 0 and "add" in signature.name:
            del read[0]  # addmm and its kin are then given an empty tensor.
        if signature.kind is Kind.EACH:
            call.inputs = [self._read(_nth(read, i), call.site) for i in range(len(args[0]))]
        else:
            call.inputs = [self._read(read, call.site)]

    def end(self, call: Call, result: Any) -> None:
        signature = call.signature
        kind = signature.kind
        if kind is Kind.SOURCE:
            return self._end_source(call, result)
        written = [argument.of(call.args, call.kwargs) for argument in signature.writes]
        if not call.inputs:
            if not self._memory.copy_storage(call.args[1], call.args[0]):
                self._add(call, self._read(call.args[1], call.site), tensors_in(written, []), [])
            return
        if signature.name == "copy_" and self._delivers_collective(call):
            return
        made = _new_results(signature, result)
        if kind is Kind.COMPUTE and not _arrives_later(call, result):
            self._add(call, call.inputs[0], tensors_in(written, []), tensors_in(made, []))
        elif kind is Kind.EACH:
            for i, inputs in enumerate(call.inputs):
                self._add(
                    call, inputs, tensors_in(_nth(written, i), []), tensors_in(_nth(made, i), [])
                )
        elif kind is Kind.BATCH_NORM:
            self._end_batch_norm(call, tensors_in(made, []))
        else:
            source = Source(signature.name, call.site, [value for _, value in call.inputs[0]])
            for tensor in tensors_in(written or made, []):
                self._memory.write(tensor, source)

    def _delivers_collective(self, call: Call) -> bool:
        """Gloo may compute in a tensor of its own, and copy that out when it is waited for."""
        if not any(value.op.name == UNRECORDED.name for _, value in call.inputs[0]):
            return False
        writers = [w for t in tensors_in(call.args[0], []) for w in self._memory.last_writers(t)]
        return any(isinstance(writer, Source) and writer.inputs for writer in writers[:1])

    def _read(self, things: Any, site: Site) -> list[tuple[Tensor, Value]]:
        read = self._memory.read
        return [(t, value) for t in tensors_in(things, []) if (value := read(t, site)) is not None]

    def _add(
        self,
        call: Call,
        inputs: list[tuple[Tensor, Value]],
        written: list[Tensor],
        made: list[Tensor],
    ) -> None:
        if not written and not made:
            return
        name, site = call.signature.name, call.site
        healths = [self._meter.measure(tensor) for tensor in written + made]
        values = [value for _, value in inputs]
        if any(health.faults != 0 for health in healths):
            numbers = (*call.args, *call.kwargs.values())
            literals = [n for n in numbers if isinstance(n, float) and not isfinite(n)]
            if literals and name in _ARITHMETIC:
                values.append(self._number(literals[0], site))
            elif not literals and _is_new_fault(healths, values):
                changed = {tensor.untyped_storage()._cdata for tensor in written}
                for i, (tensor, value) in enumerate(inputs):
                    if tensor.untyped_storage()._cdata not in changed:
                        values[i] = self._memory.read_again(tensor, value, site)
            if name in _NUMBER_MATTERS and len(values) == 1:
                for i, operand in enumerate(call.args[:2]):
                    if isinstance(operand, (int, float)):
                        values.insert(i, self._number(operand, site))
        if healths[0].dtype is torch.float16 and name in _GUARDS:
            for number in (*call.args, *call.kwargs.values()):
                if isinstance(number, float) and 0 < number < _LEAST_HALF:
                    values.append(self._number(number, site, torch.float16))
        op = self._tape.add(name, site, values, healths)
        op.forward = call.differentiates
        if call.node is not None:
            call.node.op = op
        for tensor, health in zip(written + made, healths, strict=True):
            self._memory.write(tensor, Value(op, health))

    def _number(self, number: float, site: Site, dtype: torch.dtype = torch.float64) -> Value:
        tensor = torch.tensor(number, dtype=dtype, device="cpu")
        health = self._meter.measure(tensor, with_signs=True)
        return self._tape.add("python_number", site, (), [health]).values[0]

    def _end_batch_norm(self, call: Call, made: list[Tensor]) -> None:
        inputs = call.inputs[0]
        is_training = len(call.args) > 5 and call.args[5] is True
        running = tensors_in(call.args[3:5], []) if is_training else []
        statistics = [pair for pair in inputs if any(pair[0] is tensor for tensor in running)]
        others = [pair for pair in inputs if not any(pair is other for other in statistics)]
        self._add(call, others, [], made)
        call.node = None
        for pair in statistics:
            self._add(call, [inputs[0], pair], [pair[0]], [])

    def _end_source(self, call: Call, result: Any) -> None:
        name = call.signature.name
        for tensor in tensors_in(result, []):
            if not self._memory.is_new(tensor):
                continue  # set_ gave it a storage that is already on record.
            if name == "lift_fresh":
                name = "tensor" if tensor.untyped_storage().resizable() else "from_numpy"
                if name == "tensor" and _spells_infinity(call.site):
                    name = "tensor_literal"
            if any(mark in frame.path for frame in call.site.frames[-8:] for mark in _LOADERS):
                name = "load"
            self._memory.create(tensor, Source("empty" if "empty" in name else name, call.site))


def _is_byte_copy(call: Call) -> bool:
    return call.signature.name == "copy_" and all(
        type(arg) is Tensor and arg.dtype is torch.uint8 and not arg.is_meta
        for arg in call.args[:2]
    )


def _arrives_later(call: Call, result: Any) -> bool:
    """A copy from an accelerator that does not block is still under way when it returns."""
    if call.signature.name not in ("_to_copy", "copy_"):
        return False
    is_queued = call.kwargs.get("non_blocking") or call.args[2:] == (True,)
    return bool(is_queued and result.is_cpu and any(not t.is_cpu for t, _ in call.inputs[0]))


def _spells_infinity(site: Site) -> bool:
    """torch.tensor() makes both data and constants, and so does an assignment to an index."""
    return any(_INFINITY.search(linecache.getline(f.path, f.line)) for f in site.frames[-1:])


def _nth(things: list[Any], i: int) -> list[Any]:
    return [thing[i : i + 1] if isinstance(thing, (list, tuple)) else thing for thing in things]


def _new_results(signature: Signature, result: Any) -> list[Any]:
    flags = signature.new_results
    if flags is None:
        return [result]
    results = [result] if len(flags) == 1 else result or ()
    return [item for item, is_new in zip(results, flags, strict=False) if is_new]


def _is_new_fault(healths: list[Health], inputs: list[Value]) -> bool:
    if any(health.has_nan for health in healths):
        return not any(value.health.has_nan for value in inputs)
    return not any(value.health.faults for value in inputs)
