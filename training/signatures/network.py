"""The signature network: three stages of a ResNet-18, and three heads."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import resnet18

from examiner_app.signatures.frame import CELL, nearness_penalty

WHOLE, PART = 192, 96
"""The lengths of the vectors for a whole signature and for one cell."""


class SignatureNetwork(nn.Module):
    """It gives a vector for the whole, one for each cell, each cell's share of the ink, and a logit for "imitated"."""

    def __init__(self) -> None:
        super().__init__()
        body = resnet18()
        self.conv1, self.bn1 = nn.Conv2d(2, 64, 7, 2, 3, bias=False), body.bn1
        self.layer1, self.layer2, self.layer3 = body.layer1, body.layer2, body.layer3
        self.parts = nn.Sequential(nn.Conv2d(256 + 128, PART, 1, bias=False), nn.BatchNorm2d(PART))
        self.pooled = nn.BatchNorm1d(256 + 128)
        self.whole = nn.Linear(256 + 128, WHOLE, bias=False)
        self.imitated = nn.Linear(256 + 128, 1)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        fine = self.layer2(self.layer1(self.bn1(functional.max_pool2d(self.conv1(frames), 3, 2, 1)).relu()))
        features = torch.cat([self.layer3(fine), functional.avg_pool2d(fine, 2)], 1)
        # The root keeps a thin flourish from counting for nothing beside a dense knot.
        shares = functional.avg_pool2d(frames[:, :1].float(), CELL).sqrt()
        shares = shares / (shares.sum((2, 3), keepdim=True) + 1e-6)
        pooled = self.pooled((features * shares).sum((2, 3)))
        return (
            functional.normalize(self.whole(pooled).float()),
            functional.normalize(self.parts(features).float()).flatten(2).transpose(1, 2),
            shares.flatten(1),
            self.imitated(pooled).float()[:, 0],
        )


def cell_likeness(questioned: Tensor, known: Tensor) -> Tensor:
    """(groups, questioned, known, cells, cells), from the cells' vectors as (groups, signatures, cells, length)."""
    penalty = torch.from_numpy(nearness_penalty()).to(questioned.device)
    return torch.einsum("gqid,gkjd->gqkij", questioned, known) - penalty
