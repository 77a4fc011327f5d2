# truth: culprit
"""The epsilon of a norm is 0 in float16, and one row is all zeros."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Linear(4, 1).half()
x = torch.randn(4, 4).half()
x[1] = 0
x = x * torch.rsqrt(x.square().mean(1, keepdim=True) + 1e-12)  # culprit
model(x).mean().backward()
