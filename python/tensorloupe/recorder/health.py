"""Measures tensors: their range, and how many of their elements are NaN or infinite."""

from dataclasses import dataclass
from math import inf, isfinite, isnan, nan

import torch
from torch import Tensor

# The kinds of non-finite element in a tensor, as bits.
NAN, POS_INF, NEG_INF = 1, 2, 4

# A tensor has some elements of this kind, or may have, and they were not counted.
UNCOUNTED = -1

_FLOATS = {torch.float16, torch.bfloat16, torch.float32, torch.float64}
_INTEGERS = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}


@dataclass(slots=True, eq=False)
class Health:
    """What is kept of one tensor at one time. It holds no reference to the tensor."""

    dtype: torch.dtype
    shape: tuple[int, ...]
    device: torch.device
    faults: int | None = 0  # None until Meter.collect(), for a tensor on an accelerator.
    low: float = nan  # The range of the finite elements, or NaN if that is not known.
    high: float = nan
    counts: tuple[int, int, int] = (0, 0, 0)  # -Inf, +Inf, NaN
    signs: tuple[int, int, int] = (UNCOUNTED,) * 3  # Negative, zero, positive
    tensor_id: int = 0  # In the dump, once it is written there.

    @property
    def has_nan(self) -> bool:
        return bool((self.faults or 0) & NAN)


def is_asynchronous(device: torch.device) -> bool:
    """Whether reading a result would make the program wait for the device."""
    return device.type != "cpu"


class Meter:
    """On a CPU it counts elements only where the range is not finite, which is seldom.

    On an accelerator it queues one reduction for each tensor, and reads them all in collect().
    """

    def __init__(self) -> None:
        self._queued: list[tuple[Health, Tensor, Tensor]] = []

    def measure(self, tensor: Tensor, with_signs: bool = False) -> Health:
        if tensor.is_complex():
            tensor = torch.view_as_real(tensor.conj() if tensor.is_conj() else tensor)
        health = Health(tensor.dtype, tuple(tensor.shape), tensor.device)
        size = tensor.numel()
        if size == 0:
            return health
        if health.dtype not in _FLOATS and health.dtype not in _INTEGERS:
            if not health.dtype.is_floating_point or "x2" in str(health.dtype):
                return health
            tensor = tensor.float()  # There are no reductions of float8.
        if not tensor.is_contiguous():
            # A reduction copies what is not contiguous, and mostly only the axes are permuted.
            tensor = tensor.permute(sorted(range(tensor.dim()), key=tensor.stride, reverse=True))
        if is_asynchronous(health.device):
            health.faults = None
            self._queued.append((health, *torch.aminmax(tensor)))
            return health
        if size == 1:
            _set_range(health, value := tensor.item(), value)
        else:
            low, high = torch.aminmax(tensor)
            _set_range(health, low.item(), high.item())
        if health.faults:
            _count_faults(health, tensor)
        if with_signs:
            negative = _count(tensor < 0) - health.counts[0]
            positive = _count(tensor > 0) - health.counts[1]
            health.signs = (negative, size - negative - positive - sum(health.counts), positive)
        return health

    def collect(self) -> None:
        """Fills in every Health that is pending. It waits once for each device."""
        groups: dict[torch.device, dict[torch.dtype, list[tuple[Health, Tensor, Tensor]]]] = {}
        for entry in self._queued:
            groups.setdefault(entry[1].device, {}).setdefault(entry[1].dtype, []).append(entry)
        self._queued = []
        for device, by_dtype in groups.items():
            # The reductions may be on other streams than the current one.
            if synchronize := getattr(getattr(torch, device.type, None), "synchronize", None):
                synchronize(*([] if device.index is None or device.type == "mps" else [device]))
            for entries in by_dtype.values():
                ends = torch.stack([end for _, *both in entries for end in both]).view(-1, 2)
                # Tensor.tolist() is wrapped, to see what the program takes.
                pairs = torch._C.TensorBase.tolist(ends)
                for (health, _, _), (low, high) in zip(entries, pairs, strict=True):
                    _set_range(health, low, high)

    def forget(self) -> None:
        """For a forked process, which must not touch its parent's device."""
        self._queued = []


def _set_range(health: Health, low: float, high: float) -> None:
    if isfinite(low) and isfinite(high):
        health.faults, health.low, health.high = 0, low, high
        return
    kinds = (low == -inf, high == inf, isnan(low))
    health.faults = NEG_INF * kinds[0] | POS_INF * kinds[1] | NAN * kinds[2]
    # Ends that are the same infinity leave room for nothing else.
    size = torch.Size(health.shape).numel()
    some = size if size == 1 or low == high else UNCOUNTED
    health.counts = (some * kinds[0], some * kinds[1], some * kinds[2])


def _count(mask: Tensor) -> int:
    return int(torch.count_nonzero(mask))


def _count_faults(health: Health, tensor: Tensor) -> None:
    # A NaN hides the infinities from the range.
    suspected = NAN | POS_INF | NEG_INF if health.has_nan else health.faults or 0
    negative = _count(tensor.isneginf()) if suspected & NEG_INF else 0
    positive = _count(tensor.isposinf()) if suspected & POS_INF else 0
    nans = _count(tensor.isnan()) if suspected & NAN else 0
    health.counts = (negative, positive, nans)
    health.faults = NEG_INF * (negative > 0) | POS_INF * (positive > 0) | NAN * (nans > 0)
    if sum(health.counts) < tensor.numel():
        health.low = tensor.nan_to_num(inf, inf, inf).min().item()
        health.high = tensor.nan_to_num(-inf, -inf, -inf).max().item()
