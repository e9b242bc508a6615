"""The Global Regular Network as Table I of its paper gives it, and the structures that the paper compares it with."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from .compact import conv_unit, gates_for_items
from .features import NetworkFeatures

Fusion = Literal["all", "last", "none"]
RESNET_34 = (3, 4, 6, 3)


class ResidualUnit(nn.Module):
    """The residual unit in Table I of the GRN paper: a 1x1 convolution, and then a 3x3 convolution with the stride."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        self.body = nn.Sequential(conv_unit(inputs, outputs, 1), conv_unit(outputs, outputs, 3, stride)[:2])
        self.shortcut = nn.Identity() if (inputs, stride) == (outputs, 1) else conv_unit(inputs, outputs, 1)[:2]

    def forward(self, features: Tensor) -> Tensor:
        """Transform features of shape (inputs, channels, rows, columns), and add the shortcut."""
        # The shortcut takes its stride by slicing: torch's strided 1x1 convolution can crash on few channels.
        return torch.relu(self.body(features) + self.shortcut(features[:, :, :: self.stride, :: self.stride]))


def paper_units(inputs: int, outputs: int, stride: int, count: int) -> nn.Sequential:
    """Build `count` residual units, of which the first has the stride and changes the number of channels."""
    return nn.Sequential(
        ResidualUnit(inputs, outputs, stride), *(ResidualUnit(outputs, outputs) for _ in range(count - 1))
    )


class AttentionBlock(nn.Module):
    """Computes (1 + M) * T for a trunk T and a mask M, which is pooled three times and upsampled with two skips."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.trunk = paper_units(channels, channels, 1, 2)
        self.down = nn.ModuleList(ResidualUnit(channels, channels) for _ in range(3))
        self.out = nn.Sequential(conv_unit(channels, channels, 1), nn.Conv2d(channels, channels, 1))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Return the attended features and the mask, both with the shape of `features`."""
        levels = [features]
        for unit in self.down:
            levels.append(unit(functional.max_pool2d(levels[-1], 3, 2, 1)))
        rising = levels[3]
        for skip in (levels[2], levels[1]):
            rising = skip + functional.interpolate(rising, skip.shape[2:], mode="bilinear")
        mask = torch.sigmoid(self.out(functional.interpolate(rising, features.shape[2:], mode="bilinear")))
        return (1 + mask) * self.trunk(features), mask


class PaperGrn(nn.Module):
    """The GRN writer identification network as it was published, with a page branch and a word branch.

    `fusion` says after which stages the page features gate the word features: "all" (the GRN), "last" (the paper's
    Net2) or "none" (its Net1). With "none", each branch has its own loss, and `k` is the page branch's share of the
    total.
    """

    def __init__(self, width: int = 64, fusion: Fusion = "all", attention: bool = True, k: float = 0.5) -> None:
        super().__init__()
        self.fusion, self.k = fusion, k
        channels = [width * factor for factor in (1, 2, 4, 8)]
        shapes = list(zip([width, *channels], channels, (1, 2, 2, 2), strict=False))

        def branch(counts: tuple[int, ...]) -> tuple[nn.Sequential, nn.ModuleList]:
            stages = nn.ModuleList(paper_units(*shape, count) for shape, count in zip(shapes, counts, strict=True))
            return nn.Sequential(conv_unit(1, width, 7, 2), nn.MaxPool2d(3, 2, 1)), stages

        self.page_stem, self.page_stages = branch(RESNET_34)
        self.word_stem, self.word_stages = branch((1, 1, 1, 3) if attention else RESNET_34)
        self.attention = nn.ModuleList(AttentionBlock(count) for count in channels[: 3 if attention else 0])

    def forward(self, patches: Tensor, squares: Tensor, page_index: Tensor) -> NetworkFeatures:
        """Compute the features of `squares`, which are word images of shape (words, 1, side, side).

        `patches` are crops of the pages. `page_index` gives the index of each word's page crop, or -1 for none.
        """
        page, local = self.page_stem(patches), self.word_stem(squares)
        maps, masks = [], []
        for stage, (page_stage, word_stage) in enumerate(zip(self.page_stages, self.word_stages, strict=True)):
            page, local = page_stage(page), word_stage(local)
            if stage < len(self.attention):
                local, mask = self.attention[stage](local)
                masks.append(mask.mean(1, keepdim=True))
            if self.fusion == "all" or (self.fusion == "last" and stage == 3):
                local = (1 + gates_for_items(page, page_index)) * local
            maps.append(local)
        if self.fusion != "none":
            return NetworkFeatures([local.mean((2, 3))], maps, masks)
        pooled = gates_for_items(page.mean((2, 3), keepdim=True), page_index)
        # A branch with no share of the loss learns nothing, so it neither describes nor explains.
        maps = (maps if self.k < 1 else []) + ([pooled] if self.k > 0 else [])
        return NetworkFeatures([local.mean((2, 3)), pooled.flatten(1)], maps, masks if self.k < 1 else [])
