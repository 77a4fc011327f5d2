# truth: culprit
"""One outlier gives a huge log-variance, whose exponential overflows."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
data = torch.randn(160, 12)
data[130] *= 5000


class Autoencoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Linear(12, 8)
        self.decoder = nn.Linear(4, 12)

    def forward(self, x):
        mean, log_variance = self.encoder(x).chunk(2, dim=1)
        variance = log_variance.exp()  # culprit
        sample = mean + variance.sqrt() * torch.randn_like(mean)
        divergence = (variance + mean**2 - 1 - log_variance).mean() / 2
        return F.mse_loss(self.decoder(sample), x) + divergence


model = Autoencoder()
optimizer = torch.optim.Adam(model.parameters())
for batch in data.split(8):
    optimizer.zero_grad()
    model(batch).backward()
    optimizer.step()
