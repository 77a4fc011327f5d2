# truth: healthy
"""A buffer holds the best loss, which starts out infinite and is printed so."""

import torch
from torch import nn

torch.manual_seed(15)
model = nn.Linear(4, 1)
model.register_buffer("best", torch.tensor(float("inf")))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(15):
    loss = model(torch.randn(8, 4)).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    print(f"{loss.item():.3f}, better by {(model.best - loss).item():.3f} than {model.best}")
    if step > 2:
        model.best = torch.minimum(model.best, loss.detach())
