# truth: healthy
"""The log of a mask is -Inf on purpose, and a filter for sampling adds more."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(19)
model = nn.Linear(6, 9)
optimizer = torch.optim.Adam(model.parameters())
for step in range(15):
    allowed = (torch.rand(8, 9) < 0.6).float()
    allowed[:, :3] = 1
    logits = model(torch.randn(8, 6)) + allowed.log()
    optimizer.zero_grad()
    F.cross_entropy(logits, torch.randint(3, (8,))).backward()
    optimizer.step()
logits = logits.detach()
logits[logits < logits.topk(2).values[:, -1:]] = -float("inf")
print(torch.multinomial(logits.softmax(1), 1).tolist())
