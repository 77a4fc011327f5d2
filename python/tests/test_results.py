import json
import math
import shutil
from pathlib import Path

import pytest

import tensorloupe


def write(top: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")
    return top


def curve(*values: object) -> str:
    return "step,loss\n" + "".join(f"{step},{value}\n" for step, value in enumerate(values))


def test_values_and_names_arrive_unchanged(tmp_path: Path) -> None:
    names = ["007", "NA", "NaN", "=1+1", "-a", "'quoted", "é, ü"]
    values = [0.1 + 0.2, 5e-324, math.inf, -math.inf, math.nan]
    frame = tensorloupe.scalars(
        write(tmp_path, {f"{name}/metrics.csv": curve(*values) for name in names})
    )
    assert list(frame.columns) == ["run", "tag", "step", "wall_time", "value"]
    assert sorted(set(frame["run"])) == sorted(names)
    one = frame[frame["run"] == "007"]
    assert list(map(repr, one["value"])) == list(map(repr, values))
    assert one["step"].tolist() == [0, 1, 2, 3, 4]
    assert one["wall_time"].isna().all()


def test_superseded_points_are_left_out_unless_asked_for(tmp_path: Path) -> None:
    write(tmp_path, {"metrics.csv": curve(9, 8, 7, 6) + "2,5\n3,4\n4,3\n"})
    assert tensorloupe.scalars(tmp_path)["value"].tolist() == [9, 8, 5, 4, 3]
    marked = tensorloupe.scalars(tmp_path, superseded=True)
    assert marked[marked["superseded"]]["value"].tolist() == [7, 6]


def test_a_curve_has_the_points_that_check_counts(checkout: Path) -> None:
    logs = checkout / "tests/fixtures/logs/torch"
    metrics = tensorloupe.check(logs, run="steady")["runs"][0]["metrics"]
    assert any(metric["superseded"] for metric in metrics.values())
    counts = tensorloupe.scalars(logs, run="steady").groupby("tag").size()
    assert counts.to_dict() == {
        name.removeprefix("hparams/"): metric["count"] for name, metric in metrics.items()
    }


def test_filters_take_names_lists_and_stars(tmp_path: Path) -> None:
    table = "step,loss,val_loss\n0,1,2\n"
    write(tmp_path, {f"{name}/metrics.csv": table for name in ("a1", "a2", "b")})
    frame = tensorloupe.scalars(tmp_path, run="a*", tag=["loss"])
    assert frame[["run", "tag"]].values.tolist() == [["a1", "loss"], ["a2", "loss"]]
    with pytest.raises(
        tensorloupe.TensorloupeError, match="'los'. There are: 'loss', 'val_loss'.$"
    ):
        tensorloupe.scalars(tmp_path, tag="los")
    with pytest.raises(ValueError, match="names nothing"):
        tensorloupe.scalars(tmp_path, run=[])


def test_configs_keep_types_and_large_seeds(tmp_path: Path) -> None:
    settings = {
        "a": {"lr": 0.1, "seed": 2**63 - 1, "model": {"name": "tiny"}, "clip": math.inf},
        "b": {"lr": 0.2, "model": {"name": "big"}, "clip": 1},
    }
    for name, config in settings.items():
        files = {"metrics.csv": curve(1), "config.yaml": json.dumps(config).replace("Infinity", ".inf")}
        write(tmp_path / name, files)
    frame = tensorloupe.configs(tmp_path)
    assert frame["lr"].dtype == "float64"
    assert frame["lr"].to_dict() == {"a": 0.1, "b": 0.2}
    assert frame.loc["a", "seed"] == 2**63 - 1
    assert frame["clip"].tolist() == [math.inf, 1]
    assert tensorloupe.configs(tmp_path, run="b")["model.name"].to_dict() == {"b": "big"}


def test_a_training_without_a_config_or_scalars_still_gives_frames(checkout: Path) -> None:
    assert tensorloupe.configs(checkout / "tests/fixtures/logs/keras").index.tolist() == ["."]
    assert tensorloupe.scalars(checkout / "public/example/dump").shape == (0, 5)


def test_check_returns_an_error_that_it_finds(tmp_path: Path) -> None:
    report = tensorloupe.check(write(tmp_path, {"NaN/metrics.csv": curve(3, 2, 1, "nan", "nan")}))
    finding = report["findings"][0]
    assert (finding["kind"], finding["run"], finding["step"]) == ("non_finite", "NaN", 3)
    assert math.isnan(report["runs"][0]["metrics"]["loss"]["last"])


def test_why_names_the_line(checkout: Path) -> None:
    [dump] = tensorloupe.why(checkout / "public/example")
    assert dump["outcome"] == "found"
    assert dump["culprit"]["line"] > 0


def test_damage_is_a_warning_at_the_call(checkout: Path, tmp_path: Path) -> None:
    shutil.copytree(checkout / "tests/fixtures/logs/keras/validation", tmp_path / "logs")
    [file] = (tmp_path / "logs").iterdir()
    content = bytearray(file.read_bytes())
    content[-8] ^= 1
    file.write_bytes(content + content)
    with pytest.warns(tensorloupe.TensorloupeWarning, match="checksum") as caught:
        assert len(tensorloupe.scalars(tmp_path)) > 0
    assert caught[0].filename == __file__


def test_a_path_is_never_taken_for_an_option(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(write(tmp_path, {"-h/metrics.csv": curve(1)}))
    assert len(tensorloupe.scalars("-h")) == 1
    with pytest.raises(tensorloupe.TensorloupeError, match="missing"):
        tensorloupe.why("missing")
