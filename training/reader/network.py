"""The reader's network. It sees about four letters either way, so that each letter is named where it stands."""

import torch
from torch import Tensor, nn

from examiner_app.engine.line_image import ROWS

from ..networks.compact import conv_unit

WIDE = 256
DILATIONS = (1, 2, 4, 2, 1)


def _along_the_line(dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(WIDE, WIDE, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(WIDE), nn.ReLU(inplace=True))


class ReaderNetwork(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.first = nn.Sequential(conv_unit(1, 32, 5, 2), conv_unit(32, 64, 3, 2))
        self.strokes = conv_unit(64, 64, 3)
        self.lower = nn.Sequential(nn.Conv2d(64, 96, 3, (2, 1), 1, bias=False), nn.BatchNorm2d(96), nn.ReLU())
        self.shapes = conv_unit(96, 96, 3)
        self.columns = nn.Sequential(nn.Conv2d(96, WIDE, (ROWS // 8, 1), bias=False), nn.BatchNorm2d(WIDE), nn.ReLU())
        self.context = nn.ModuleList(map(_along_the_line, DILATIONS))
        self.letters = nn.Conv2d(WIDE, 1 + letters, 1)

    def forward(self, line: Tensor) -> list[Tensor]:
        """Logits as (lines, frames, outputs). In training there are also those of the first and narrowest view."""
        features = self.first(line)
        features = self.lower(features + self.strokes(features))
        features = self.columns(features + self.shapes(features))
        views = []
        for step in self.context:
            features = features + step(features)
            views.append(features)
        return [self.letters(view)[:, :, 0].transpose(1, 2) for view in ([features, views[0]][: 1 + self.training])]


class Chances(nn.Module):
    """What is exported."""

    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.weights = network

    def forward(self, line: Tensor) -> Tensor:
        return torch.softmax(self.weights(line)[0], 2)
