# truth: culprit
"""An embedding equals its class's centre, where the slope of acos is infinite."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(1)
centres = nn.Parameter(torch.eye(4))
optimizer = torch.optim.SGD([centres], lr=0.1)
for step in range(6):
    labels = torch.arange(4)
    embeddings = torch.eye(4) if step == 0 else torch.randn(4, 4)
    cosine = F.normalize(embeddings) @ F.normalize(centres).T
    angle = torch.acos(cosine.clamp(-1, 1))  # culprit
    logits = 8 * torch.cos(angle + 0.3 * F.one_hot(labels, 4))
    optimizer.zero_grad()
    F.cross_entropy(logits, labels).backward()
    optimizer.step()
