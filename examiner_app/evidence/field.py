"""All the candidates for one questioned document, weighed and put in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..engine.calibration import Calibration
from ..engine.description import Profile
from ..engine.pooling import scores_against
from ..engine.scope import Scope
from .basis import Basis
from .guard import Standing
from .shortlist import Rest

LEAST_WORDS = 4.5
"""No model gives a ratio for less, whatever its calibration found: three long words may be a signature."""


@dataclass(frozen=True, eq=False)
class Field:
    """Each sequence is in the candidates' order, best first."""

    amount: float
    """Of the questioned writing."""
    standing: Standing
    writers: list[str]
    bases: list[Basis]
    scores: np.ndarray
    log10_lrs: np.ndarray
    """Unbounded log10 ratios, or the scores if the model has no scope."""
    floors: np.ndarray
    """The least that may be reported for each."""
    rest: Rest | None = None
    """In the search of a large collection."""

    @property
    def searched(self) -> int:
        return len(self.bases) + (self.rest.count if self.rest else 0)

    @cached_property
    def known(self) -> np.ndarray:
        """The amounts of known writing."""
        return np.array([basis.pooled.amount for basis in self.bases])

    def under(self, calibration: Calibration) -> np.ndarray:
        return np.array([basis.calibration is calibration for basis in self.bases], bool)

    @cached_property
    def thresholds(self) -> np.ndarray:
        """What each must reach to be a lead among so many. Infinite with no calibration."""
        thresholds = np.full(len(self.bases), np.inf)
        for calibration in _calibrations(self.bases):
            own = self.under(calibration)
            thresholds[own] = calibration.threshold(self.searched, np.minimum(self.amount, self.known[own]))
        return thresholds

    @cached_property
    def crowding(self) -> float:
        """How far the ordinary candidates' log10 ratios lie above the reference population's, beyond chance.

        Writers of one school all resemble one another to a model that has not met their kind. A lead must stand out
        from them too. The best quarter of the candidates is set aside, since the true writer may be there.
        """
        calibration = next(iter(_calibrations(self.bases)), None)
        if calibration is None or (own := self.under(calibration)).sum() < 2:
            return 0.0
        log10_lrs, amount = self.log10_lrs[own], float(np.median(self.known[own]))
        if self.rest and len(self.rest.scores) > 1:  # a shortlist is crowded by its making
            log10_lrs = -np.sort(-calibration.unbounded(self.rest.scores, self.amount, self.rest.amounts))
            amount = float(np.median(self.rest.amounts))
        mean, deviation = calibration.spread(self.amount, amount, same=False)
        usual, spread = calibration.unbounded(np.array([mean, mean + deviation]), self.amount, amount)
        ordinary = log10_lrs[max(1, len(log10_lrs) // 4) :]
        return max(0.0, float(np.median(ordinary) - usual - (spread - usual) * (0.5 + 2 / np.sqrt(len(ordinary)))))


def field_of(
    questioned: Profile, standing: Standing, bases: Mapping[str, Basis], scope: Scope | None, rest: Rest | None = None
) -> Field:
    """A score from a scrap and a score from a page mean different things, so the ratio sets the order."""
    writers, each = list(bases), list(bases.values())
    log10_lrs = scores = scores_against([basis.pooled.vector for basis in each], questioned.vector)
    floors = np.full(len(each), -np.inf)
    if scope:
        known, oddness = np.reshape([(basis.pooled.amount, basis.oddness) for basis in each], (-1, 2)).T
        shared, odder = np.minimum(oddness, standing.oddness), np.maximum(oddness, standing.oddness)
        log10_lrs = scope.nearest_calibration(questioned.suitability).unbounded(
            scores, questioned.amount, known, shared
        )
        for calibration in _calibrations(each):
            own = np.array([basis.calibration is calibration for basis in each])
            log10_lrs[own] = calibration.unbounded(scores[own], questioned.amount, known[own], shared[own])
            floors[own] = calibration.floor(odder[own])
    order = np.argsort(-log10_lrs, kind="stable").tolist()
    ordered = [writers[index] for index in order], [each[index] for index in order], scores[order], log10_lrs[order]
    return Field(questioned.amount, standing, *ordered, floors[order], rest)


def least_words(calibration: Calibration | None) -> float:
    return max(LEAST_WORDS, calibration.least_words if calibration else 0)


def _calibrations(bases: list[Basis]) -> list[Calibration]:
    """Those in use, by their first use."""
    return list({id(basis.calibration): basis.calibration for basis in bases if basis.calibration}.values())
