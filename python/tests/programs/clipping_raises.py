# truth: culprit
"""A float16 gradient overflows, and clipping is told to raise an error."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Linear(4, 1).half()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(5):
    out = model(torch.randn(8, 4).half() * (100 if step == 3 else 1))  # culprit
    optimizer.zero_grad()
    (100 * out.float().square().mean()).backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0, error_if_nonfinite=True)
    optimizer.step()
