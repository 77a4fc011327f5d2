# truth: culprit
"""The weights grow at each step, until the square of the error overflows."""

import torch
from torch import nn

torch.manual_seed(5)
x = 30 * torch.randn(64, 4)
y = x.sum(1, keepdim=True)
model = nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.02)
for step in range(80):
    error = model(x) - y
    loss = error.pow(2).mean()  # culprit
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
