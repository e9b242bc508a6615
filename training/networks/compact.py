"""The Global Regular Network in the compact preset, which two cores can train and run."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.resnet import BasicBlock

from examiner_app.engine.inputs import INKED

from .features import Features
from .vlad import VladHead

EMBEDDING = 256
ENLARGED = 64, 160
"""A tile's rows and columns inside the network. Finer maps tell single words better, and cost in proportion."""
CELLS = ENLARGED[0] // 4, ENLARGED[1] // 4


def conv_unit(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def residual_units(inputs: int, outputs: int, stride: int, count: int) -> nn.Sequential:
    shortcut = None
    if stride != 1 or inputs != outputs:
        shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))
    rest = (BasicBlock(outputs, outputs) for _ in range(count - 1))
    return nn.Sequential(BasicBlock(inputs, outputs, stride, shortcut), *rest)


class SoftMask(nn.Module):
    """Bottom-up, top-down, two convolutions and a sigmoid. It pools once, as the maps are too small for more."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = conv_unit(channels, 16, 1)
        self.coarse = conv_unit(16, 16, 3)
        self.out = nn.Sequential(conv_unit(16, 8, 1), nn.Conv2d(8, 1, 1))

    def forward(self, trunk: Tensor) -> Tensor:
        fine = self.narrow(trunk)
        coarse = self.coarse(functional.max_pool2d(fine, 3, 2, 1))
        return torch.sigmoid(self.out(fine + functional.interpolate(coarse, fine.shape[2:], mode="bilinear")))


class PageBranch(nn.Module):
    """One gate a channel for each stage of the word branch. The gates start at zero and stay within a half.

    Only the written part of the patch is pooled, so that a lone word opens the gates as far as a page does.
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
        features, written, gates = self.stem(patches), functional.avg_pool2d(patches, 4), []
        for stage, gate in zip(self.stages, self.gates, strict=True):
            features, written = stage(features), functional.avg_pool2d(written, 2)
            gates.append(0.5 * torch.tanh(gate(weighted_mean(features, written))))
        return gates


def weighted_mean(features: Tensor, weights: Tensor) -> Tensor:
    weights = weights.flatten(2)
    return (weights @ features.permute(0, 2, 3, 1).flatten(1, 2))[:, 0] / (weights.sum(2) + 1e-4)


class CompactGrn(nn.Module):
    """The word branch is the stem and five blocks of a ResNet-18, whose names it keeps, and a light fourth stage.

    Each stage's soft mask also weighs its cells in the pooling, as it does in the back end.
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

    def forward(self, patches: Tensor, tiles: Tensor, page_index: Tensor) -> Features:
        """`page_index` is each tile's patch. At -1 the page branch is off for that tile."""
        gates = [gate_of_each(gate, page_index)[:, :, None, None] for gate in self.page(patches)]
        tiles = functional.interpolate(tiles, ENLARGED, mode="bilinear")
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
        return Features(embeddings, [*maps, local], masks)


def gate_of_each(gates: Tensor, page_index: Tensor) -> Tensor:
    on = (page_index >= 0).to(gates.dtype).reshape(-1, *[1] * (gates.dim() - 1))
    return gates.index_select(0, page_index.clamp(min=0)) * on
