"""The back end's pooling in a differentiable form (NetVLAD), so that training improves the features that are scored."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

ASSIGNMENT_SHARPNESS = 14.0
"""The sharpness of the soft assignment. At this value a feature belongs mostly to its nearest centre."""
ROOT_FLOOR = 0.05
"""This is added under the signed square root, to keep its slope finite at zero."""
NORM_EPSILON = 1e-5


class VladHead(nn.Module):
    """Projects local features to `dimensions`, pools their residuals from learned centres, and embeds the result."""

    def __init__(self, channels: int, dimensions: int, centres: int, embedding: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(
            nn.Linear(channels, dimensions, bias=False), nn.BatchNorm1d(dimensions, NORM_EPSILON)
        )
        self.centres = nn.Parameter(0.6 * functional.normalize(torch.randn(centres, dimensions)))
        self.embed = nn.Sequential(nn.Linear(centres * dimensions, embedding, bias=False), nn.BatchNorm1d(embedding))

    @torch.no_grad()
    def projection(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the learned projection as the back end applies it: a mean to subtract, and a matrix to multiply by."""
        linear, norm = (self.narrow.get_submodule(name).state_dict() for name in "01")
        scale = norm["weight"] / (norm["running_var"] + NORM_EPSILON).sqrt()
        matrix, shift = (linear["weight"] * scale[:, None]).T, norm["bias"] - norm["running_mean"] * scale
        return (-shift @ torch.linalg.pinv(matrix)).cpu().numpy(), matrix.cpu().numpy()

    def forward(self, features: Tensor, weights: Tensor) -> Tensor:
        """Pool features of shape (inputs, channels, rows, columns) into embeddings of shape (inputs, embedding).

        `weights` has the shape (inputs, 1, rows, columns), and says how much each position counts.
        """
        local = functional.normalize(self.narrow(features.permute(0, 2, 3, 1).flatten(0, 2)))
        local = local.unflatten(0, (features.shape[0], -1))
        centres, weights = self.centres, weights.flatten(1)[:, :, None]
        shares = functional.linear(
            local, ASSIGNMENT_SHARPNESS * centres, -ASSIGNMENT_SHARPNESS * centres.square().sum(1) / 2
        ).softmax(2)
        totals = torch.cat([local * weights, weights], 2).transpose(1, 2) @ shares
        sums = (totals[:, :-1] - totals[:, -1:] * centres.T).flatten(1).float()
        return self.embed(functional.normalize(sums * (sums.abs() + ROOT_FLOOR).rsqrt()))
