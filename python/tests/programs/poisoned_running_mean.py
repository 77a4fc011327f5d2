# truth: culprit
"""A pass that only warms up the statistics sees a constant column divided by its spread."""

import torch
from torch import nn

torch.manual_seed(4)
model = nn.Sequential(nn.Linear(5, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
calibration = torch.randn(32, 5)
calibration[:, 3] = 2
centred = calibration - calibration.mean(0)
scaled = centred / calibration.std(0)  # culprit
with torch.no_grad():
    model(scaled)
for step in range(30):
    optimizer.zero_grad()
    model(torch.randn(16, 5)).square().mean().backward()
    optimizer.step()
