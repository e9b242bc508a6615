"""What every network gives."""

from typing import NamedTuple

from torch import Tensor


class Features(NamedTuple):
    embeddings: list[Tensor]
    """One vector an input for each head that has a loss of its own."""
    maps: list[Tensor]
    """Local features, (inputs, channels, rows, columns), which the back end pools."""
    masks: list[Tensor]
    """Soft attention masks, (inputs, 1, rows, columns), finest first."""
