"""Several documents of one writer as one vector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.description import Profile

FULL_PAGE = 60
"""In average words. More writing than this in one exemplar adds nothing to its weight."""


@dataclass(frozen=True, eq=False)
class Pooled:
    vector: np.ndarray
    amount: float
    shares: np.ndarray
    """Each document's part in it."""


def pooled(profiles: Sequence[Profile]) -> Pooled:
    """A score against the result is the mean of the scores against the exemplars, weighted by their writing.

    Averaging takes out each exemplar's accidents, yet no number of pages can lift the score above the best single one.
    Scraps are different: each is faint evidence by itself, so the mean of several is lengthened
    toward what one document of them all would give.
    """
    if len(profiles) == 1:
        return Pooled(profiles[0].vector, profiles[0].amount, np.ones(1))
    amounts = np.array([profile.amount for profile in profiles])
    weights = np.minimum(amounts, FULL_PAGE)
    shares, vectors = (weights / weights.sum()).astype(np.float32), np.array([profile.vector for profile in profiles])
    mean = shares @ vectors
    scrappiness = float(np.clip(2 - shares @ weights / (FULL_PAGE / 4), 0, 1))
    shrinkage = np.linalg.norm(mean[:-1]) / (shares @ np.linalg.norm(vectors[:, :-1], axis=1) + 1e-9)
    mean[:-1] /= max(float(shrinkage), 0.3) ** (0.8 * scrappiness)
    return Pooled(mean, float(amounts.sum()), shares)
