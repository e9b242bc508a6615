"""The signature network: three stages of a ResNet-18 that describe a whole signature, its parts and its strokes."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models import resnet18

from examiner_app.signatures.frame import CELL_SIZES

WHOLE_LENGTH, PART_LENGTH, STROKE_LENGTH = 192, 96, 64


class SignatureNetwork(nn.Module):
    """Computes embeddings of a whole signature, of its parts on a coarse grid, and of its strokes on a fine grid.

    The stroke embeddings come from the early stages alone, whose receptive field is too small to learn the signed name.
    """

    def __init__(self) -> None:
        super().__init__()
        body = resnet18()
        self.conv1, self.bn1 = nn.Conv2d(2, 64, 7, 2, 3, bias=False), body.bn1
        self.layer1, self.layer2, self.layer3 = body.layer1, body.layer2, body.layer3
        self.parts = nn.Sequential(nn.Conv2d(256 + 128, PART_LENGTH, 1, bias=False), nn.BatchNorm2d(PART_LENGTH))
        self.strokes = nn.Sequential(
            nn.BatchNorm2d(128 + 64), nn.Conv2d(128 + 64, STROKE_LENGTH, 1, bias=False), nn.BatchNorm2d(STROKE_LENGTH)
        )
        self.pooled = nn.BatchNorm1d(256 + 128)
        self.whole = nn.Linear(256 + 128, WHOLE_LENGTH, bias=False)

    def forward(self, frames: Tensor) -> tuple[Tensor, ...]:
        """Compute the embeddings of `frames`, which are signature images of shape (frames, 2, rows, columns).

        The first result is the unit vector of each whole signature. Then follow, for the parts and for the strokes,
        unit vectors of shape (frames, cells, length) and each grid cell's share of the ink, of shape (frames, cells).
        """
        first = self.layer1(self.bn1(functional.max_pool2d(self.conv1(frames), 3, 2, 1)).relu())
        second = self.layer2(first)
        coarse = torch.cat([self.layer3(second), functional.avg_pool2d(second, 2)], 1)
        fine = torch.cat([second, functional.avg_pool2d(first, 4, 2, 1)], 1)
        # The root keeps a thin flourish from counting for nothing beside a dense knot.
        roots = [functional.avg_pool2d(frames[:, :1].float(), cell).sqrt() for cell in CELL_SIZES]
        part_shares, stroke_shares = (each / (each.sum((2, 3), keepdim=True) + 1e-6) for each in roots)
        whole = functional.normalize(self.whole(self.pooled((coarse * part_shares).sum((2, 3)))).float())
        parts, strokes = (
            functional.normalize(each.float()).flatten(2).transpose(1, 2)
            for each in (self.parts(coarse), self.strokes(fine))
        )
        return whole, parts, part_shares.flatten(1), strokes, stroke_shares.flatten(1)


class SignatureExport(nn.Module):
    """The signature network as it is exported to ONNX.

    It embeds each signature both upright and upside down, because the two views make different errors.
    """

    def __init__(self, network: SignatureNetwork) -> None:
        super().__init__()
        self.weights = network

    def forward(self, frames: Tensor) -> tuple[Tensor, ...]:
        """Return the outputs of `SignatureNetwork`, with the vectors of both views joined into ones twice as long."""
        outputs = self.weights(torch.cat([frames, frames.flip(2, 3)]))
        whole, parts, part_shares, strokes, stroke_shares = (each.unflatten(0, (2, -1)) for each in outputs)
        parts, strokes = (torch.cat([each[0], each[1].flip(1)], 2) / 2**0.5 for each in (parts, strokes))
        return torch.cat([whole[0], whole[1]], 1) / 2**0.5, parts, part_shares[0], strokes, stroke_shares[0]
