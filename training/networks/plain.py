"""The second paper's networks: a plain CNN on pieces of the page, and a bidirectional LSTM on strokes."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .compact import conv_unit
from .features import NetworkFeatures


class PlainCnn(nn.Module):
    """Four blocks of `depth` 3x3 convolutions with batch norm and ReLU, each block followed by a 2x2 max-pool."""

    def __init__(self, width: int = 16, depth: int = 1) -> None:
        super().__init__()
        channels = [1, *(width * factor for factor in (1, 2, 4, 8))]
        self.blocks = nn.ModuleList(
            nn.Sequential(conv_unit(before, after, 3), *(conv_unit(after, after, 3) for _ in range(depth - 1)))
            for before, after in pairwise(channels)
        )

    def forward(self, pieces: Tensor) -> NetworkFeatures:
        """Describe pieces of a page, of shape (pieces, 1, rows, columns)."""
        maps = [pieces]
        for block in self.blocks:
            maps.append(functional.max_pool2d(block(maps[-1]), 2))
        return NetworkFeatures([maps[-1].mean((2, 3))], maps[2:], [])


class StrokeLstm(nn.Module):
    """A bidirectional LSTM over pen steps, with `width` units in each direction."""

    def __init__(self, width: int = 128) -> None:
        super().__init__()
        self.lstm = nn.LSTM(3, width, bidirectional=True)

    def forward(self, windows: Tensor) -> NetworkFeatures:
        """Compute features from short pen trajectories, of shape (trajectories, 3, 1, points)."""
        states, _ = self.lstm(windows[:, :, 0].permute(2, 0, 1))
        both = torch.permute(states, (1, 2, 0))[:, :, None]
        return NetworkFeatures([both.mean((2, 3))], [both], [])
