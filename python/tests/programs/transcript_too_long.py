# truth: culprit
"""One transcript is longer than its audio, so its CTC loss is infinite."""

import torch
from torch import nn

torch.manual_seed(13)
model, criterion = nn.Linear(4, 6), nn.CTCLoss()
optimizer = torch.optim.Adam(model.parameters())
for step in range(12):
    log_probs = model(torch.randn(12, 2, 4)).log_softmax(2)
    frames = [12, 2 if step == 9 else 12]
    loss = criterion(log_probs, torch.randint(1, 6, (2, 4)), frames, [4, 4])  # culprit
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
