"""One recording in one process: what it does when the program runs an op, calls a module, goes
backward or takes a step. hooks.py has PyTorch call it at those times."""

import os
import re
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import torch
import torch.distributed
import torch.utils.data
from torch import Tensor, nn
from torch.optim import Optimizer

from tensorloupe.recorder.calls import Call, Calls
from tensorloupe.recorder.dump_writer import DumpWriter
from tensorloupe.recorder.health import Meter
from tensorloupe.recorder.memory import Memory, elements_of
from tensorloupe.recorder.models import Models, callers, owner_of, variables_of
from tensorloupe.recorder.processes import say
from tensorloupe.recorder.signatures import Kind, Signature, signature_of, tensors_in
from tensorloupe.recorder.sites import Sites
from tensorloupe.recorder.tape import Op, Owner, Tape, Value, with_ancestors
from tensorloupe.recorder.watch import HARMS, UPDATE_SCALE, Watch

P = ParamSpec("P")
T = TypeVar("T")

# Even within a step, and in a program that takes none, the ops are reviewed this often.
_OPS_PER_REVIEW = 8192
_MOST_GAPS = 3

_COMPILE_NOTE = (
    "torch.compile was bypassed: compiled code ran eagerly while recording, and may round "
    "differently."
)
_OF_A_NAN = re.compile(r"\bnans?\b|\binfs?\b|finite|infinity", re.IGNORECASE)
_SKIPS_NAN = re.compile(r"nan(mean|sum|median|min|max|std|_to_num)")
_NEWS = {"backward": "the loss", "loss": "the loss", "skipped_steps": "every step's gradient"}


