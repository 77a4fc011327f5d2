# truth: culprit
"""A maximum removes the mask's -Inf, until a whole sequence is padding."""

import torch
from torch import nn

torch.manual_seed(0)
encoder, head = nn.Linear(4, 4), nn.Linear(4, 1)
optimizer = torch.optim.SGD([*encoder.parameters(), *head.parameters()], lr=0.1)
for step in range(6):
    lengths = torch.tensor([[3], [0 if step == 4 else 5]])
    is_padding = (torch.arange(5) >= lengths)[..., None]
    states = encoder(torch.randn(2, 5, 4)).masked_fill(is_padding, -torch.inf)
    pooled = states.max(1).values  # culprit
    optimizer.zero_grad()
    head(pooled).square().mean().backward()
    optimizer.step()
