"""Tiny real trainings, half of them with a fault, on which to try `tensorloupe check`.

    python tests/evaluation/make_trainings.py OUT SEED    # needs PyTorch and TensorBoard
    node tests/evaluation/score.mjs OUT

A run is named KIND-STEP-TASK-CAUSE after what was done to it. Wall times come from a simulated clock.
"""

import math
import random
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.utils.tensorboard import SummaryWriter

STEPS = 600


class Language:
    """Predicts the next letter of a Markov chain."""

    tags = ("train/loss", "eval/loss", None)

    def __init__(self):
        chain = torch.softmax(3 * torch.randn(24, 24), 1)
        letters = [torch.randint(24, (4000,))]
        for _ in range(3):
            letters.append(torch.multinomial(chain[letters[-1]], 1)[:, 0])
        self.x, self.y = torch.stack(letters[:-1], 1), letters[-1]
        layers = (
            nn.Embedding(24, 12),
            nn.Flatten(),
            nn.Linear(36, 64),
            nn.ReLU(),
            nn.Linear(64, 24),
        )
        self.model = nn.Sequential(*layers)

    def loss(self, x, y):
        return functional.cross_entropy(self.model(x), y)


class Signals(Language):
    """Tells the frequency of a noisy wave."""

    tags = ("Loss/train", "Loss/valid", "Accuracy/valid")

    def __init__(self):
        self.y = torch.randint(5, (4000,))
        phase = torch.arange(24) * (self.y[:, None] + 1) * 0.4 + 6 * torch.rand(4000, 1)
        self.x = (phase.sin() + 0.8 * torch.randn(4000, 24))[:, None]
        layers = (
            nn.Conv1d(1, 8, 7),
            nn.Tanh(),
            nn.Flatten(),
            nn.Linear(144, 48),
            nn.ReLU(),
        )
        self.model = nn.Sequential(*layers, nn.Linear(48, 5))


class Regression:
    tags = ("train_mse", "val_mse", None)

    def __init__(self):
        self.x = torch.randn(4000, 6)
        self.y = (self.x @ torch.randn(6, 3)).tanh().sum(
            1, keepdim=True
        ) + 0.3 * torch.randn(4000, 1)
        layers = (
            nn.Linear(6, 64),
            nn.GELU(),
            nn.Linear(64, 64),
            nn.ReLU(),
            nn.Linear(64, 1),
        )
        self.model = nn.Sequential(*layers)

    def loss(self, x, y):
        return functional.mse_loss(self.model(x), y)


SCHEDULES = {
    "constant": lambda share: 1,
    "warmup": lambda share: min(share * 8, 1) * (1 - share),
    "restarts": lambda share: (1 + math.cos(math.pi * (share * 3 % 1))) / 2,
    "cycle": lambda share: 0.05 + 3 * min(share / 0.3, (1 - share) / 0.7),
    "decay": lambda share: 0.2 ** int(share * 3),
}

FAULTS = {
    "corrupt": "spike",
    "kick": "spike",
    "rate": "diverged",
    "ascent": "diverged",
    "dead": "collapsed",
    "masked": "collapsed",
    "poison": "non_finite",
    "few": "overfitting",
    "hang": "stall",
    "swap": "stall",
}


def spoil_weights(task, cause):
    with torch.no_grad():
        if cause == "kick":
            task.model[-1].weight.add_(0.4 * torch.randn_like(task.model[-1].weight))
        if cause == "dead":
            task.model[-3].bias.sub_(1000)
        if cause == "poison":
            task.model[-1].bias[0] = math.nan


def train(folder, task, cause, at):
    dice = random.Random(f"{folder.name} {torch.initial_seed()}")
    every, batch, evaluates = (
        dice.choice([1, 4, 10]),
        dice.choice([16, 64]),
        dice.choice([20, 50]),
    )
    is_mean, logs_norm, pause = (
        dice.random() < 0.5,
        dice.random() < 0.6,
        dice.choice([0, 200]),
    )
    optimizer = torch.optim.AdamW(task.model.parameters(), 3e-3)
    schedule = SCHEDULES.get(cause, SCHEDULES["constant"])
    writer, clock, losses = SummaryWriter(str(folder)), 1.7e9, []
    for step in range(1, STEPS + 1):
        fault = cause if step >= at else None
        rate = 3e-3 * schedule(step / STEPS) * (400 if fault == "rate" else 1)
        optimizer.param_groups[0]["lr"] = rate
        if step == at:
            spoil_weights(task, cause)
        rows = torch.randint(100 if cause == "few" else 3500, (batch,))
        loss = task.loss(task.x[rows], task.y[rows]) * (0 if fault == "masked" else 1)
        if cause == "corrupt" and step == at:
            loss = 30 * task.loss(task.x[rows], task.y[rows.flip(0)])
        optimizer.zero_grad()
        (-loss if fault == "ascent" else loss).backward()
        norm = nn.utils.clip_grad_norm_(task.model.parameters(), 5)
        optimizer.step()
        losses.append(loss.item())
        clock += dice.uniform(0.7, 1) * (4 if fault == "swap" else 1)
        clock += 2400 if cause == "hang" and step == at else 0
        logged = {}
        if step % every == 0:
            logged = {
                task.tags[0]: sum(losses) / len(losses) if is_mean else losses[-1],
                "lr": rate,
            }
            logged |= {"grad_norm": norm} if logs_norm else {}
            losses = []
        for tag, value in logged.items():
            writer.add_scalar(tag, value, step, clock)
        if step % evaluates == 0:
            clock += pause
            with torch.no_grad():
                x, y = task.x[3500:], task.y[3500:]
                writer.add_scalar(task.tags[1], task.loss(x, y), step, clock)
                if task.tags[2]:
                    writer.add_scalar(
                        task.tags[2],
                        (task.model(x).argmax(1) == y).float().mean(),
                        step,
                        clock,
                    )
    writer.close()


def main(out, seed):
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    dice = random.Random(seed)
    for task in (Language, Signals, Regression):
        name = task.__name__.lower()
        for cause, kind in FAULTS.items():
            at = dice.choice([240, 320, 440])
            train(out / f"{kind}-{at}-{name}-{cause}", task(), cause, at)
        for cause in SCHEDULES:
            for copy in "ab":
                train(out / f"healthy-0-{name}-{cause}-{copy}", task(), cause, 0)


main(Path(sys.argv[1]), int(sys.argv[2]))
