"""The ops on record: those of the last few steps, and the lineage of every bad value.

A value is "bad" if it holds a NaN or an infinity.
"""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from tensorloupe.recorder.health import Health

MOST_OPS = 100_000

# A bad value that each step hands to the next, as a running sum does, has a lineage without end.
# Once its ops leave the window, that is kept whole only up to this depth.
MOST_DEPTH = 256

next_serial = count().__next__


class Frame(NamedTuple):
    path: str
    line: int
    function: str


class Owner(NamedTuple):
    """The module or the optimizer that ran an op."""

    role: str = ""  # "layer", "loss", "metric" or "optimizer"
    path: str = ""  # Within the outermost module: "encoder.layers.3.attn".
    class_name: str = ""
    is_built_in: bool = False  # Its code is an installed package's.


class Site(NamedTuple):
    """Where in the program an op ran."""

    frames: tuple[Frame, ...]  # Outermost first. A backward op's begin with its forward op's.
    owner: Owner = Owner()
    is_evaluation: bool = False
    gradient_of: str | None = None  # For a backward op, the forward op's name, if known, or "".
    place: int = 0  # Tells the calls on one line apart.


@dataclass(slots=True, eq=False)
class Op:
    """One run of an op. One without outputs marks a fact, such as that its input is the loss."""

    name: str
    site: Site
    step: int  # From 1. Before training begins it is 0.
    inputs: list[Health]
    parents: Sequence["Op"]  # The op behind each input. A healthy op drops them as it ages.
    outputs: list[Health]
    forward: "Op | None" = None
    variable: str = ""  # The weight, buffer or optimizer state that it wrote.
    serial: int = field(default_factory=next_serial)
    wall_time: float = field(default_factory=time.time)
    written_by: int = 0  # The process whose dump holds it.
    depth: int = 0  # Of its lineage, once it has left the window.

    @property
    def is_bad(self) -> bool:
        return any(health.faults for health in self.outputs or self.inputs)

    @property
    def values(self) -> list["Value"]:
        return [Value(self, health) for health in self.outputs]


class Value(NamedTuple):
    op: Op
    health: Health


class Tape:
    def __init__(self, steps_kept: int) -> None:
        self.step = 0
        self.window: deque[Op] = deque()
        self.fresh: list[Op] = []  # Those that the watch has yet to review.
        self._steps_kept = steps_kept

    def add(self, name: str, site: Site, inputs: Sequence[Value], outputs: list[Health]) -> Op:
        op = Op(name, site, self.step, [v.health for v in inputs], [v.op for v in inputs], outputs)
        self.append(op)
        return op

    def append(self, op: Op) -> None:
        self.window.append(op)
        self.fresh.append(op)

    def trim(self, most_ops: int = MOST_OPS) -> None:
        """Lets old ops go. Their healths must have been collected."""
        window = self.window
        while window and (len(window) > most_ops or window[0].step <= self.step - self._steps_kept):
            _retire(window.popleft())


def with_ancestors(ops: Iterable[Op]) -> list[Op]:
    """The ops and all that they still refer to, in the order in which they ran."""
    found = set(ops)
    unvisited = list(found)
    while unvisited:
        op = unvisited.pop()
        for other in (*op.parents, op.forward):
            if other is not None and other not in found:
                found.add(other)
                unvisited.append(other)
    return sorted(found, key=lambda op: op.serial)


def _retire(op: Op) -> None:
    if not op.is_bad:
        op.parents, op.forward = (), None
        return
    parents = list(op.parents)
    for i, parent in enumerate(parents):
        # Skip the links that only handed the fault on. The one that made a NaN of it stays.
        while parent.depth > MOST_DEPTH and (
            parent.depth > 2 * MOST_DEPTH or not _made_nan(parent)
        ):
            older = max(parent.parents, key=lambda older: older.depth)
            op.inputs[i] = parent.inputs[parent.parents.index(older)]
            parents[i] = parent = older
    op.parents = parents
    op.depth = 1 + max((parent.depth for parent in parents), default=0)


def _made_nan(op: Op) -> bool:
    return any(h.has_nan for h in op.outputs) and not any(h.has_nan for h in op.inputs)
