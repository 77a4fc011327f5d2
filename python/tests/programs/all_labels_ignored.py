# truth: culprit
"""Every label of one batch is ignored. The loss is 0/0, and the weights stay finite."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(3)
model = nn.Sequential(nn.Embedding(20, 8), nn.Linear(8, 20))
optimizer = torch.optim.AdamW(model.parameters())
for step in range(40):
    tokens = torch.randint(20, (12,))
    labels = tokens.masked_fill(torch.rand(12) < (1.0 if step == 7 else 0.3), -100)
    loss = F.cross_entropy(model(tokens), labels)  # culprit
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
