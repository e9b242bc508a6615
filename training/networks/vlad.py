"""The back end's pooling in a differentiable form (NetVLAD), so that training improves the features that are scored."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SHARPNESS = 14.0
"""Of the soft assignment to centres. At this value a feature belongs mostly to its nearest."""
ROOT_FLOOR = 0.05
"""Keeps the slope of the signed root finite at zero."""


class VladHead(nn.Module):
    def __init__(self, channels: int, dimensions: int, centres: int, embedding: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(channels, dimensions, bias=False), nn.BatchNorm1d(dimensions))
        self.centres = nn.Parameter(0.6 * functional.normalize(torch.randn(centres, dimensions)))
        self.embed = nn.Sequential(nn.Linear(centres * dimensions, embedding, bias=False), nn.BatchNorm1d(embedding))

    def forward(self, features: Tensor, weights: Tensor) -> Tensor:
        """`weights` is (inputs, 1, rows, columns): how much each cell counts."""
        local = functional.normalize(self.narrow(features.permute(0, 2, 3, 1).flatten(0, 2)))
        local = local.unflatten(0, (len(features), -1))
        centres, weights = self.centres, weights.flatten(1)[:, :, None]
        shares = functional.linear(local, SHARPNESS * centres, -SHARPNESS * centres.square().sum(1) / 2).softmax(2)
        totals = torch.cat([local * weights, weights], 2).transpose(1, 2) @ shares
        sums = (totals[:, :-1] - totals[:, -1:] * centres.T).flatten(1).float()
        return self.embed(functional.normalize(sums * (sums.abs() + ROOT_FLOOR).rsqrt()))
