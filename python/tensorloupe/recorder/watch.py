"""Notices when a loss, a weight or a buffer turns bad, and marks that on the tape.

It decides only what is worth writing. Whether a mark stands for harm, and where that began, is for
the reader of the dump to say.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice

from tensorloupe.recorder.health import Health
from tensorloupe.recorder.memory import Memory, Source, elements_of
from tensorloupe.recorder.models import Models, Variable
from tensorloupe.recorder.tape import Frame, Op, Owner, Site, Tape, Value

_MOST_MARKS = 256
_MOST_VARIABLES_MARKED = 16  # In one step.
_GRAVE = ("backward", "loss", "parameter", "buffer", "state", "skipped_steps")
HARMS = (*_GRAVE, "failure")
_LITERALS = (
    "fill_",
    "full",
    "full_like",
    "new_full",
    "masked_fill",
    "masked_fill_",
    "tensor_literal",
)
_COPIES = ("copy_", "_to_copy", "clone", "view", "triu", "triu_", "tril", "fill_", "masked_fill")
_LOSS = Owner("loss")
_CHOOSERS = ("argmax", "argmin", "max", "min", "topk")
_UNSCALE = "_amp_foreach_non_finite_check_and_unscale_"
UPDATE_SCALE = "_amp_update_scale_"

# A loss scaler skips a few steps while it finds its scale. A run does not end on this many.
_SKIPS_AT_THE_END = 8

# The test that makes a script stop is among its last ops.
_OPS_BEFORE_THE_END = 64


class Watch:
    def __init__(self, tape: Tape, memory: Memory, models: Models) -> None:
        self.kept: dict[Hashable, Op] = {}  # Marks that outlast the window, with their lineage.
        self.has_nan_weight = False
        self.steps_skipped = 0
        self._tape = tape
        self._memory = memory
        self._models = models
        self._reported: set[tuple[str, bool]] = set()
        self._loss_sites: set[tuple[str, tuple[Frame, ...]]] = set()
        self._before: dict[tuple[int, str], Sequence[Value | Source]] = {}
        self._skips_in_a_row = 0
        self._skipped: Op | None = None
        self._bad_gradient: Value | None = None

    @property
    def has_news(self) -> bool:
        return bool(self._reported)

    def mark(self, name: str, site: Site, value: Value) -> Op:
        return self._tape.add(name, site, [value], [])

    def mark_loss(self, site: Site, loss: Value) -> None:
        self.mark("backward", site._replace(owner=_LOSS), loss)
        op = loss.op
        # Also before it was scaled, or divided by the number of batches that are accumulated.
        while len(self._loss_sites) < _MOST_MARKS:
            self._loss_sites.add((op.name, op.site.frames))
            if op.name not in ("mul", "div") or not op.parents or op.inputs[0].shape != ():
                break
            op = op.parents[0]

    def remember(self, variables: Iterable[Variable], site: Site) -> None:
        """Notes what a model holds before it first runs. A mask is infinite from the start."""
        for variable in variables:
            tensor = None if variable.key in self._before else elements_of(variable.tensor)
            if tensor is not None and (value := self._memory.read(tensor, site)):
                self._before[variable.key] = [value]
                value.op.variable = value.op.variable or variable.title

    def review(self) -> list[Op]:
        """Looks at the ops since the last time. Returns the marks that are the first of their kind
        and call for a dump now. Every health must have been collected."""
        fresh = self._tape.fresh
        self._review_scaler(fresh)
        self._review_losses(fresh)
        self._review_choices(fresh)
        self._review_variables()
        self._tape.fresh = []
        news = []
        for op in fresh:
            if op.outputs or not op.is_bad:
                continue
            kind = (op.name, op.inputs[0].has_nan)
            is_news = op.name in _GRAVE and kind not in self._reported
            if is_news:
                self._reported.add(kind)
                news.append(op)
            if is_news or len(self.kept) < _MOST_MARKS:
                key = (kind, op.site.frames, op.variable)
                # A logged norm of the gradients means nothing without the news of the skip.
                if self.kept.setdefault(key, op) is op and self._skipped is not None:
                    self.kept[key, "skipped"] = self._skipped
        return news

    def mark_the_end(
        self, has_failed: bool, is_over_a_nan: bool, is_assertion: bool, refused: Op | None
    ) -> None:
        """Marks what the script was looking at as it stopped. `refused` is an op that raised."""
        if self._skips_in_a_row >= _SKIPS_AT_THE_END and self._bad_gradient is not None:
            self.mark("skipped_steps", self._bad_gradient.op.site, self._bad_gradient)
        op = refused if refused is not None and refused.is_bad else self._last_test()
        for value in _bad_inputs(op) if op is not None else ():
            if op is not None and (has_failed or value.health.has_nan):
                is_cause = is_over_a_nan or value.health.has_nan and (is_assertion or op is refused)
                self.mark("failure" if is_cause else "last_test", op.site, value)

    def _last_test(self) -> Op | None:
        for op in islice(reversed(self._tape.window), _OPS_BEFORE_THE_END):
            if op.name == "backward" or op.site.owner.role == "optimizer":
                break
            if op.outputs and _bad_inputs(op) and not op.is_bad:
                # An op that made something finite of it shows that the script coped.
                return None if op.outputs[0].dtype.is_floating_point else op
        return None

    def _review_scaler(self, ops: list[Op]) -> None:
        checks = [op for op in ops if op.name == _UNSCALE and op.inputs]
        if failed := next((op for op in checks if op.inputs[0].faults), None):
            if self._skipped is None or self._skipped.step != failed.step:
                self._skips_in_a_row += 1
                self.steps_skipped += 1
                self._bad_gradient = Value(failed.parents[0], failed.inputs[0])
                self._skipped = self._tape.add("skipped_step", failed.site, (), [])
        elif checks and (self._skipped is None or self._skipped.step != checks[0].step):
            self._skips_in_a_row = 0
        if self._skips_in_a_row > 1 and self._bad_gradient is not None:
            for op in [op for op in ops if op.name == UPDATE_SCALE and op.outputs[0].high < 1]:
                self.mark("skipped_steps", op.site, self._bad_gradient)

    def _review_losses(self, ops: list[Op]) -> None:
        """A script may skip a batch whose loss is bad, and then never calls backward() on it."""
        bad = [op for op in ops if op.outputs and op.outputs[0].faults and not op.outputs[0].shape]
        if bad and not any(op.name == "backward" and op.is_bad for op in ops):
            for op in bad:
                if (op.name, op.site.frames) in self._loss_sites:
                    self.mark("loss", op.site._replace(owner=_LOSS), op.values[0])

    def _review_choices(self, ops: list[Op]) -> None:
        """The class with the greatest score is a finite number even if the scores are NaN."""
        for op in [
            op for op in ops if op.name in _CHOOSERS and op.parents and op.inputs[0].has_nan
        ]:
            if not op.outputs[-1].dtype.is_floating_point:
                self.mark("choice", op.site, Value(op.parents[0], op.inputs[0]))

    def _review_variables(self) -> None:
        before, self._before = self._before, {}
        spoilt: dict[str, list[tuple[Variable, Site, Value]]] = defaultdict(list)
        for variable in self._models.variables():
            if (tensor := elements_of(variable.tensor)) is None:
                continue
            writers = self._before[variable.key] = self._memory.last_writers(tensor)
            if isinstance(writers[0], Value) and not writers[0].op.variable:
                writers[0].op.variable = variable.title
            writer = _spoiler(variable.kind, writers, before.get(variable.key))
            if writer is None or len(spoilt[variable.kind]) == _MOST_VARIABLES_MARKED:
                continue
            # The tensor may be only a part of what was written.
            value = self._memory.read(tensor, writer.op.site)
            if value is not None and value.health.faults != 0:
                is_pending = value.health.faults is None
                self.has_nan_weight |= variable.kind == "parameter" and value.health.has_nan
                spoilt[variable.kind].append(
                    (variable, writer.op.site, writer if is_pending else value)
                )
        # An infinite second moment stops a weight from learning, and leaves it finite.
        for variable, site, value in (spoilt["parameter"] or spoilt["state"]) + spoilt["buffer"]:
            self.mark(variable.kind, site, value).variable = variable.title


def _spoiler(
    kind: str, writers: Sequence[Value | Source], before: Sequence[Value | Source] | None
) -> Value | None:
    """The write that has made a variable worse. One that is never used may hold garbage for good."""
    for writer in writers:
        if isinstance(writer, Value) and writer.health.faults:
            is_new_nan = writer.health.has_nan and writer not in (before or ())
            if kind == "parameter" and is_new_nan:
                return writer
            if before and _is_worse(writer.health, before) and not _is_spelled_out(writer.op):
                return writer
    return None


def _is_spelled_out(op: Op) -> bool:
    """As when a running minimum is set back to infinity, or a mask is made anew for longer inputs."""
    while op.name in _COPIES and (bad := _bad_inputs(op)):
        op = bad[0].op
    return op.name in _LITERALS and not _bad_inputs(op)


def _bad_inputs(op: Op) -> list[Value]:
    return [Value(*pair) for pair in zip(op.parents, op.inputs, strict=False) if pair[1].faults]


def _is_worse(health: Health, before: Sequence[Value | Source]) -> bool:
    faults = 0
    for writer in before:
        if isinstance(writer, Value):
            faults |= writer.health.faults or 0
    return bool((health.faults or 0) & ~faults)
