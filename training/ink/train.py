"""A small U-Net that marks the handwriting among a page's pixels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from examiner_app.layout.learned_ink import CELL

from ..data.store import StoredPage
from ..networks.compact import conv_unit
from ..progress import Progress
from ..small_networks import Example, train_small_network
from .clutter import Typesetter
from .scenes import SIDE, scenes

BATCH, PATCH = 16, SIDE // 2


class InkNet(nn.Module):
    """From RGB to a logit for each pixel. The pixels of each square cell come out as that cell's channels."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_unit(3 * CELL**2, 32, 3), conv_unit(32, 32, 3))
        self.middle = nn.Sequential(conv_unit(32, 48, 3, 2), conv_unit(48, 48, 3))
        self.coarse = nn.Sequential(
            conv_unit(48, 64, 3, 2), conv_unit(64, 64, 3), conv_unit(64, 64, 5), conv_unit(64, 48, 1)
        )
        self.middle_up = nn.Sequential(conv_unit(48, 48, 3), conv_unit(48, 32, 1))
        self.fine_up = nn.Sequential(conv_unit(32, 32, 3), nn.Conv2d(32, CELL**2, 3, padding=1))

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(functional.pixel_unshuffle(4 * pixels - 3, CELL))
        middle = self.middle(fine)
        middle = self.middle_up(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        return self.fine_up(fine + functional.interpolate(middle, scale_factor=2))  # type: ignore[no-any-return]


def patches(pages: Sequence[StoredPage], fonts: Sequence[Path]) -> Iterator[Example]:
    rng = np.random.default_rng()
    for picture, truth in scenes(pages, Typesetter(fonts, rng), rng):
        for y, x in np.ndindex(2, 2):
            quarter = np.s_[y * PATCH : (y + 1) * PATCH, x * PATCH : (x + 1) * PATCH]
            yield picture[quarter].copy(), truth[quarter].copy()


def losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    truth = functional.pixel_unshuffle(targets[:, None] / 255, CELL)
    chance = outputs.sigmoid()
    overlap = 2 * (chance * truth).sum() / (chance.square().sum() + truth.square().sum() + 1)
    pixels = functional.binary_cross_entropy_with_logits(outputs, truth)
    return {"pixels": 5 * pixels, "overlap": 1 - overlap, "marks": 3 * _whole_marks(outputs, truth)}


def _whole_marks(outputs: Tensor, truth: Tensor) -> Tensor:
    """Most wrong pixels lie at the edges of strokes, and do no harm. This counts only ink that is invented or lost."""
    found, written = outputs.amax(1), truth.amax(1)
    invented = functional.softplus(found) * (functional.max_pool2d(written, 3, 1, 1) == 0)
    lost = functional.softplus(-functional.max_pool2d(found, 3, 1, 1)) * (written > 0.5)
    return (invented + lost).mean()


def train_ink(
    pages: Sequence[StoredPage], fonts: list[Path], minutes: float, start: Path | None, progress: Progress
) -> nn.Module:
    torch.manual_seed(0)
    network = InkNet()
    train_small_network(network, patches(pages, fonts), losses, minutes, start, progress, BATCH)
    return network
