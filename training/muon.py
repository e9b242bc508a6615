"""Muon for convolutions. torch's own takes matrices only, and works in bfloat16, which most CPUs emulate slowly."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made nearly orthogonal, then scaled to the size that AdamW's would have."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                gradient = weight.grad.reshape(len(weight), -1)
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
                update = orthogonalised(gradient.lerp(momentum.lerp_(gradient, 0.1), 0.9))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.reshape(weight.shape), alpha=-0.2 * group["lr"] * max(update.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, taken on the small Gram matrix so that the wide matrix is multiplied only twice."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    identity = torch.eye(len(gram), device=gram.device)
    total = identity
    for _ in range(5):
        step = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        total, gram = step @ total, step @ gram @ step
    return total @ matrix


def muon_inside(
    network: torch.nn.Module, rate: float, weight_decay: float
) -> list[tuple[torch.optim.Optimizer, float]]:
    """For `TimedRun`: Muon for all the convolutions but the first and the last, and AdamW for the rest."""
    weights = list(network.parameters())
    inner = [weight for weight in weights[1:-2] if weight.dim() > 1]
    rest = [weight for weight in weights if all(weight is not other for other in inner)]
    return [(Muon(inner, rate, weight_decay), rate), (torch.optim.AdamW(rest, rate, weight_decay=0), rate)]
