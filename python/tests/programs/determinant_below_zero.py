# truth: culprit
"""A matrix that should be positive definite is not, so logdet gives NaN with a finite gradient."""

import torch

correlation = torch.tensor(0.5, requires_grad=True)
optimizer = torch.optim.SGD([correlation], lr=0.1)
for step in range(6):
    covariance = torch.eye(2) + correlation * (1 - torch.eye(2))
    loss = torch.logdet(covariance)  # culprit
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
