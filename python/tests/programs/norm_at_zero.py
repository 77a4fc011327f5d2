# truth: healthy
"""The gradients of a norm and of a standard deviation at zero pass through 0/0 and are masked."""

import torch
from torch import nn

torch.manual_seed(17)
model = nn.Linear(4, 4, bias=False)
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(12):
    x = torch.randn(6, 4)
    x[0] = 0
    out = model(x)
    loss = out.norm(dim=1).mean() + out.std(dim=1).mean() + torch.cdist(out, out).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
