"""The command line's answers as data frames and plain data."""

import io
import json
import os
import re
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tensorloupe.command_line import TensorloupeError, output_of

if TYPE_CHECKING:
    import pandas as pd

PathName = str | os.PathLike[str]
# Whole names, in which * stands for any text. None chooses all.
Names = str | Iterable[str] | None

_NON_FINITE = ("NaN", "Infinity", "-Infinity")
# The apostrophe that the CSV puts before a name which a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[\t\n]| *[-=+@\uff1d\uff0b\uff0d\uff20])")


def _operand(path: PathName) -> str:
    text = os.path.expanduser(path)
    return os.path.join(os.curdir, text) if text.startswith("-") else text


def _option(option: str, names: Names) -> list[str]:
    if names is None:
        return []
    words = [f"--{option}={name}" for name in ([names] if isinstance(names, str) else names)]
    if not words:
        raise ValueError(f"{option} names nothing. Pass None for all.")
    return words


def _with_floats(members: dict[str, Any]) -> dict[str, Any]:
    """JSON has NaN and the infinities as strings. A name that is spelled like one stays a name."""
    for key in ("value", "last"):
        if members.get(key) in _NON_FINITE:
            members[key] = float(members[key])
    if isinstance(config := members.get("config"), dict):
        config.update({key: float(text) for key, text in config.items() if text in _NON_FINITE})
    return members


def _require_pandas() -> None:
    if find_spec("pandas") is None:
        raise TensorloupeError("Data frames need pandas. Get it with `pip install pandas`.")


def scalars(
    path: PathName, *, run: Names = None, tag: Names = None, superseded: bool = False
) -> "pd.DataFrame":
    """Every point of the scalars under `path`, with the columns run, tag, step, wall_time, value.

    `run` and `tag` take a name or several, in which * stands for any text. Points that a restart
    has superseded are left out, as in the page. `superseded=True` keeps them, marked in a column.
    """
    _require_pandas()
    import pandas as pd

    table = output_of(
        "export",
        _operand(path),
        "--format=csv",
        "--purge_orphaned_data=false",
        *_option("run", run),
        *_option("tag", tag),
    )
    frame = pd.read_csv(
        io.BytesIO(table),
        dtype={
            "run": "category",
            "tag": "category",
            "step": "int64",
            "wall_time": "float64",
            "value": "float64",
            "superseded": "bool",
        },
        float_precision="round_trip",
        keep_default_na=False,
        na_values={"wall_time": ["", "NaN"], "value": ["NaN"]},
    )
    for column in ("run", "tag"):
        frame[column] = frame[column].map(lambda name: _FORMULA_GUARD.sub("", name)).astype(str)
    if superseded:
        return frame
    return frame.loc[~frame["superseded"]].drop(columns="superseded").reset_index(drop=True)


def _check_call(path: PathName, run: Names) -> list[str]:
    return ["check", _operand(path), "--json", "--fail-on=never", *_option("run", run)]


def check(path: PathName, *, run: Names = None) -> dict[str, Any]:
    """What went wrong in each training, and which is best: the document of `check --json`."""
    report: dict[str, Any] = json.loads(
        output_of(*_check_call(path, run)), object_hook=_with_floats
    )
    return report


def configs(path: PathName, *, run: Names = None) -> "pd.DataFrame":
    """A row for each training, by name, and a column for each setting. Secrets are masked."""
    _require_pandas()
    import pandas as pd

    call = _check_call(path, "*" if run is None else run)  # With a choice, no profile is read.
    runs = json.loads(output_of(*call), object_hook=_with_floats)["runs"]
    names = pd.Index([one["name"] for one in runs], name="run")
    frame = pd.DataFrame([one["config"] for one in runs], index=names, dtype=object)
    for key, column in frame.items():
        # A column with gaps becomes one of floats, which would round a large seed.
        if not any(isinstance(value, int) and abs(value) > 2**53 for value in column):
            frame[key] = column.infer_objects()
    return frame.copy()  # In one piece, or pandas warns of fragments.


def why(path: PathName) -> list[dict[str, Any]]:
    """Where the NaN or Inf of each dump under `path` began: the `dumps` of `why --json`."""
    document = json.loads(output_of("why", _operand(path), "--json"), object_hook=_with_floats)
    dumps: list[dict[str, Any]] = document["dumps"]
    return dumps
