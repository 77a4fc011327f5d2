# truth: culprit
"""The entropy of a policy multiplies the -Inf of a forbidden action by its probability of 0."""

import torch
from torch import nn

torch.manual_seed(6)
policy = nn.Linear(6, 5)
optimizer = torch.optim.Adam(policy.parameters())
for step in range(30):
    is_allowed = torch.rand(8, 5) < 0.7
    is_allowed[:, 0] = True
    logits = policy(torch.randn(8, 6)).masked_fill(~is_allowed, -torch.inf)
    log_probs = logits.log_softmax(1)
    loss = -log_probs[:, 0].mean()
    if step >= 20:
        loss = loss + 0.01 * (log_probs.exp() * log_probs).sum()  # culprit
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
