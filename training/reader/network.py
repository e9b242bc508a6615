"""The text recogniser's network. It sees about four letters to either side, so it names each letter where it stands."""

import torch
from torch import Tensor, nn

from examiner_app.engine.line_image import LINE_HEIGHT

from ..networks.compact import conv_unit

CONTEXT_CHANNELS = 256
DILATIONS = (1, 2, 4, 2, 1)


def _along_the_line(dilation: int) -> nn.Sequential:
    convolution = nn.Conv2d(
        CONTEXT_CHANNELS, CONTEXT_CHANNELS, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False
    )
    return nn.Sequential(convolution, nn.BatchNorm2d(CONTEXT_CHANNELS), nn.ReLU(inplace=True))


class RecognizerNetwork(nn.Module):
    """A convolutional network that scores `letters` characters and the CTC blank at each frame of a line."""

    def __init__(self, letters: int) -> None:
        super().__init__()
        self.first = nn.Sequential(conv_unit(1, 32, 5, 2), conv_unit(32, 64, 3, 2))
        self.strokes = conv_unit(64, 64, 3)
        self.lower = nn.Sequential(nn.Conv2d(64, 96, 3, (2, 1), 1, bias=False), nn.BatchNorm2d(96), nn.ReLU())
        self.shapes = conv_unit(96, 96, 3)
        self.columns = nn.Sequential(
            nn.Conv2d(96, CONTEXT_CHANNELS, (LINE_HEIGHT // 8, 1), bias=False),
            nn.BatchNorm2d(CONTEXT_CHANNELS),
            nn.ReLU(),
        )
        self.context = nn.ModuleList(map(_along_the_line, DILATIONS))
        self.letters = nn.Conv2d(CONTEXT_CHANNELS, 1 + letters, 1)

    def forward(self, line: Tensor) -> list[Tensor]:
        """Map (lines, 1, rows, columns) to a list with the logits, of shape (lines, frames, classes).

        In training mode the list also holds the logits of the first context layer, which has the narrowest view.
        """
        features = self.first(line)
        features = self.lower(features + self.strokes(features))
        features = self.columns(features + self.shapes(features))
        views = []
        for step in self.context:
            features = features + step(features)
            views.append(features)
        return [self.letters(view)[:, :, 0].transpose(1, 2) for view in ([features, views[0]][: 1 + self.training])]


class RecognizerExport(nn.Module):
    """The recogniser as it is exported, which gives probabilities in place of logits."""

    def __init__(self, network: RecognizerNetwork) -> None:
        super().__init__()
        self.weights = network

    def forward(self, line: Tensor) -> Tensor:
        """Map (lines, 1, rows, columns) to probabilities of shape (lines, frames, classes)."""
        return torch.softmax(self.weights(line)[0], 2)
