"""The ink network, a small U-Net that marks which pixels of a page are handwriting, and its training."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from examiner_app.layout.ink_network import INK_CELL_SIDE, INK_TILE_SIDE

from ..data.store import StoredPage
from ..networks.compact import conv_unit
from ..small_networks import Example, SmallNetworkTask
from .clutter import PrintSampler
from .scenes import SCENE_SIDE, handwriting_scenes

BATCH, PATCH = 16, SCENE_SIDE // 2
INPUT_SHAPE = 3, INK_TILE_SIDE, INK_TILE_SIDE
"""The channels, rows and columns that an exported ink network takes."""


class InkNet(nn.Module):
    """A U-Net that predicts, for each pixel, the logit that it is handwriting.

    The output has a quarter of the input's height and width. Its 16 channels are the pixels of each 4 by 4 block.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_unit(3 * INK_CELL_SIDE**2, 32, 3), conv_unit(32, 32, 3))
        self.middle = nn.Sequential(conv_unit(32, 48, 3, 2), conv_unit(48, 48, 3))
        self.coarse = nn.Sequential(
            conv_unit(48, 64, 3, 2), conv_unit(64, 64, 3), conv_unit(64, 64, 5), conv_unit(64, 48, 1)
        )
        self.middle_up = nn.Sequential(conv_unit(48, 48, 3), conv_unit(48, 32, 1))
        self.fine_up = nn.Sequential(conv_unit(32, 32, 3), nn.Conv2d(32, INK_CELL_SIDE**2, 3, padding=1))

    def forward(self, pixels: Tensor) -> Tensor:
        """Map RGB of shape (pictures, 3, rows, columns) to pixel logits of (pictures, 16, rows / 4, columns / 4)."""
        fine = self.fine(functional.pixel_unshuffle(4 * pixels - 3, INK_CELL_SIDE))
        middle = self.middle(fine)
        middle = self.middle_up(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        return self.fine_up(fine + functional.interpolate(middle, scale_factor=2))  # type: ignore[no-any-return]


def ink_examples(pages: Sequence[StoredPage], fonts: Sequence[Path], rng: np.random.Generator) -> Iterator[Example]:
    """Yield training images of handwriting among clutter, each a quarter of a generated scene, with their ink masks."""
    for picture, truth in handwriting_scenes(pages, PrintSampler(fonts, rng), rng):
        for y, x in np.ndindex(2, 2):
            quarter = np.s_[y * PATCH : (y + 1) * PATCH, x * PATCH : (x + 1) * PATCH]
            yield picture[quarter].copy(), truth[quarter].copy()


def ink_losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """Return the pixels' cross-entropy, the Dice loss, and a loss on false or missed ink that ignores stroke edges."""
    truth = functional.pixel_unshuffle(targets[:, None] / 255, INK_CELL_SIDE)
    probability = outputs.sigmoid()
    overlap = 2 * (probability * truth).sum() / (probability.square().sum() + truth.square().sum() + 1)
    pixels = functional.binary_cross_entropy_with_logits(outputs, truth)
    return {"pixels": 5 * pixels, "overlap": 1 - overlap, "marks": 3 * _whole_marks(outputs, truth)}


def _whole_marks(outputs: Tensor, truth: Tensor) -> Tensor:
    """Penalise only invented or lost ink. Most wrong pixels lie at the edges of strokes, where they do no harm."""
    found, written = outputs.amax(1), truth.amax(1)
    invented = functional.softplus(found) * (functional.max_pool2d(written, 3, 1, 1) == 0)
    lost = functional.softplus(-functional.max_pool2d(found, 3, 1, 1)) * (written > 0.5)
    return (invented + lost).mean()


def ink_task(pages: Sequence[StoredPage], fonts: list[Path], start: Path | None) -> SmallNetworkTask:
    """Create the task that trains the ink network on these pages' words among generated clutter."""
    torch.manual_seed(0)
    return SmallNetworkTask(InkNet(), partial(ink_examples, pages, fonts), ink_losses, start, seed=None, batch=BATCH)
