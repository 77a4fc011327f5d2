"""What a recording does to the program around it: nothing, if all is well."""

import copy
import gc
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

import tensorloupe
from tensorloupe.recorder import health, memory, tape


class Mixed(nn.Module):
    """Has the ops that draw random numbers, keep state, or take another path under a mode."""

    def __init__(self) -> None:
        super().__init__()
        self.image = nn.Sequential(nn.Conv1d(6, 6, 3, padding=1), nn.BatchNorm1d(6), nn.ReLU(True))
        self.recurrent = nn.LSTM(8, 8, batch_first=True)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        self.table = nn.Embedding(5, 8)

    def forward(self, x: Tensor) -> Tensor:
        x = self.recurrent(self.image(x).float())[0] + self.table(torch.randint(5, (6,)))
        x = checkpoint(self.encoder, x, use_reentrant=False).float()
        gates = x.sigmoid()
        square = gates[:, :3, :3] + torch.eye(3)
        with torch.autocast("cpu", enabled=False):
            scale = torch.linalg.svdvals(square.detach()).mean() * torch.linalg.det(square).mean()
        return gates.cumprod(1).mean() + gates.prod(2).mean() + scale + x.std()


@pytest.mark.parametrize(
    ("optimizer_options", "dtype"),
    [({}, None), ({"foreach": True}, None), ({"fused": True}, None), ({}, torch.bfloat16)],
)
@pytest.mark.filterwarnings("ignore:TF32")
def test_weights_are_the_same_bit_for_bit(
    tmp_path: Path,
    capsys: pytest.CaptureFixture[str],
    optimizer_options: dict[str, bool],
    dtype: torch.dtype | None,
) -> None:
    def train() -> list[bytes]:
        torch.manual_seed(0)
        model = Mixed()
        optimizer = torch.optim.AdamW(model.parameters(), **optimizer_options)
        for _ in range(4):
            optimizer.zero_grad()
            with (
                torch.backends.mkldnn.flags(enabled=dtype is None),
                torch.autocast("cpu", dtype, enabled=dtype is not None),
            ):
                loss = model(torch.randn(4, 6, 8))
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 0.5)
            optimizer.step()
        with torch.no_grad():
            score = copy.deepcopy(model).eval()(torch.randn(4, 6, 8))
        tensors = [*model.state_dict().values(), score, torch.get_rng_state()]
        return [tensor.numpy().tobytes() for tensor in tensors]

    plain = train()
    with tensorloupe.record(tmp_path):
        assert train() == plain
    assert "failed" not in capsys.readouterr().err


def trainer() -> Callable[..., None]:
    model = nn.Linear(4, 4)
    optimizer = torch.optim.Adam(model.parameters())
    masked_sum = torch.zeros(4)

    def train(steps: int, denominator: float = 1.0) -> None:
        nonlocal masked_sum
        for _ in range(steps):
            scores = model(torch.randn(2, 4)).masked_fill(torch.arange(4) == 3, -torch.inf)
            masked_sum = masked_sum + scores.detach().sum(0)  # Its lineage has no end.
            loss = F.cross_entropy(scores, torch.tensor([0, 1])) / torch.tensor(denominator)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    return train


def test_memory_does_not_grow_with_the_job(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def ops_alive() -> int:
        gc.collect()
        return sum(type(thing) is tape.Op for thing in gc.get_objects())

    monkeypatch.setattr(tape, "MOST_DEPTH", 8)
    with tensorloupe.record(tmp_path, steps=2):
        train = trainer()
        train(24)
        early = ops_alive()
        train(96)
        assert 0 < ops_alive() <= early + 10
        assert not list(tmp_path.iterdir()), "the mask's infinities must not trigger a dump"


def test_the_dump_is_written_in_the_step_of_the_nan(tmp_path: Path) -> None:
    with tensorloupe.record(tmp_path, steps=2):
        train = trainer()
        train(9)
        train(1, denominator=0.0)
        [early] = tensorloupe.why(tmp_path)
        train(9)
    [late] = tensorloupe.why(tmp_path)
    assert early["culprit"]["op_type"] == "div"
    assert late["culprit"] == early["culprit"]


def test_a_device_is_waited_for_once_a_step(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The CPU stands in for a GPU, and each way of reading a number counts as a wait."""
    waits = []

    def counting(name: str) -> None:
        original = getattr(Tensor, name)
        monkeypatch.setattr(Tensor, name, lambda self: waits.append(name) or original(self))

    for module in (health, memory):
        monkeypatch.setattr(module, "is_asynchronous", lambda _: True)
    for name in ("item", "tolist", "__int__", "__bool__", "__float__"):
        counting(name)
    monkeypatch.setattr(torch.cpu, "synchronize", lambda: waits.append("synchronize"))

    def waits_in_five_steps(is_recorded: bool) -> int:
        with tensorloupe.record(tmp_path) if is_recorded else nullcontext():
            train = trainer()
            train(1)
            waits.clear()
            train(5)
            count = len(waits)
            train(2, denominator=0.0)
        return count

    assert waits_in_five_steps(True) - waits_in_five_steps(False) == 5
    assert tensorloupe.why(tmp_path)[0]["culprit"]["op_type"] == "div"


def test_a_failure_of_its_own_stops_nothing_and_is_owned_up_to(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    with tensorloupe.record(tmp_path):
        train = trainer()
        train(1)
        with monkeypatch.context() as patch:
            patch.setattr(health.Meter, "measure", lambda *_: 1 / 0)
            train(2)
    assert capsys.readouterr().err.count("The recorder failed") == 1
    [dump] = tensorloupe.why(tmp_path)
    assert dump["confidence"] != "certain"
    assert "The recorder failed" in dump["caveats"][-1]


def test_a_folder_that_cannot_be_written_stops_nothing(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    (tmp_path / "file").touch()
    with tensorloupe.record(tmp_path / "file" / "dump"):
        trainer()(2, denominator=0.0)
    assert "could not write the dump" in capsys.readouterr().err


def test_it_says_that_it_bypasses_compile(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    with tensorloupe.record(tmp_path):
        torch.compile(nn.Linear(2, 1), fullgraph=True)(torch.ones(2)).backward()
    assert "torch.compile was bypassed" in capsys.readouterr().err
    assert "torch.compile was bypassed" in tensorloupe.why(tmp_path)[0]["caveats"][0]


def test_a_thread_is_recorded(tmp_path: Path) -> None:
    with tensorloupe.record(tmp_path):
        thread = threading.Thread(target=trainer(), args=(2, 0.0))
        thread.start()
        thread.join()
    assert tensorloupe.why(tmp_path)[0]["culprit"]["op_type"] == "div"


def test_pytorch_is_left_as_it_was_even_by_an_error(tmp_path: Path) -> None:
    def state() -> list[object]:
        return [
            nn.Module._call_impl,
            torch.autograd.backward,
            dict(vars(Tensor)),
            dict(vars(threading.Thread)),
            torch._C._len_torch_dispatch_stack(),
        ]

    before = state()
    with pytest.raises(KeyError), tensorloupe.record(tmp_path):
        assert state() != before
        raise KeyError
    assert state() == before
