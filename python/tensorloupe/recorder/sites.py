"""Finds where an op ran: its stack, its module and, for a backward op, its forward op."""

import linecache
import os
import sys
import threading
from dataclasses import dataclass
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch
from torch._C._autograd import _get_sequence_nr

from tensorloupe.recorder.tape import MOST_OPS, Frame, Op, Owner, Site

_OWN_FOLDER = os.path.dirname(__file__)
_TORCH = os.path.dirname(torch.__file__)
_DYNAMO = (os.path.join(_TORCH, "_compile.py"), os.path.join(_TORCH, "_dynamo", "eval_frame.py"))
_CUSTOM_FUNCTION = os.path.join(_TORCH, "autograd", "function.py")
_ENGINE = torch.autograd.graph._engine_run_backward.__code__
_MOST_STACKS = 20_000


class _Stack(NamedTuple):
    frames: tuple[Frame, ...]
    function_call: int  # How many frames lead up to a custom Function's apply(), if there is one.
    place: int
    codes: list[CodeType]  # Kept alive, since their ids are this stack's key.


@dataclass(slots=True)
class Forward:
    """What an autograd node is the gradient of."""

    name: str
    site: Site
    op: Op | None = None


class _Thread(threading.local):
    module: Owner | None = None
    sequence_number = -1
    latest: Forward | None = None


class Sites:
    def __init__(self) -> None:
        self.thread = _Thread()
        self.optimizer: Owner | None = None  # That whose step() is running.
        self.is_evaluating = False
        self.backward_call: Site | None = None
        self.sources: dict[str, list[str]] = {}  # As they were when they first ran.
        self.has_met_compile = False
        self.differentiated: set[str] = set()  # The names of the ops that have had a node.
        self._stacks: dict[tuple[int, ...], _Stack] = {}
        self._forwards: dict[int, Forward] = {}
        self._older_forwards: dict[int, Forward] = {}

    def here(self) -> tuple[Site, Op | None]:
        """The site of the op that is running and, if that is a backward op, its forward op."""
        node = torch._C._current_autograd_node()
        frames, _, place, _ = self._stack(within_backward=node is not None)
        has_grad = torch.is_grad_enabled()
        module = self.thread.module
        if node is None:
            owner = module or (None if has_grad else self.optimizer) or Owner()
            return Site(frames, owner, self.is_evaluating and not has_grad, None, place), None

        number = node._sequence_nr()
        forward = self._forwards.get(number) or self._older_forwards.get(number)
        if forward is None:
            forward = Forward("", self.backward_call or Site(()))
        # Hooks and hand-written gradients have frames of their own.
        all_frames = forward.site.frames + frames
        place ^= forward.site.place
        if frames and has_grad:  # Activation checkpointing runs forward ops again.
            return Site(all_frames, module or forward.site.owner, place=place), None
        name = forward.name
        if isinstance(node, torch.autograd.function.BackwardCFunction):
            name = type(node).__name__.removesuffix("Backward")
        return Site(all_frames, forward.site.owner, False, name, place), forward.op

    def has_new_nodes(self) -> bool:
        """Whether autograd has made a node in this thread since claim_nodes()."""
        number: int = _get_sequence_nr()
        return number != self.thread.sequence_number

    def claim_nodes(self, name: str, site: Site, args: tuple[Any, ...]) -> Forward | None:
        """Notes whose the new nodes are, and returns the entry of the op that is about to run.

        An op's node is made just before it runs, and a custom Function's before its first op. An
        in-place write to a view makes more nodes after it has run.
        """
        thread = self.thread
        end = _get_sequence_nr()
        if thread.latest is not None:
            for number in range(max(thread.sequence_number, end - 16), end):
                self._forwards[number] = thread.latest
        thread.sequence_number = end
        if len(self._forwards) > MOST_OPS:
            self.age()
        if torch.is_grad_enabled():
            if not _needs_grad(args):
                return None
            self.differentiated.add(name)
            thread.latest = self._forwards[end - 1] = Forward(name, site)
            return thread.latest
        if count := self._stack(within_backward=False).function_call:
            call = site._replace(frames=site.frames[:count])
            thread.latest = self._forwards[end - 1] = Forward("", call)
        return None

    def reclaim_node(self, name: str, site: Site) -> Forward | None:
        """For an in-place op, before which autograd may have cloned what it overwrites."""
        latest = self.thread.latest
        if latest is None or latest.name != "clone" or latest.site.frames is not site.frames:
            return None
        self.differentiated.add(name)
        latest.name = name
        return latest

    def age(self) -> None:
        """Forgets the nodes that were made before the previous call."""
        self._older_forwards, self._forwards = self._forwards, {}

    def _stack(self, within_backward: bool) -> _Stack:
        stop = _ENGINE if within_backward else None
        key: list[int] = []
        frame: FrameType | None = sys._getframe(2)
        while frame is not None and (code := frame.f_code) is not stop:
            key += (id(code), frame.f_lasti)
            frame = frame.f_back
        stack = self._stacks.get(tuple(key))
        if stack is None:
            if len(self._stacks) == _MOST_STACKS:
                self._stacks.clear()
            stack = self._stacks[tuple(key)] = self._describe(sys._getframe(2), len(key) // 2)
        return stack

    def _describe(self, frame: FrameType | None, count: int) -> _Stack:
        codes: list[CodeType] = []
        frames: list[Frame] = []
        place = 0
        while frame is not None and len(codes) < count:
            codes.append(code := frame.f_code)
            path = code.co_filename
            if path in _DYNAMO:
                self.has_met_compile |= code.co_name == "compile_wrapper"
            elif not path.startswith(_OWN_FOLDER):
                if os.path.exists(path):
                    path = os.path.abspath(path)
                if path not in self.sources:
                    self.sources[path] = linecache.getlines(path, frame.f_globals)
                place = (31 * place + _end_column(frame)) & 0xFFFF
                frames.append(Frame(path, frame.f_lineno or 0, code.co_name))
            frame = frame.f_back
        frames.reverse()
        calls = [i for i, (path, _, _) in enumerate(frames) if path == _CUSTOM_FUNCTION]
        return _Stack(tuple(frames), calls[-1] if calls else 0, place, codes)


def _end_column(frame: FrameType) -> int:
    """From Python 3.11, the instruction that makes a call changes once the code is warm."""
    if sys.version_info < (3, 11):
        return frame.f_lasti
    positions = islice(frame.f_code.co_positions(), max(frame.f_lasti, 0) // 2, None)
    return next(positions)[3] or 0


def _needs_grad(thing: Any) -> bool:
    if isinstance(thing, torch.Tensor):
        return thing.requires_grad
    return isinstance(thing, (list, tuple)) and any(map(_needs_grad, thing))
