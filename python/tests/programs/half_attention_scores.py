# truth: culprit
"""Under autocast, the product of unscaled queries and keys passes 65504."""

import torch
from torch import nn

torch.manual_seed(7)


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(16, 32)

    def forward(self, x):
        queries, keys = self.project(x).chunk(2, dim=-1)
        scores = queries @ keys.mT  # culprit
        return (scores / 4).softmax(-1) @ x


model = nn.Sequential(nn.Identity(), nn.Sequential(Attention()))
optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
scaler = torch.amp.GradScaler("cpu")
for step in range(14):
    x = torch.randn(2, 6, 16) * (400 if step == 11 else 1)
    with torch.autocast("cpu", dtype=torch.float16):
        loss = model(x).float().square().mean()
    optimizer.zero_grad()
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
