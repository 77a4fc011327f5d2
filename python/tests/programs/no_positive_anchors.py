# truth: culprit
"""An image without objects takes the mean of no boxes, and the script exits."""

import math
import sys

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(8)
head = nn.Linear(8, 5)
optimizer = torch.optim.SGD(head.parameters(), lr=0.01)
for step in range(20):
    out = head(torch.randn(30, 8))
    is_object = torch.rand(30) < (0.0 if step == 13 else 0.4)
    errors = (out[is_object, 1:] - 0.5).abs()
    box_loss = errors.mean()  # culprit
    loss = box_loss + F.binary_cross_entropy_with_logits(out[:, 0], is_object.float())
    if not math.isfinite(loss.item()):
        sys.exit("The loss is not finite.")
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