class Recording:
    """Call its methods through run(), which keeps their failures from the program."""

    def __init__(self, folder: Path, steps_kept: int, is_child: bool) -> None:
        self.is_on = True
        self.tape = Tape(steps_kept)
        self.sites = Sites()
        self.models = Models()
        self._meter = Meter()
        self.memory = Memory(self.tape, self._meter)
        self.calls = Calls(self.tape, self._meter, self.memory)
        self._watch = Watch(self.tape, self.memory, self.models)
        self.folder = folder
        self._is_child = is_child
        self._lock = threading.RLock()
        self._signatures: dict[Any, Signature] = {}
        self._writer: DumpWriter | None = None
        self._rank: int | None = None
        self._notes: list[str] = []
        self._gaps: list[str] = []
        self._is_closed = False
        self._has_optimizer = False  # One has taken a step.
        self._leaves: dict[int, tuple[weakref.ref[Tensor], object]] = {}  # With their last writers.
        self._has_gradients = False  # Since the last step.
        self._refused: tuple[int, Op] | None = None  # An op that raised, by its exception's id.
        self._earlier_dumps = set(self._dumps_in_folder())

    def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Calls `method` unseen by autograd, modes and subclasses, one thread at a time."""
        try:
            with (
                self._lock,
                torch._C.DisableTorchFunction(),
                torch._C._DisableTorchDispatch(),
                torch._C._AutoDispatchBelowAutograd(),
            ):
                return method(*args, **kwargs)
        except Exception as error:  # noqa: BLE001
            gap = f"The recorder failed, and may have missed ops: {error!r:.200}."
            if len(self._gaps) < _MOST_GAPS and gap not in self._gaps:
                self._gaps.append(gap)
                say(f"{gap} The job goes on.")
            return None

    def begin_op(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        signature = self._signatures.get(func)
        if signature is None:
            signature = self._signatures[func] = signature_of(func)
        sites = self.sites
        has_nodes = sites.has_new_nodes()
        if not self._has_optimizer:
            self._find_leaf()
        if signature.kind is Kind.ITEM or signature.kind is Kind.VIEW and not has_nodes:
            return None
        if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            self._note("Ops in CUDA graphs were not recorded.", self._gaps)
            return None
        if len(self.tape.fresh) > _OPS_PER_REVIEW:
            self._review()
        site, differentiates = sites.here()
        if sites.has_met_compile:
            self._note(_COMPILE_NOTE, self._notes)
        node = None
        if has_nodes:
            node = sites.claim_nodes(signature.name, site, args)
            if node is not None and site.gradient_of is None:
                self._begin_forward()
        elif signature.writes:
            node = sites.reclaim_node(signature.name, site)
        if signature.kind is Kind.VIEW:
            return None
        if signature.kind is Kind.COLLECTIVE:
            self._find_rank()
        call = Call(signature, site, differentiates, node, args, kwargs, [])
        self.calls.begin(call)
        return call

    def end_op(self, call: Call, result: Any) -> None:
        self.calls.end(call, result)
        if call.signature.name == UPDATE_SCALE and self._has_gradients:
            self._end_step()  # The scaler has skipped the optimizer.

    def op_raised(self, call: Call, error: Exception) -> None:
        values = [value for inputs in call.inputs for _, value in inputs]
        healths, parents = [value.health for value in values], [value.op for value in values]
        self._refused = id(error), Op(call.signature.name, call.site, 0, healths, parents, [])

    def hand_to_python(self, how: str, tensor: Tensor) -> None:
        """The program has taken a tensor's values out of PyTorch."""
        for elements in tensors_in(tensor, []):
            if elements.is_floating_point():
                site = self.sites.here()[0]
                value = self.memory.read(elements, site)
                if value is not None and value.health.faults != 0:
                    self._watch.mark("ignoring_nan" if _expects_nan(value) else how, site, value)

    def enter_module(self, module: nn.Module) -> Owner | None:
        owner = self.models.known_owner(module)
        if self.sites.thread.module is None and torch._C._current_autograd_node() is None:
            if torch.is_grad_enabled() and not _is_loader_worker():
                self._begin_forward()
            if (owner or owner_of(module)).role == "layer":
                is_idle = not module.training and not torch.is_grad_enabled()
                self.sites.is_evaluating = is_idle and self.models.is_trained(module)
        if owner is None:
            root = self.models.adopt(module)
            self._watch.remember(variables_of(root), self.sites.here()[0])
            owner = self.models.known_owner(module)
        return owner

    def begin_backward(self, roots: Any, are_losses: bool) -> None:
        if torch._C._current_autograd_node() is not None:
            return  # Reentrant checkpointing goes backward from its activations.
        site = self.sites.backward_call = self.sites.here()[0]
        self._has_gradients = self._has_gradients or are_losses
        for tensor in tensors_in(roots, []) if are_losses else ():
            if (loss := self.memory.read(tensor, site)) is not None:
                self._watch.mark_loss(site, loss)

    def begin_optimizer(self, optimizer: Optimizer) -> None:
        self._has_optimizer, self._leaves = True, {}
        self.models.add_optimizer(optimizer)
        self.sites.optimizer = owner_of(optimizer)
        self.sites.is_evaluating = False

    def end_optimizer(self) -> None:
        self.sites.optimizer = None
        if self._has_gradients or self._has_gone_backward():
            self._end_step()
        else:  # It is a second optimizer, or one that wraps another.
            self._review()

    def after_fork(self) -> None:
        self._lock = threading.RLock()
        self._meter.forget()
        self._writer, self._is_child, self._has_gradients = None, True, False
        self._watch = Watch(self.tape, self.memory, self.models)
        self.sites.backward_call = None
        self.tape.fresh = []

    def close(self, error: BaseException | None, has_failed: bool) -> None:
        """Writes the dump. `error` is what ended the program, if anything did."""
        if self._is_closed or _is_loader_worker():
            return
        self._is_closed = True
        was_on, self.is_on = self.is_on, False
        if was_on:
            self.run(self._review_the_end, error, has_failed)
        has_trained = self._writer or self._watch.kept or self.sites.backward_call
        if not has_trained and (
            self._is_child or set(self._dumps_in_folder()) - self._earlier_dumps
        ):
            return  # This process is a launcher, or helps another.
        if folder := self._write():
            say(f"wrote {folder}. To read it: tensorloupe why {self.folder}")

    def _review_the_end(self, error: BaseException | None, has_failed: bool) -> None:
        self._meter.collect()
        ending = f"The script ended with {error!r:.200}."
        is_assertion = isinstance(error, AssertionError)
        causes = set()
        while error is not None and id(error) not in causes:
            causes.add(id(error))
            error = error.__cause__ or error.__context__
        refused = self._refused[1] if self._refused and self._refused[0] in causes else None
        is_over_a_nan = has_failed and bool(_OF_A_NAN.search(ending))
        self._watch.mark_the_end(has_failed, is_over_a_nan, is_assertion, refused)
        self._watch.review()
        self._meter.collect()
        if has_failed and not any(mark.name in HARMS for mark in self._watch.kept.values()):
            (self._gaps if is_over_a_nan else self._notes).append(ending)
        if self.sites.backward_call is None and not self._watch.kept:
            self._notes.append("No backward pass ran while this was recorded.")

    def _has_gone_backward(self) -> bool:
        return any(op.site.gradient_of is not None for op in self.tape.fresh)

    def _begin_forward(self) -> None:
        if self.tape.step == 0:
            self.tape.step = 1
        elif self._leaves and torch._C._current_autograd_node() is None:
            # Without an optimizer, a step is over once a weight has changed since the backward pass.
            leaves, self._leaves = self._leaves.values(), {}
            if any(self._last_writers(leaf()) != writers for leaf, writers in leaves):
                self._end_step()

    def _last_writers(self, leaf: Tensor | None) -> object:
        tensor = None if leaf is None else elements_of(leaf)
        return None if tensor is None else self.memory.last_writers(tensor)

    def _end_step(self) -> None:
        self._has_gradients, self._leaves = False, {}
        self._review()
        self.tape.step += 1
        if self.tape.step % 4 == 0:
            self.sites.age()

    def _review(self) -> None:
        self._meter.collect()
        if _is_loader_worker():  # Its bad batches take their lineage with them.
            self.tape.fresh = []
            return self.tape.trim(_OPS_PER_REVIEW)
        self._find_rank()
        if news := self._watch.review():
            self._meter.collect()
            mark = news[0]
            what = _NEWS.get(mark.name) or mark.variable
            fault = "NaN" if mark.inputs[0].has_nan else "infinite"
            when = f" in step {mark.step}" if mark.step else ""
            if folder := self._write():
                say(f"{what} is {fault}{when}. To see why: tensorloupe why {folder}")
        if self._watch.has_nan_weight:
            self.is_on = False  # All that follows comes of this.
        self.tape.trim()

    def _write(self) -> Path | None:
        if self._writer is None:
            self._writer = DumpWriter(self._own_folder(), self.sites.sources)
        ops = with_ancestors([*self.tape.window, *self._watch.kept.values()])
        try:
            self._writer.write(ops, [*self._notes, *self._summary()], self._gaps)
        except OSError as error:
            say(f"could not write the dump to {self._writer.folder}: {error}. The job goes on.")
            return None
        return self._writer.folder

    def _summary(self) -> list[str]:
        """What the ops that are kept cannot show. A dump of a fault speaks for itself."""
        notes = []
        first_step = self.tape.window[0].step if self.tape.window else 0
        if self._is_closed and not self._watch.has_news and first_step > 1:
            notes.append(
                f"The dump holds the ops from step {first_step:,} on. The training loss, the parameters and "
                "the buffers were checked at each earlier step too, and none turned NaN or infinite."
            )
        if skipped := self._watch.steps_skipped:
            notes.append(f"GradScaler skipped {skipped:,} of the steps.")
        return notes

    def _own_folder(self) -> Path:
        self._find_rank()
        if self._rank is not None:
            return self.folder / f"rank-{self._rank}"
        return self.folder / f"process-{os.getpid()}" if self._is_child else self.folder

    def _dumps_in_folder(self) -> list[Path]:
        return list(self.folder.glob("*/tfdbg_events.*.metadata"))

    def _find_rank(self) -> None:
        group = torch.distributed
        if self._rank is None and group.is_available() and group.is_initialized():
            self._rank = group.get_rank() if group.get_world_size() > 1 else None

    def _find_leaf(self) -> None:
        leaf = getattr(torch._C._current_autograd_node(), "variable", None)
        if isinstance(leaf, Tensor):
            self.models.add_leaf(leaf)
            self._leaves[id(leaf)] = weakref.ref(leaf), self._last_writers(leaf)

    def _note(self, sentence: str, notes: list[str]) -> None:
        if sentence not in notes:
            notes.append(sentence)
            say(sentence)


def _expects_nan(value: Value) -> bool:
    """Whether the calling code has np.nanmean() or the like, for an array such as this."""
    own = os.path.dirname(__file__)
    code = next(f.f_code for f in callers() if not f.f_code.co_filename.startswith(own))
    return bool(value.health.shape) and any(map(_SKIPS_NAN.match, code.co_names))


def _is_loader_worker() -> bool:
    return torch.utils.data.get_worker_info() is not None
