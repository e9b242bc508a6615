"""The Muon optimiser. torch's own takes only matrices and works in bfloat16, which most CPUs emulate slowly."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """A momentum optimiser whose update is made nearly orthogonal, and then scaled to the size of AdamW's update."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update every weight that has a gradient. A convolution's kernel is treated as one row for each filter."""
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                gradient = weight.grad.reshape(len(weight), -1)
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
                update = orthogonalize(gradient.lerp(momentum.lerp_(gradient, 0.1), 0.9))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.reshape(weight.shape), alpha=-0.2 * group["lr"] * max(update.shape) ** 0.5)


def orthogonalize(matrix: Tensor) -> Tensor:
    """Return a matrix with the same singular vectors and with singular values near 1.

    The Newton-Schulz iterations work on the small Gram matrix, so that the wide matrix is multiplied only twice.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    identity = torch.eye(len(gram), device=gram.device)
    total = identity
    for _ in range(5):
        step = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        total, gram = step @ total, step @ gram @ step
    return total @ matrix


def muon_and_adamw(network: torch.nn.Module, rate: float, weight_decay: float) -> list[torch.optim.Optimizer]:
    """Create Muon for all of a network's convolutions but the first and the last, and AdamW for its other weights."""
    weights = list(network.parameters())
    inner = [weight for weight in weights[1:-2] if weight.dim() > 1]
    rest = [weight for weight in weights if all(weight is not other for other in inner)]
    return [Muon(inner, rate, weight_decay), torch.optim.AdamW(rest, rate, weight_decay=0)]
