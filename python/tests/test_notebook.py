import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

FLAGS = "--port 0 --max_reload_threads 1"


@pytest.fixture
def shell(tmp_path: Path) -> Iterator[InteractiveShell]:
    shell = InteractiveShell.instance(ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "tensorloupe")
    yield shell
    for launcher in shell.magics_manager.registry["Notebook"].launchers.values():
        with launcher.process:  # Closes its input, and waits for it to end.
            pass
    InteractiveShell.clear_instance()


def show(shell: InteractiveShell, line: str) -> dict[str, str]:
    with capture_output() as captured:
        shell.run_line_magic("tensorloupe", line)
    return dict(re.findall(r'data-(\w+)="([^"]*)"', captured.outputs[0].data["text/html"]))


def status_of(address: str) -> int:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as answer:
            return int(answer.status)
    except urllib.error.HTTPError as refusal:
        return refusal.code


def test_a_cell_holds_a_ticket_and_reuses_its_launcher(
    shell: InteractiveShell, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    line = f"--logdir '{tmp_path}/my logs' --auth always {FLAGS}"
    first = show(shell, line)
    assert status_of(first["address"]) == 401
    assert status_of(f"{first['address']}?token={first['ticket']}") == 200
    assert status_of(f"{first['address']}data/runs?token={first['ticket']}") == 401

    monkeypatch.setenv("TENSORBOARD_PROXY_URL", "/ports/%PORT%/")
    second = show(shell, f"--height=300 {line}")
    assert (second["address"], second["height"]) == (first["address"], "300")
    assert second["ticket"] != first["ticket"]
    assert second["proxy"] == "/ports/" + first["address"].rpartition(":")[2]


def test_a_wrong_call_gives_the_launchers_message(shell: InteractiveShell) -> None:
    with pytest.raises(UsageError, match="There is no flag '--logs'"):
        shell.run_line_magic("tensorloupe", "--logs here")


def test_help_is_printed(shell: InteractiveShell, capsys: pytest.CaptureFixture[str]) -> None:
    shell.run_line_magic("tensorloupe", "--help")
    assert "--logdir_spec" in capsys.readouterr().out


def test_the_launcher_outlasts_an_interrupt_but_not_the_kernel(checkout: Path) -> None:
    kernel = f"""
import os, signal, urllib.request
from tensorloupe.notebook import Launcher
launcher = Launcher("--logdir none {FLAGS}".split())
signal.signal(signal.SIGINT, lambda *_: None)
os.killpg(0, signal.SIGINT)
urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(launcher.address.geturl())
print(launcher.process.pid, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    result = subprocess.run(
        [sys.executable, "-c", kernel],
        cwd=checkout / "python",
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    assert result.stdout, result.stderr
    command = ["ps", "-o", "stat=", "-p", str(int(result.stdout))]
    deadline = time.monotonic() + 60
    while subprocess.run(command, capture_output=True, check=False).stdout[:1] not in b"Z":
        assert time.monotonic() < deadline
        time.sleep(0.05)
