"""The modules and optimizers that the program has run, and the names of their tensors."""

import sys
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple

from torch import Tensor, nn
from torch.nn.modules.loss import _Loss
from torch.optim import Optimizer
from torch.utils.weak import WeakIdKeyDictionary

from tensorloupe.recorder.tape import Owner

_WRAPPERS = ("_orig_mod", "_checkpoint_wrapped_module", "_fsdp_wrapped_module")


class Variable(NamedTuple):
    kind: str  # "parameter", "buffer" or, for what an optimizer keeps, "state".
    name: str
    tensor: Tensor
    key: tuple[int, str]  # Stays the same when another tensor is assigned to the name.

    @property
    def title(self) -> str:
        return f"{'optimizer state' if self.kind == 'state' else self.kind} {self.name}"


def owner_of(thing: nn.Module | Optimizer, path: str = "") -> Owner:
    classes = type(thing).__mro__
    if isinstance(thing, Optimizer):
        role = "optimizer"
    elif any(base.__module__.startswith("torchmetrics.") for base in classes):
        role = "metric"
    else:
        role = "loss" if isinstance(thing, _Loss) else "layer"
    file = getattr(sys.modules.get(classes[0].__module__), "__file__", None) or ""
    return Owner(role, path, classes[0].__name__, _is_built_in(file, classes[0].__module__))


def _is_built_in(file: str, module: str) -> bool:
    return "-packages" in file or module.startswith(("torch.", "tensorloupe."))


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


class Models:
    """Keeps none of them alive."""

    def __init__(self) -> None:
        self._owners: Any = WeakIdKeyDictionary()  # Of each module.
        self._roots: weakref.WeakValueDictionary[int, nn.Module] = weakref.WeakValueDictionary()
        self._optimizers: weakref.WeakSet[Optimizer] = weakref.WeakSet()
        self._leaves: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()

        self._bare_names: Any = WeakIdKeyDictionary()  # Of parameters that no module holds.

    def known_owner(self, module: nn.Module) -> Owner | None:
        owner: Owner | None = self._owners.get(module)
        return owner

    def adopt(self, module: nn.Module) -> nn.Module:
        """Names the modules of the model that `module` is part of, and returns that model."""
        root = _outermost_around(module)
        for path, part in _named_modules(root):
            self._roots.pop(id(part), None)
            self._owners[part] = owner_of(part, path)
        self._roots[id(root)] = root
        return root

    def add_optimizer(self, optimizer: Optimizer) -> None:
        self._optimizers.add(optimizer)
        self._leaves.clear()  # A tensor with a weak reference cannot be swapped, as to() may do.

    def add_leaf(self, tensor: Tensor) -> None:
        """For a program that updates its weights by hand."""
        self._leaves[id(tensor)] = tensor

    def is_trained(self, module: nn.Module) -> bool:
        """Whether an optimizer has updated it, unlike a teacher or a frozen encoder."""
        return any(
            weight in optimizer.state
            or any(weight is w for w in optimizer.param_groups[0]["params"])
            for weight in [w for w in module.parameters() if w.requires_grad][:1]
            for optimizer in self._optimizers
        )

    def variables(self) -> Iterator[Variable]:
        names: dict[int, str] = {}
        for root in list(self._roots.values()):
            for variable in variables_of(root):
                if id(variable.tensor) not in names:
                    names[id(variable.tensor)] = variable.name
                    yield variable
        for optimizer in list(self._optimizers):
            weights = (weight for group in optimizer.param_groups for weight in group["params"])
            for i, weight in enumerate(weights):
                name = names.get(id(weight))
                if name is None:
                    name = self._bare_name(weight) or f"{i} of {type(optimizer).__name__}"
                    names[id(weight)] = name
                    yield Variable("parameter", name, weight, (id(optimizer), name))
                state = optimizer.state.get(weight)
                for key, tensor in state.items() if isinstance(state, dict) else ():
                    if isinstance(tensor, Tensor):
                        yield Variable("state", f"{key} of {name}", tensor, (id(weight), key))
        for key, leaf in list(self._leaves.items()):
            if key not in names:
                name = self._bare_name(leaf) or f"of shape {list(leaf.shape)}"
                yield Variable("parameter", name, leaf, (key, ""))

    def _bare_name(self, tensor: Tensor) -> str:
        """The name that the running code has for it, or ""."""
        if tensor not in self._bare_names:
            scopes = [
                scope
                for frame in callers()
                if not _is_built_in(frame.f_code.co_filename, frame.f_globals.get("__name__", ""))
                for scope in (frame.f_locals, frame.f_globals)
            ]
            names = (name for s in scopes for name, thing in list(s.items()) if thing is tensor)
            self._bare_names[tensor] = next(names, "")
        return str(self._bare_names[tensor])


def variables_of(root: nn.Module) -> Iterator[Variable]:
    for path, module in _named_modules(root):
        for kind, tensors in (("parameter", module._parameters), ("buffer", module._buffers)):
            for name, tensor in tensors.items():
                if tensor is not None and not nn.parameter.is_lazy(tensor):
                    full_name = f"{path or type(module).__name__}.{name}"
                    yield Variable(kind, full_name, tensor, (id(module), name))


def _named_modules(root: nn.Module) -> Iterator[tuple[str, nn.Module]]:
    """With the paths that the user knows, from before the model was wrapped."""
    is_wrapped = isinstance(root, (nn.DataParallel, nn.parallel.DistributedDataParallel))
    for path, module in root.named_modules():
        names = [name for name in path.split(".")[is_wrapped:] if name not in _WRAPPERS]
        yield ".".join(names), module


def _outermost_around(module: nn.Module) -> nn.Module:
    """A model's methods need not go through its forward(), as Lightning's training_step does not."""
    root = module
    for frame in callers():
        if frame.f_code.co_varnames[:1] == ("self",):
            other = frame.f_locals.get("self")
            if isinstance(other, nn.Module) and "_modules" in vars(other) and other is not root:
                root = other if any(part is root for part in other.modules()) else root
    return root
