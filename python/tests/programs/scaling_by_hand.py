# truth: healthy
"""The script skips the steps whose gradient overflows, by a test in Python."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Linear(4, 1).half()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
scale = 2.0**22
for step in range(20):
    optimizer.zero_grad()
    (scale * model(torch.randn(8, 4).half()).float().square().mean()).backward()
    if not sum(weight.grad.float().norm().item() for weight in model.parameters()) < 1e9:
        scale /= 4
        continue
    for weight in model.parameters():
        weight.grad.copy_(weight.grad.float() / scale)
    optimizer.step()
