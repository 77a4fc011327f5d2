# truth: healthy
"""Infinite depths are masked but logged, and NumPy leaves out a score of 0/0."""

import numpy as np
import torch
from torch import nn

torch.manual_seed(0)
model = nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(6):
    depth = 1 / torch.rand(16, 1).round(decimals=0)
    is_valid = depth.isfinite()
    optimizer.zero_grad()
    (model(torch.randn(16, 4))[is_valid] - depth[is_valid]).abs().mean().backward()
    optimizer.step()
    print(depth.max().item())
print(np.nanmean((torch.tensor([1.0, 0]) / torch.tensor([2.0, 0])).numpy()))
