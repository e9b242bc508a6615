"""The compact preset of the Global Regular Network (GRN), which two CPU cores can train and run."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.resnet import BasicBlock

from examiner_app.engine.inputs import INKED

from .features import NetworkFeatures
from .vlad import VladHead

EMBEDDING = 256
ENLARGED_TILE = 64, 160
"""A tile's rows and columns inside the network. Finer maps identify single words better, and cost more time."""
CELLS = ENLARGED_TILE[0] // 4, ENLARGED_TILE[1] // 4
"""The rows and columns of the finest feature map."""


def conv_unit(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    """Build a convolution, a batch norm and a ReLU. `inputs` and `outputs` are numbers of channels."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def residual_units(inputs: int, outputs: int, stride: int, count: int) -> nn.Sequential:
    """Build `count` basic ResNet blocks, of which the first has the stride and changes the number of channels."""
    shortcut = None
    if stride != 1 or inputs != outputs:
        shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))
    rest = (BasicBlock(outputs, outputs) for _ in range(count - 1))
    return nn.Sequential(BasicBlock(inputs, outputs, stride, shortcut), *rest)


class SoftMask(nn.Module):
    """Computes an attention mask by a bottom-up, top-down pass. It pools once, as the maps are too small for more."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = conv_unit(channels, 16, 1)
        self.coarse = conv_unit(16, 16, 3)
        self.out = nn.Sequential(conv_unit(16, 8, 1), nn.Conv2d(8, 1, 1))

    def forward(self, trunk: Tensor) -> Tensor:
        """Map features of shape (inputs, channels, rows, columns) to a mask from 0 to 1 with one channel."""
        fine = self.narrow(trunk)
        coarse = self.coarse(functional.max_pool2d(fine, 3, 2, 1))
        return torch.sigmoid(self.out(fine + functional.interpolate(coarse, fine.shape[2:], mode="bilinear")))


class PageBranch(nn.Module):
    """Computes, from a crop of the page, gates that scale each channel in each stage of the network's word branch.

    Gates start at 0 and stay within ±0.5. Only the inked part of the crop is pooled, so that a single word can have as
    much effect as a whole page.
    """

    def __init__(self, channels: tuple[int, ...]) -> None:
        super().__init__()
        widths = (24, 32, 48, 64)
        self.stem = conv_unit(1, 16, 7, 4)
        self.stages = nn.ModuleList(conv_unit(a, b, 3, 2) for a, b in zip((16, *widths), widths, strict=False))
        self.gates = nn.ModuleList(nn.Linear(a, b) for a, b in zip(widths, channels, strict=True))
        for parameter in self.gates.parameters():
            nn.init.zeros_(parameter)

    def forward(self, patches: Tensor) -> list[Tensor]:
        """Map square page crops of shape (pages, 1, side, side) to each stage's gates, of shape (pages, channels)."""
        features, written, gates = self.stem(patches), functional.avg_pool2d(patches, 4), []
        for stage, gate in zip(self.stages, self.gates, strict=True):
            features, written = stage(features), functional.avg_pool2d(written, 2)
            gates.append(0.5 * torch.tanh(gate(weighted_mean(features, written))))
        return gates


def weighted_mean(features: Tensor, weights: Tensor) -> Tensor:
    """Average (inputs, channels, rows, columns) over rows and columns, with weights of (inputs, 1, rows, columns)."""
    weights = weights.flatten(2)
    return (weights @ features.permute(0, 2, 3, 1).flatten(1, 2))[:, 0] / (weights.sum(2) + 1e-4)


class CompactGrn(nn.Module):
    """A small version of the GRN, a writer identification network in which page features gate word features.

    The branch for word images has a ResNet-18's stem and first five blocks, followed by a light fourth stage. Its
    layers keep the ResNet's names, so that pretrained weights can be loaded. The first three stages each have an
    attention mask, which also weights the pooling of their features.
    """

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        channels = (width, 2 * width, 4 * width, 8 * width)
        self.conv1 = nn.Conv2d(1, width, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.layer1 = residual_units(width, channels[0], 1, 2)
        self.layer2 = residual_units(channels[0], channels[1], 2, 2)
        self.layer3 = residual_units(channels[1], channels[2], 2, 1)
        self.last = conv_unit(channels[2], channels[3], 1)
        self.masks = nn.ModuleList(SoftMask(count) for count in channels[:3])
        self.page = PageBranch(channels)
        self.embed = nn.Sequential(nn.Linear(channels[3], EMBEDDING, bias=False), nn.BatchNorm1d(EMBEDDING))
        self.vlad = nn.ModuleList([VladHead(channels[0], 32, 48, EMBEDDING), VladHead(channels[1], 64, 24, EMBEDDING)])

    def forward(self, patches: Tensor, tiles: Tensor, page_index: Tensor) -> NetworkFeatures:
        """Compute the features of `tiles`, which are images of words of shape (tiles, 1, rows, columns).

        `patches` are crops of the pages. `page_index` gives the index of each tile's page crop, or -1 for none.
        """
        gates = [gates_for_items(gate, page_index)[:, :, None, None] for gate in self.page(patches)]
        tiles = functional.interpolate(tiles, ENLARGED_TILE, mode="bilinear")
        local = torch.relu(functional.max_pool2d(self.bn1(self.conv1(tiles)), 3, 2, 1))
        maps, masks = [], []
        for stage, soft_mask, gate in zip((self.layer1, self.layer2, self.layer3), self.masks, gates, strict=False):
            trunk = stage(local)
            masks.append(soft_mask(trunk))
            local = (1 + gate) * ((1 + masks[-1]) * trunk)
            maps.append(local)
        local = (1 + gates[3]) * self.last(local)
        ink = functional.avg_pool2d(tiles, 4) > INKED / 255
        weights = [mask * functional.max_pool2d(ink.to(mask.dtype), 2**stage) for stage, mask in enumerate(masks)]
        embeddings = [self.embed(weighted_mean(local, weights[2]))]
        embeddings += [head(*pair) for head, *pair in zip(self.vlad, maps, weights, strict=False)]
        return NetworkFeatures(embeddings, [*maps, local], masks)


def gates_for_items(gates: Tensor, page_index: Tensor) -> Tensor:
    """Select, for each word image in a batch, the channel gates that were computed from its page.

    `gates` has one row for each page, and `page_index` gives each image's row. An index of -1 selects zeros, so that
    the image is processed without context from its page.
    """
    on = (page_index >= 0).to(gates.dtype).reshape(-1, *[1] * (gates.dim() - 1))
    return gates.index_select(0, page_index.clamp(min=0)) * on
