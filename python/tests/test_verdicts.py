"""Records each of programs/, whose true causes are model-labelled, and asks for the verdict."""

import runpy
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
import torch
from torch import nn

import tensorloupe
from tensorloupe.recorder import health, memory

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.py"))

Verdicts = dict[str, dict[str, Any]]


def verdicts_on(programs: list[Path], folder: Path) -> Verdicts:
    for program in programs:
        with suppress(SystemExit, RuntimeError), tensorloupe.record(folder / program.stem):
            runpy.run_path(str(program))
        torch.use_deterministic_algorithms(False)
    return {dump["name"]: dump for dump in tensorloupe.why(folder)}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory: pytest.TempPathFactory) -> Verdicts:
    return verdicts_on(PROGRAMS, tmp_path_factory.mktemp("dumps"))


def assert_right(verdict: dict[str, Any], program: Path) -> None:
    lines = program.read_text().splitlines()
    if lines[0] == "# truth: healthy":
        assert (verdict["outcome"], verdict["confidence"]) == ("harmless", "certain")
        assert not any("script ended" in caveat for caveat in verdict["caveats"])
    else:
        assert verdict["culprit"]["file_path"] == str(program)
        assert lines[verdict["culprit"]["line"] - 1].endswith("# culprit")
        assert verdict["other_causes"] == []


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.stem)
def test_the_marked_line_is_blamed(verdicts: Verdicts, program: Path) -> None:
    assert_right(verdicts[program.stem], program)


def test_also_if_measured_as_on_a_gpu(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for module in (health, memory):
        monkeypatch.setattr(module, "is_asynchronous", lambda _: True)
    # A loader's worker is on the CPU in any case.
    programs = [program for program in PROGRAMS if "worker" not in program.stem]
    verdicts = verdicts_on(programs, tmp_path)
    for program in programs:
        assert_right(verdicts[program.stem], program)


@pytest.mark.parametrize(
    ("name", "key", "words"),
    [
        ("all_labels_ignored", "harm", "It reached the loss. No parameter or buffer was spoilt"),
        ("angular_margin", "headline", "the gradient of acos"),
        ("angular_margin", "harm", "parameter centres in training step 1."),
        ("clipping_raises", "harm", "The script stopped over it."),
        ("epsilon_lost_in_half", "reason", "is 0 in float16"),
        ("every_step_skipped", "harm", "the scaler skipped each update"),
        ("half_attention_scores", "headline", "1.0 (Attention)"),
        ("half_attention_scores", "remedy", "torch.autocast"),
        ("learning_rate_too_high", "reason", "The values grew from step to step"),
        ("masked_entropy", "headline", "began in mul at"),
        ("poisoned_running_mean", "harm", "buffer 1.running_mean"),
        ("transcript_too_long", "remedy", "zero_infinity=True"),
        ("variance_by_hand", "harm", "parameter weights in training step 25."),
        ("where_hides_log", "remedy", "a second torch.where"),
    ],
)
def test_it_speaks_in_pytorchs_terms(verdicts: Verdicts, name: str, key: str, words: str) -> None:
    assert words in verdicts[name][key]


def test_a_healthy_dump_says_what_it_no_longer_holds(verdicts: Verdicts) -> None:
    assert "from step 31 on" in verdicts["scaler_with_clipping"]["caveats"][0]


def test_what_was_bad_before_recording_is_neither_blamed_nor_passed(tmp_path: Path) -> None:
    data = torch.tensor([1.0, torch.nan])
    with tensorloupe.record(tmp_path):
        nn.Linear(2, 1)(data).backward()
    [verdict] = tensorloupe.why(tmp_path)
    assert (verdict["outcome"], verdict["confidence"]) == ("untraceable", "unsure")


def test_a_script_that_stops_over_a_nan_out_of_sight_is_not_called_healthy(tmp_path: Path) -> None:
    with pytest.raises(ValueError), tensorloupe.record(tmp_path):
        nn.Linear(2, 1)(torch.ones(2)).backward()
        int(float("nan"))
    [verdict] = tensorloupe.why(tmp_path)
    assert (verdict["outcome"], verdict["confidence"]) == ("no_health", "unsure")


def test_loaded_weights_are_told_from_loaded_data(tmp_path: Path) -> None:
    bad = torch.tensor([[1.0, torch.nan]])
    torch.save({"weight": bad}, tmp_path / "bad.pt")
    with tensorloupe.record(tmp_path / "data"):
        nn.Linear(2, 1)(torch.load(tmp_path / "bad.pt")["weight"]).backward()
    with tensorloupe.record(tmp_path / "weights"):
        model = nn.Linear(2, 1, bias=False)
        model.load_state_dict(torch.load(tmp_path / "bad.pt"))
        model(torch.ones(2)).backward()
    data, weights = tensorloupe.why(tmp_path)
    assert data["cause"] == "data"
    assert "The NaN was loaded into parameter Linear.weight" in weights["headline"]
