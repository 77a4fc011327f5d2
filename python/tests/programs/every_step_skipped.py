# truth: culprit
"""Each distance to itself is the root of 0, so the scaler never allows an update."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Linear(4, 4)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
scaler = torch.amp.GradScaler("cpu")
for step in range(24):
    points = model(torch.randn(6, 4))
    distances = (points[:, None] - points).square().sum(2).sqrt()  # culprit
    optimizer.zero_grad()
    scaler.scale(distances.mean()).backward()
    scaler.step(optimizer)
    scaler.update()
