"""The output that all the handwriting networks share."""

from typing import NamedTuple

from torch import Tensor


class NetworkFeatures(NamedTuple):
    """The embeddings, feature maps and attention masks that a network computes for a batch."""

    embeddings: list[Tensor]
    """One array of shape (inputs, length) for each head that has a loss of its own."""
    maps: list[Tensor]
    """The local features that the back end pools, each of shape (inputs, channels, rows, columns)."""
    masks: list[Tensor]
    """The soft attention masks, finest first, each of shape (inputs, 1, rows, columns)."""
