"""The classifier of writers through which a handwriting network is trained. It is not exported."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .recipes import Recipe

SCALE, MARGIN, DROPOUT = 20.0, 0.1, 0.5
"""The scale and the margin of the cosine softmax, and the dropout rate of the GRN's paper preset."""


class WriterClassifier(nn.Module):
    """A network with one linear head for each of its embeddings. Each head scores every training writer."""

    def __init__(self, network: nn.Module, recipe: Recipe, writers: int) -> None:
        super().__init__()
        self.network, self.shares, self.cosine = network, recipe.heads, recipe.optimiser == "muon"
        self.heads = nn.ModuleList(nn.Linear(recipe.embedding, writers, bias=not self.cosine) for _ in self.shares)
        self.dropout = nn.Dropout(DROPOUT if recipe.inputs == "squares" else 0.0)

    def forward(self, *arguments: Tensor) -> list[Tensor]:
        """Return each head's logits, of shape (inputs, writers)."""
        pairs = zip(self.network(*arguments).embeddings, self.heads, strict=True)
        if self.cosine:
            return [_cosines(vector, head.get_parameter("weight")) for vector, head in pairs]
        return [head(self.dropout(vector)) for vector, head in pairs]

    def loss(self, logits: list[Tensor], labels: Tensor, done: float = 0.0) -> Tensor:
        """Return the weighted sum of the heads' cross-entropies.

        `done` is the share of the run that is complete. The cosine margin grows over the first half of the run.
        """
        margin = self.cosine * SCALE * MARGIN * min(1.0, 2 * done) * functional.one_hot(labels, logits[0].shape[1])
        losses = [
            share * functional.cross_entropy(head.float() - margin, labels)
            for share, head in zip(self.shares, logits, strict=True)
        ]
        return torch.stack(losses).sum()

    def posteriors(self, logits: list[Tensor]) -> Tensor:
        """Return the probability of each writer, of shape (inputs, writers), as a weighted mean over the heads."""
        return torch.stack(
            [share * head.float().softmax(1) for share, head in zip(self.shares, logits, strict=True)]
        ).sum(0)


def _cosines(vectors: Tensor, writers: Tensor) -> Tensor:
    return SCALE * functional.normalize(vectors) @ functional.normalize(writers).T
