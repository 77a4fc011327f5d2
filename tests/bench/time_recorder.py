"""Prints the processor time of a training step in ms: plain, recorded, and under detect_anomaly."""

import json
import sys
import tempfile
import time
import warnings
from contextlib import nullcontext
from pathlib import Path
from statistics import median

import torch
from torch import nn

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))
import tensorloupe

WIDTH, BATCH, LENGTH = 256, 16, 64
WARM_STEPS, TIMED_STEPS = 2, 12

torch.set_num_threads(1)
warnings.simplefilter("ignore")
# Without dropout, whose slow random numbers would hide a part of the cost.
layers = [
    nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, 0.0, batch_first=True)
    for _ in range(2)
]
model = nn.Sequential(*layers)
optimizer = torch.optim.AdamW(model.parameters())
inputs, targets = torch.randn(2, BATCH, LENGTH, WIDTH)


def train(steps):
    for _ in range(steps):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()


def step_ms(context):
    with context:
        train(WARM_STEPS)
        start = time.process_time()
        train(TIMED_STEPS)
        return 1000 * (time.process_time() - start) / TIMED_STEPS


with tempfile.TemporaryDirectory() as folder:
    ways = {
        "plain": nullcontext,
        "recorded": lambda: tensorloupe.record(folder),
        "anomaly": torch.autograd.detect_anomaly,
    }
    rounds = [
        {name: step_ms(way()) for name, way in ways.items()}
        for _ in range(int(sys.argv[1]))
    ]
    # A recorder that had failed would be cheap.
    assert {dump["outcome"] for dump in tensorloupe.why(folder)} == {"healthy"}
print(json.dumps({name: median(times[name] for times in rounds) for name in ways}))
