"""The wheel in dist/python/, installed in an environment that has nothing else."""

import json
import os
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from tensorloupe.command_line import find_node


@pytest.fixture(scope="module")
def scripts(checkout: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    project = tmp_path_factory.mktemp("project")
    (project / "package.json").write_text('{"type": "commonjs"}')
    venv.create(project / "env", symlinks=True)
    scripts = project / "env/bin"
    [wheel] = (checkout / "dist/python").glob("tensorloupe-*-py3-none-any.whl")
    pip = [sys.executable, "-m", "pip", "--python", str(scripts / "python")]
    subprocess.run([*pip, "install", "--quiet", "--no-index", wheel], check=True)
    return scripts


def call(program: Path, *words: object, path: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program, *map(str, words)],
        cwd=program.parent,
        env={"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )


def node_folder() -> str:
    return os.path.dirname(find_node())


def test_the_command_gives_the_output_and_status_of_nodes(checkout: Path, scripts: Path) -> None:
    example = checkout / "public/example"
    result = call(scripts / "tensorloupe", "check", example, "--json", path=node_folder())
    assert (result.returncode, result.stderr) == (3, "")
    assert json.loads(result.stdout)["findings"][0]["level"] == "error"


def test_it_records_a_script_and_names_the_line(scripts: Path, tmp_path: Path) -> None:
    script, dump = tmp_path / "train.py", tmp_path / "dump"
    script.write_text(
        "import torch\n"
        "weight = torch.nn.Parameter(torch.zeros(3))\n"
        "loss = weight.sub(1).log().sum()\n"
        "loss.backward()\n"
    )
    libraries = sysconfig.get_path("purelib")  # For PyTorch.
    words = [scripts / "python", "-m", "tensorloupe", "record", "--out", dump, script]
    subprocess.run(words, cwd=tmp_path, env={"PYTHONPATH": libraries}, check=True)
    verdict = call(scripts / "tensorloupe", "why", dump, path=node_folder()).stdout
    assert verdict.startswith("The NaN began in log at train.py:3")


def test_it_serves_the_page(scripts: Path) -> None:
    words = [str(scripts / "tensorloupe"), "--logdir=none", "--port=0", "--max_reload_threads=1"]
    with subprocess.Popen(words, cwd=scripts, stdout=subprocess.PIPE, text=True) as launcher:
        try:
            assert launcher.stdout
            address = launcher.stdout.readline().split()[3]
            page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address)
            assert b"<title>Tensorloupe" in page.read()
        finally:
            launcher.terminate()
    assert launcher.returncode == 0


def test_without_node_one_message_says_how_to_get_it(scripts: Path, tmp_path: Path) -> None:
    result = call(scripts / "tensorloupe", "why", "logs")
    [message] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "None was found" in message and "conda-forge nodejs" in message

    (tmp_path / "node").write_text("#!/bin/sh\necho v18.19.0\n")
    (tmp_path / "node").chmod(0o755)
    assert "is version 18.19.0" in call(scripts / "tensorloupe", path=str(tmp_path)).stderr
    both = os.pathsep.join([str(tmp_path), node_folder()])
    assert call(scripts / "tensorloupe", "--version", path=both).returncode == 0


def test_a_node_in_the_environment_need_not_be_on_path(scripts: Path) -> None:
    (scripts / "node").symlink_to(find_node())
    try:
        code = "from importlib.metadata import version; print(version('tensorloupe'))"
        version = call(scripts / "python", "-c", code).stdout
        assert call(scripts / "python", "-m", "tensorloupe", "--version").stdout == version != ""
    finally:
        (scripts / "node").unlink()


def test_what_needs_pytorch_or_pandas_says_so(scripts: Path) -> None:
    assert call(scripts / "tensorloupe", "record").stderr.startswith("record needs PyTorch")
    result = call(scripts / "python", "-c", "from tensorloupe import *; scalars('logs')")
    assert "pip install pandas" in result.stderr
