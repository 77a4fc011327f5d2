"""Knows which op last wrote each part of each storage, and so follows tensors through views and
in-place writes. Making a view is not recorded as an op: it computes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from tensorloupe.recorder.health import Health, Meter, is_asynchronous
from tensorloupe.recorder.tape import Site, Tape, Value

_ATTRIBUTE = "_tensorloupe_memory"
_MOST_PARTS = 64


class Source(NamedTuple):
    """Fills memory in a way that cannot be measured at once: with garbage, from a file that may be
    vast, or later on from another rank. Each read of that memory is recorded as an op of this name.
    """

    name: str
    site: Site | None  # None for that of the reader.
    inputs: Sequence[Value] = ()


UNRECORDED = Source("unrecorded", None)


class Region(NamedTuple):
    """The bytes of a storage that a tensor spans."""

    begin: int
    end: int
    is_dense: bool  # It has every element in that span.
    element_bytes: int
    axes: tuple[tuple[int, int], ...]  # Strides and extents, without those that only repeat.

    @staticmethod
    def of(tensor: Tensor) -> "Region":
        pairs = zip(tensor.stride(), tensor.shape, strict=True)
        axes = tuple(sorted(axis for axis in pairs if axis[0] != 0 and axis[1] != 1))
        span, is_dense = 1, True
        for stride, extent in axes:
            is_dense = is_dense and stride <= span
            span += stride * (extent - 1)
        size = tensor.element_size()
        begin = int(tensor.storage_offset()) * size
        return Region(begin, begin + (span * size if tensor.numel() else 0), is_dense, size, axes)

    def covers(self, other: "Region") -> bool:
        return self == other or self.is_dense and self.begin <= other.begin <= other.end <= self.end

    def fills(self, tensor: Tensor) -> bool:
        return self.is_dense and self.end - self.begin == tensor.untyped_storage().nbytes()


@lru_cache(maxsize=256)
def _interleave(a: Region, b: Region) -> bool:
    """Whether regions whose spans overlap have no element in common, as two columns have none."""
    if a.element_bytes != b.element_bytes:
        return False
    size, begin = a.element_bytes, min(a.begin, b.begin)
    marks = torch.zeros((max(a.end, b.end) - begin) // size, dtype=torch.bool, device="cpu")

    def part(region: Region) -> Tensor:
        strides, extents = [axis[0] for axis in region.axes], [axis[1] for axis in region.axes]
        return marks.as_strided(extents, strides, (region.begin - begin) // size)

    part(a).fill_(True)
    return not part(b).any()


def _is_bad(writer: Value | Source) -> bool:
    return isinstance(writer, Value) and bool(writer.health.faults)


@dataclass(slots=True)
class _Memory:
    owner: object  # Another recording may have missed writes.
    whole: Value | Source
    parts: list[tuple[Region, Value | Source]] = field(default_factory=list)  # Later on top.
    view: tuple[Region, Value] | None = None  # The last that was read, until the next write.

    def writers_of(self, region: Region) -> tuple[list[Value | Source], Region | None]:
        """The latest first. Also the region of the earliest, unless that wrote the whole."""
        found: list[Value | Source] = []
        for part, writer in reversed(self.parts):
            if part.covers(region):
                return [*found, writer], part
            overlaps = part.begin < region.end and region.begin < part.end
            if overlaps and not (_is_bad(writer) and _interleave(part, region)):
                found.append(writer)
        return [*found, self.whole], None


def elements_of(tensor: Tensor) -> Tensor | None:
    """The plain tensor that holds the elements, if there is one that can be measured."""
    if type(tensor).__torch_dispatch__ is not Tensor.__torch_dispatch__:
        local = getattr(tensor, "_local_tensor", None)  # Of a DTensor.
        return None if local is None else elements_of(local)
    if tensor.is_meta or tensor.is_quantized or tensor._is_zerotensor():
        return None
    if tensor.layout is torch.strided and not tensor.is_nested:
        return tensor if torch._C._has_storage(tensor) else None
    if tensor.is_mkldnn:
        return None
    return tensor._values() if tensor.is_sparse else tensor.values()


class Memory:
    """Its methods take what elements_of() returns."""

    def __init__(self, tape: Tape, meter: Meter) -> None:
        self._tape = tape
        self._meter = meter
        self._token = object()

    def _of(self, tensor: Tensor) -> _Memory:
        # A storage keeps its Python object, and so this entry, for just as long as it lives.
        attributes = tensor.untyped_storage().__dict__
        memory: _Memory | None = attributes.get(_ATTRIBUTE)
        if memory is None or memory.owner is not self._token:
            memory = attributes[_ATTRIBUTE] = _Memory(self._token, UNRECORDED)
        return memory

    def _replace(self, tensor: Tensor, memory: _Memory) -> None:
        tensor.untyped_storage().__dict__[_ATTRIBUTE] = memory

    def create(self, tensor: Tensor, writer: Value | Source) -> None:
        """For a tensor with a storage of its own."""
        self._replace(tensor, _Memory(self._token, writer))

    def is_new(self, tensor: Tensor) -> bool:
        memory = self._of(tensor)
        return memory.whole is UNRECORDED and not memory.parts

    def copy_storage(self, source: Tensor, target: Tensor) -> bool:
        """Follows a copy of all of a storage's bytes, as by deepcopy. False if it is not that."""
        if not (Region.of(source).fills(source) and Region.of(target).fills(target)):
            return False
        memory = self._of(source)
        self._replace(target, replace(memory, parts=list(memory.parts)))
        return True

    def write(self, tensor: Tensor, writer: Value | Source) -> None:
        if tensor.is_contiguous() and tensor.nbytes == tensor.untyped_storage().nbytes():
            return self.create(tensor, writer)
        region = Region.of(tensor)
        if region.fills(tensor):
            return self.create(tensor, writer)
        memory = self._of(tensor)
        memory.view = None
        parts = memory.parts = [part for part in memory.parts if not region.covers(part[0])]
        if len(parts) == _MOST_PARTS:
            del parts[next((i for i, part in enumerate(parts) if not _is_bad(part[1])), -1)]
        parts.append((region, writer))

    def last_writers(self, tensor: Tensor) -> list[Value | Source]:
        """Unlike read(), it neither measures nor records anything."""
        memory = self._of(tensor)
        return memory.writers_of(Region.of(tensor))[0] if memory.parts else [memory.whole]

    def read(self, tensor: Tensor, site: Site) -> Value | None:
        """The value that `tensor` holds now, or None if its storage has been freed.

        A part of a finite value counts as that value. Any other part, or several writes together,
        are measured and recorded as a "view", since they may be finite where the whole is not.
        """
        memory = self._of(tensor)
        whole = memory.whole
        if isinstance(whole, Value) and whole.health.faults == 0 and not memory.parts:
            return whole
        region = Region.of(tensor)
        if region.end > tensor.untyped_storage().nbytes():
            return None
        writers, written = memory.writers_of(region)
        if len(writers) == 1 and isinstance(writers[0], Value):
            is_all = region.covers(written) if written else region.fills(tensor)
            if is_all or writers[0].health.faults == 0:
                return writers[0]

        if memory.view is not None and memory.view[0] == region:
            return memory.view[1]

        health = self._meter.measure(tensor)
        values = [writer for writer in reversed(writers) if isinstance(writer, Value)]
        source = next((writer for writer in writers if isinstance(writer, Source)), None)
        if source is None or values and (health.faults == 0 or any(map(_is_bad, values))):
            op = self._tape.add("view", site, values, [health])
            memory.view = (region, Value(op, health)) if source is None else None
        else:
            op = self._tape.add(
                source.name, source.site or site, [*source.inputs, *values], [health]
            )
        # A source stays while it may yet be the only bad thing under later writes.
        if region.fills(tensor) and (source is None or not values or health.faults == 0):
            self.create(tensor, Value(op, health))
        return Value(op, health)

    def read_again(self, tensor: Tensor, value: Value, site: Site) -> Value:
        """Takes a closer look at an input of an op that has just made a fault.

        That counts its zeros, and notices if NumPy or an extension has changed it in the meantime.
        """
        if is_asynchronous(tensor.device):
            return value
        health, before = self._meter.measure(tensor, with_signs=True), value.health
        if (health.faults or 0) & ~(before.faults or 0):
            is_numpy = value.op.name == "from_numpy"
            name, site = ("from_numpy", value.op.site) if is_numpy else (UNRECORDED.name, site)
            value = Value(self._tape.add(name, site, (), [health]), health)
            self.write(tensor, value)
        elif _are_alike(health, before):
            before.signs = health.signs
        else:
            value = Value(self._tape.add("view", site, [value], [health]), health)
        return value


def _are_alike(a: Health, b: Health) -> bool:
    sizes = [torch.Size(health.shape).numel() for health in (a, b)]
    return sizes[0] == sizes[1] and str((a.low, a.high, a.counts)) == str((b.low, b.high, b.counts))
