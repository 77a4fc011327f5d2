"""`python -m tensorloupe record`, each time in a process of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import tensorloupe

PACKAGE = str(Path(tensorloupe.__file__).parents[1])


def record(folder: Path, script: str, *call: str) -> subprocess.CompletedProcess[str]:
    (folder / "train.py").write_text(script)
    return subprocess.run(
        [sys.executable, "-m", "tensorloupe", "record", "--out", "dump", *(call or ["train.py"])],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": PACKAGE, "GLOO_SOCKET_IFNAME": "lo", "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def blamed_line(dump: dict[str, Any]) -> str:
    culprit = dump["culprit"]
    return Path(culprit["file_path"]).read_text().splitlines()[culprit["line"] - 1]


def test_the_script_has_its_own_arguments_name_and_status(tmp_path: Path) -> None:
    script = "import sys, torch\nprint(__name__, sys.argv, torch.ones(2).sum())\nsys.exit(7)"
    result = record(tmp_path, script, "train.py", "--out", "x", "-m", "--help")
    assert result.stdout == "__main__ ['train.py', '--out', 'x', '-m', '--help'] tensor(2.)\n"
    assert result.returncode == 7
    [dump] = tensorloupe.why(tmp_path)
    assert (dump["outcome"], dump["caveats"][0]) == (
        "healthy",
        "The script ended with SystemExit(7).",
    )


def test_what_cannot_be_recorded_is_said(tmp_path: Path) -> None:
    assert "did not import torch" in record(tmp_path, "").stderr
    missing = record(tmp_path, "", "absent.py")
    assert (missing.returncode, "there is no script absent.py" in missing.stderr) == (2, True)


def test_a_job_that_is_killed_after_its_nan_leaves_the_dump(tmp_path: Path) -> None:
    script = """
import os, signal, torch
weight = torch.ones(2, requires_grad=True)
optimizer = torch.optim.SGD([weight], lr=0.3)
for step in range(5):
    optimizer.zero_grad()
    weight.log().sum().backward()  # culprit
    optimizer.step()
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert record(tmp_path, script).returncode == -signal.SIGKILL
    assert blamed_line(*tensorloupe.why(tmp_path)).endswith("# culprit")


def test_of_two_ranks_one_has_the_line_and_the_other_points_to_it(tmp_path: Path) -> None:
    script = """
import os, torch
import torch.distributed as dist

def train(rank):
    dist.init_process_group("gloo", f"file://{os.getcwd()}/meet", rank=rank, world_size=2)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for step in range(6):
        x = torch.rand(4, 3) - (1 if (rank, step) == (1, 3) else 0)
        x = x.sqrt()  # culprit
        optimizer.zero_grad()
        model(x).square().mean().backward()
        optimizer.step()
    del model  # If it outlives the group, PyTorch may hang in freeing it.
    dist.barrier()
    dist.destroy_process_group()

if __name__ == "__main__":
    torch.multiprocessing.spawn(train, nprocs=2)
"""
    result = record(tmp_path, script)
    assert result.returncode == 0, result.stderr
    clean, guilty = sorted(tensorloupe.why(tmp_path / "dump"), key=lambda dump: dump["name"])
    assert (clean["name"], guilty["name"]) == ("rank-0", "rank-1")
    assert (clean["culprit"], clean["cause"]) == (None, "received")
    assert blamed_line(guilty).endswith("# culprit")


def test_under_lightning(tmp_path: Path) -> None:
    script = """
import lightning, torch

class Ranker(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.score = torch.nn.Linear(3, 1)

    def training_step(self, batch, index):
        weights = batch / batch.sum()  # culprit
        return self.score(weights).square().mean()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())

batches = [torch.rand(4, 3) * (index != 4) for index in range(8)]
lightning.Trainer(max_epochs=1, accelerator="cpu", precision="bf16-mixed").fit(
    Ranker(), torch.utils.data.DataLoader(batches, batch_size=None))
"""
    result = record(tmp_path, script)
    assert "the loss is NaN in step 5" in result.stderr
    assert blamed_line(*tensorloupe.why(tmp_path / "dump")).endswith("# culprit")


def test_under_hugging_faces_trainer(tmp_path: Path) -> None:
    script = """
import torch, transformers

class Regressor(transformers.Trainer):
    def compute_loss(self, model, inputs, **_):
        errors = (model(**inputs).logits[:, 0] - 1).square() * inputs["attention_mask"][:, 1]
        return errors.sqrt().mean()  # culprit

config = transformers.BertConfig(vocab_size=9, hidden_size=8, num_hidden_layers=1,
                                 num_attention_heads=2, intermediate_size=8)
rows = [{"input_ids": [1, 2, 3], "attention_mask": [1, int(i != 9), 1]} for i in range(16)]
arguments = transformers.TrainingArguments("out", per_device_train_batch_size=2, use_cpu=True,
                                           gradient_accumulation_steps=2, report_to="none")
Regressor(transformers.BertForSequenceClassification(config), arguments, train_dataset=rows).train()
"""
    result = record(tmp_path, script)
    assert result.returncode == 0, result.stderr
    [dump] = tensorloupe.why(tmp_path / "dump")
    assert blamed_line(dump).endswith("# culprit")
    assert "the gradient of sqrt" in dump["headline"]
