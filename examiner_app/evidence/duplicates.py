"""Copies of one piece of writing: rescanned, cropped, turned or recompressed."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..engine.calibration import Numbers
from ..engine.description import Profile
from ..engine.fingerprint import are_duplicates
from ..engine.pooling import scores_of
from ..engine.scope import Scope


def worth_checking(scores: np.ndarray, first: Numbers, second: Numbers, scope: Scope | None) -> np.ndarray:
    """A copy looks like the same hand, so only pairs that are not plainly unlike have their words compared."""
    return scores > 0.05 if scope is None else scope.general.unbounded(scores, first, second) > -0.7


def duplicate_pairs(profiles: Sequence[Profile], scope: Scope | None) -> Iterator[tuple[int, int]]:
    vectors, amounts = np.array([p.vector for p in profiles]), np.array([p.amount for p in profiles])
    for index in range(1, len(profiles)):
        scores = scores_of(vectors[:index], vectors[index])
        for other in np.flatnonzero(worth_checking(scores, amounts[:index], amounts[index], scope)).tolist():
            if are_duplicates(profiles[other].fingerprint, profiles[index].fingerprint):
                yield other, index
