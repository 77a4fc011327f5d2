# truth: culprit
"""torch.where drops the log of zero going forward, but not in the gradient."""

import torch
from torch import nn

torch.manual_seed(2)
model = nn.Linear(6, 3)
optimizer = torch.optim.RMSprop(model.parameters())
for step in range(8):
    exposure = torch.rand(10, 3)
    if step == 5:
        exposure[2, 1] = 0
    rate = model(torch.randn(10, 6)).exp() * exposure
    log_rate = rate.log()  # culprit
    loss = (rate - torch.where(exposure > 0, log_rate, 0.0)).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
