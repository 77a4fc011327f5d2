# truth: culprit
"""A class token is made by torch.empty and never initialised."""

import torch
from torch import nn

torch.manual_seed(10)
torch.use_deterministic_algorithms(True)  # Makes the garbage NaN.


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.token = nn.Parameter(torch.empty(1, 1, 8))  # culprit
        self.head = nn.Linear(8, 2)

    def forward(self, x):
        return self.head(torch.cat([self.token.expand(len(x), 1, 8), x], 1).mean(1))


model = Classifier()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(4):
    optimizer.zero_grad()
    model(torch.randn(4, 3, 8)).square().mean().backward()
    optimizer.step()
