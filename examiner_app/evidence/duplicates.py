"""Copies of one piece of writing: rescanned, cropped, turned or recompressed."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..engine.calibration import Numbers
from ..engine.description import Profile
from ..engine.fingerprint import Fingerprint
from ..engine.pooling import scores_of
from ..engine.scope import Scope

ALIKE = 0.8
"""The correlation from which two words may be one. A writer now and then repeats a word this closely."""
IDENTICAL = 0.93
"""The correlation that a word standing alone needs."""


def worth_checking(scores: np.ndarray, first: Numbers, second: Numbers, scope: Scope | None) -> np.ndarray:
    """A copy looks like the same hand, so only pairs that are not plainly unlike have their words compared."""
    return scores > 0.05 if scope is None else scope.general.unbounded(scores, first, second) > -0.7


def are_duplicates(first: Fingerprint, second: Fingerprint) -> bool:
    """Whether words of the two match stroke for stroke, and stand in the same places relative to one another."""
    few, many = sorted((first, second), key=lambda prints: len(prints.places))
    likeness = few.patterns @ many.patterns.T
    partner, best = likeness.argmax(1), likeness.max(1)
    matched = np.flatnonzero(best > ALIKE)
    if len(matched) == 0:
        return False
    here, there = few.places[matched], many.places[partner[matched]]
    if len(best) <= 3 and (best > IDENTICAL).mean() > 0.6:
        return bool(np.abs(np.log(here[:, 2] / here[:, 3] * there[:, 3] / there[:, 2])).min() < 0.1)
    agreeing = _agreeing(here[:300], there[:300])
    return agreeing >= min(6, max(2, 0.4 * len(best))) or (best > IDENTICAL).mean() > 0.6


def _agreeing(here: np.ndarray, there: np.ndarray) -> int:
    """The most words that one shift, turn and scaling carries onto their partners, to within a third of a letter."""
    start, end = here[:, 0] + 1j * here[:, 1], there[:, 0] + 1j * there[:, 1]
    scales = there[:, 2] / here[:, 2]
    pairs = [(index, index + step) for step in (1, 3, 7) for index in range(len(start) - step)]
    most = 0
    for a, b in pairs:
        change = (end[b] - end[a]) / (start[b] - start[a] + 1e-6)
        if abs(np.angle(change)) < 0.12:
            same_size = np.abs(scales - abs(change)) < 0.06 * scales
            reach = 3 + 0.006 * np.abs(end - end[a])
            most = max(most, int((same_size & (np.abs(end[a] + change * (start - start[a]) - end) < reach)).sum()))
    return most


def duplicate_pairs(profiles: Sequence[Profile], scope: Scope | None) -> Iterator[tuple[int, int]]:
    vectors, amounts = np.array([p.vector for p in profiles]), np.array([p.amount for p in profiles])
    for index in range(1, len(profiles)):
        scores = scores_of(vectors[:index], vectors[index])
        for other in np.flatnonzero(worth_checking(scores, amounts[:index], amounts[index], scope)).tolist():
            if are_duplicates(profiles[other].fingerprint, profiles[index].fingerprint):
                yield other, index
