# truth: culprit
"""A loader's worker scales each image by its range, and one image is blank."""

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(9)


class Scans(Dataset):
    def __init__(self):
        self.images = torch.rand(48, 1, 6, 6)
        self.images[29] = 0

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        image = self.images[index]
        return (image - image.min()) / (image.max() - image.min())  # culprit


model = nn.Conv2d(1, 2, 3)
optimizer = torch.optim.Adam(model.parameters())
for images in DataLoader(Scans(), batch_size=4, num_workers=1, multiprocessing_context="fork"):
    optimizer.zero_grad()
    model(images).square().mean().backward()
    optimizer.step()
