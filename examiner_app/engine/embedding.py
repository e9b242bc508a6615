"""A document's embedding, whose dot product with another is their score, and the measures of how novel the writing is.

The back end's axes are ordered by how much the reference writers differ along them. Something that is new to the model
and shared by two pages, such as a language or a tablet, lands mostly on the later axes or outside all of them. The
later axes therefore count for less, and the weighted vector is not scaled back to unit length.
"""

from typing import NamedTuple

import numpy as np

from .normalization import Proportions

REFERENCE_WEIGHT, OTHER_WEIGHT = 1.3, 0.6
"""The weights in a score of the reference writers' main axes and of the others. A page scores about 1 against
itself."""
SLANT_WEIGHT, WIDTH_WEIGHT = 0.033, 0.013
"""The most that equal slant and equal width add to a score. Both are easy to change, so they count for little."""
_SLANTS, _WIDTHS = np.linspace(-0.75, 1.5, 16), np.linspace(-1.15, 0.6, 8)
PROPORTION_DIMENSIONS = len(_SLANTS) + len(_WIDTHS)


class Novelty(NamedTuple):
    """Three measures of how unlike the model's training data a document is. The calibration weights each of them."""

    quantization_error: float
    """The mean squared distance of the local features from their nearest codebook centres."""
    log_energy: float
    """The natural logarithm of the squared distance from the mean of the training writers, after whitening."""
    reference_share: float
    """The share of that squared distance that lies along the reference writers' main axes."""


def axis_scales(dimensions: int, reference_axes: int) -> np.ndarray:
    """Return the factor by which each axis of a whitened vector is multiplied to make an embedding.

    The first `reference_axes` axes, along which the training writers differ most, get more weight. If there are none,
    every factor is 1.
    """
    weights = np.where(np.arange(dimensions) < reference_axes, REFERENCE_WEIGHT, OTHER_WEIGHT if reference_axes else 1)
    return np.sqrt(weights).astype(np.float32)


def embed(
    whitened: np.ndarray, reference_axes: int, proportions: Proportions, quantization_error: float
) -> tuple[np.ndarray, Novelty]:
    """Return a document's float32 embedding, and measures of how unlike the training data the document is.

    The input is its pooled and whitened feature vector, of shape (dimensions,).
    """
    energy = float(whitened @ whitened) + 1e-12
    direction = whitened / np.sqrt(energy)
    parts = (
        direction * axis_scales(len(whitened), reference_axes),
        np.sqrt(SLANT_WEIGHT) * _radial_basis(proportions.slant, _SLANTS),
        np.sqrt(WIDTH_WEIGHT) * _radial_basis(proportions.width, _WIDTHS),
    )
    share = float(np.square(direction[:reference_axes]).sum())
    return np.concatenate(parts, dtype=np.float32), Novelty(quantization_error, float(np.log(energy)), share)


def whitened_vector(embedding: np.ndarray, novelty: Novelty, reference_axes: int) -> np.ndarray:
    """Recover a document's whitened feature vector from its embedding. This is the inverse of `embed`."""
    direction = embedding[:-PROPORTION_DIMENSIONS]
    return np.asarray(direction / axis_scales(len(direction), reference_axes) * np.exp(novelty.log_energy / 2))


def _radial_basis(value: float, centres: np.ndarray) -> np.ndarray:
    """Return a unit vector whose dot product with another falls like a Gaussian that is one step of `centres` wide."""
    bumps = np.exp(-np.square((np.clip(value, centres[0], centres[-1]) - centres) / (centres[1] - centres[0])))
    return np.asarray(bumps / np.linalg.norm(bumps))
