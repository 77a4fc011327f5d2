# truth: healthy
"""The scaler skips the steps whose logged gradient norm is not finite."""

import torch
from torch import nn

torch.manual_seed(18)
model = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 1))
optimizer = torch.optim.AdamW(model.parameters())
scaler = torch.amp.GradScaler("cpu", init_scale=2.0**22, growth_interval=4)
for step in range(40):
    with torch.autocast("cpu", dtype=torch.float16):
        loss = (model(torch.randn(8, 8)).float() - 1).square().mean()
    optimizer.zero_grad()
    scaler.scale(loss).backward()
    scaler.unscale_(optimizer)
    print(nn.utils.clip_grad_norm_(model.parameters(), 1.0).item())
    scaler.step(optimizer)
    scaler.update()
