# truth: healthy
"""Unmeasured targets are NaN and are left out, as are the scores of absent classes."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(16)
targets = torch.randn(96, 3).masked_fill(torch.rand(96, 3) < 0.3, torch.nan).numpy()
model = nn.Linear(5, 3)
optimizer = torch.optim.Adam(model.parameters())
for start in range(0, 96, 8):
    y = torch.from_numpy(targets[start : start + 8])
    out, is_known = model(torch.randn(8, 5)), ~y.isnan()
    optimizer.zero_grad()
    F.mse_loss(out[is_known], y[is_known]).backward()
    optimizer.step()
hits = torch.tensor([3.0, 0, 5])
recalls = hits / torch.tensor([4.0, 0, 9])
print(recalls, recalls.nanmean().item())
