"""Recognises writing that repeats its own letters exactly, as a handwriting font or a much-pasted word does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .patches import Patches


@dataclass(frozen=True)
class SelfSimilarityParameters:
    """Thresholds for the share of a page's letter-sized patches that have an exact twin on the page."""

    max_words: int = 60
    """Only so many words of a page are used. That bounds the time, and the chance of a coincidence."""
    probes: int = 120
    """The number of patches whose twins are sought."""
    max_misfit: float = 0.01
    """Two patches are twins if, after alignment, their correlation is within this of 1."""
    doubt: int = 20
    """This many patches without a twin are added to the count, so that a few words cannot reach a high share."""
    patch_counts: tuple[int, int] = (100, 500)
    min_shares: tuple[float, float] = (0.13, 0.2)
    """The least share of twins for these numbers of patches, interpolated between. Neat hands reach half of it."""


SELF_SIMILARITY = SelfSimilarityParameters()
_CANDIDATES = 2


def twin_share(words: Sequence[np.ndarray]) -> tuple[float, float]:
    """Measure how exactly some writing repeats its own letter shapes, and return (fraction, limit).

    The fraction is that of the sampled letter-sized patches that are exact copies of another patch. The limit is the
    threshold for that fraction beyond which the writing is too repetitive to be natural handwriting. `words` are uint8
    images that are normalised to the standard letter size and stroke width.
    """
    if not words:
        return 0.0, SELF_SIMILARITY.min_shares[0]
    patches = Patches.of([words[index] for index in _spread(len(words), SELF_SIMILARITY.max_words)])
    limit = float(np.interp(len(patches.keypoints), SELF_SIMILARITY.patch_counts, SELF_SIMILARITY.min_shares))
    if len(patches.keypoints) < SELF_SIMILARITY.doubt:
        return 0.0, limit
    probes = _spread(len(patches.keypoints), SELF_SIMILARITY.probes)
    candidates = patches.nearest(probes, _CANDIDATES)
    # A patch that overlaps every other has no candidate, and would be matched with itself.
    misfits = np.where(
        candidates < 0, 1, patches.misfits(probes.repeat(_CANDIDATES), candidates.ravel())[0].reshape(candidates.shape)
    )
    return float((misfits.min(1) < SELF_SIMILARITY.max_misfit).sum() / (len(probes) + SELF_SIMILARITY.doubt)), limit


def repeats_itself(words: Sequence[np.ndarray]) -> bool:
    """Return whether these word images repeat their letters more exactly than a person can."""
    share, limit = twin_share(words)
    return share >= limit


def _spread(count: int, most: int) -> np.ndarray:
    """Return up to `most` evenly spaced indices below `count`."""
    return np.arange(min(count, most)) * count // min(count, most)
