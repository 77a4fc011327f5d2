# truth: culprit
"""Weights are updated by hand, and a variance as a difference of means goes below zero."""

import torch

torch.manual_seed(12)
weights = torch.ones(16, requires_grad=True)
for step in range(30):
    x = torch.randn(32, 16) * (1e-3 if step == 24 else 1000) + 1000
    variance = (x * x).mean(0) - x.mean(0) ** 2
    spread = torch.sqrt(variance + 1e-5)  # culprit
    loss = (((x - x.mean(0)) / spread) @ weights).square().mean()
    loss.backward()
    with torch.no_grad():
        weights -= 0.01 * weights.grad
        weights.grad.zero_()
