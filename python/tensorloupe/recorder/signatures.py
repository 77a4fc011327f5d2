"""Which of its arguments an op reads and writes. Its schema says most of that, but not all."""

from enum import Enum, auto
from typing import Any, NamedTuple

import torch
from torch import Tensor

from tensorloupe.recorder.memory import elements_of


class Kind(Enum):
    COMPUTE = auto()
    VIEW = auto()  # Touches no element.
    SOURCE = auto()  # Gives memory that it did not compute.
    EACH = auto()  # Does the same to each tensor of its lists.
    COLLECTIVE = auto()  # Fills its first argument later on, from other ranks.
    BATCH_NORM = auto()  # Changes its running statistics.
    ITEM = auto()  # Hands a number to Python.


_KINDS = {
    name: kind
    for kind, names in {
        Kind.VIEW: "_unsafe_view unsafe_split unsafe_split_with_sizes unsafe_chunk record_stream "
        "resize_ is_pinned is_same_size is_set_to _nested_view_from_buffer wait_tensor",
        Kind.SOURCE: "empty empty_like empty_strided empty_permuted new_empty new_empty_strided "
        "lift_fresh set_ from_file",
        Kind.BATCH_NORM: "native_batch_norm cudnn_batch_norm miopen_batch_norm batch_norm "
        "_native_batch_norm_legit",
        Kind.ITEM: "_local_scalar_dense item",
    }.items()
    for name in names.split()
}

# These do not look at the elements of their first argument.
_OVERWRITES = {"copy_", "fill_", "zero_", "normal_", "uniform_", "bernoulli_", "random_"}
_OVERWRITES |= {"exponential_", "geometric_", "cauchy_", "log_normal_", "recv_", "recv_any_source_"}
_REDUCES_IN_PLACE = ("allreduce", "reduce_", "broadcast")


class Argument(NamedTuple):
    position: int
    name: str

    def of(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return args[self.position] if self.position < len(args) else kwargs.get(self.name)


class Signature(NamedTuple):
    name: str
    kind: Kind
    reads: tuple[Argument, ...] = ()
    writes: tuple[Argument, ...] = ()
    new_results: tuple[bool, ...] | None = None  # For each result, that it is not an argument.


def signature_of(func: Any) -> Signature:
    if not isinstance(func, torch._ops.OpOverload):  # A higher-order op, such as flex_attention.
        return Signature(func.name(), Kind.COMPUTE, tuple(Argument(i, "") for i in range(8)))
    schema = func._schema
    name = schema.name.partition("::")[2]
    tensors = {
        Argument(position, argument.name): argument
        for position, argument in enumerate(schema.arguments)
        if "Tensor" in str(argument.type)
    }
    reads = [key for key, argument in tensors.items() if not argument.is_out]
    writes = [key for key, arg in tensors.items() if arg.alias_info and arg.alias_info.is_write]
    new_results = tuple(result.alias_info is None for result in schema.returns)
    kind = _KINDS.get(name, Kind.COMPUTE)
    if func.namespace == "c10d" and name.endswith("_") and reads:
        kind, writes = Kind.COLLECTIVE, reads[:1]
        if not name.startswith(_REDUCES_IN_PLACE) or name.startswith("reduce_scatter"):
            reads = reads[1:]
    elif func.namespace == "_c10d_functional" and kind is Kind.COMPUTE:
        kind = Kind.VIEW if name.startswith("_wrap") else Kind.COLLECTIVE
    elif kind is Kind.COMPUTE:
        is_view = not writes and new_results and not any(new_results)
        if is_view or torch.Tag.inplace_view in func.tags or func.namespace == "profiler":
            kind = Kind.VIEW
        elif name.startswith(("_foreach_", "_fused_ada", "_fused_sgd", "_amp_foreach_")):
            kind, name = Kind.EACH, name.removeprefix("_foreach_")
    if name in _OVERWRITES or name.endswith("_like") or name.startswith("new_"):
        reads = [key for key in reads if key.position > 0]
    if name.startswith("addcdiv"):
        reads[:3] = reads[1], reads[2], reads[0]  # Like any quotient, the denominator second.
    return Signature(name, kind, tuple(reads), tuple(writes), new_results)


def tensors_in(thing: Any, found: list[Tensor]) -> list[Tensor]:
    """Adds to `found` the elements of the tensors in an argument or a result."""
    if isinstance(thing, Tensor):
        if (elements := elements_of(thing)) is not None:
            found.append(elements)
    elif isinstance(thing, (list, tuple)):
        for item in thing:
            tensors_in(item, found)
    return found
