# truth: culprit
"""Within a checkpointed block, a square root by pow meets the zeros of a ReLU."""

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

torch.manual_seed(11)
first, second = nn.Linear(6, 6), nn.Linear(6, 1)
optimizer = torch.optim.AdamW([*first.parameters(), *second.parameters()], foreach=True)


def block(x):
    hidden = first(x)
    hidden = hidden * (hidden > 0)
    return hidden.pow(0.5)  # culprit


for step in range(4):
    optimizer.zero_grad()
    second(checkpoint(block, torch.randn(8, 6), use_reentrant=False)).mean().backward()
    nn.utils.clip_grad_norm_([*first.parameters(), *second.parameters()], 1.0)
    optimizer.step()
