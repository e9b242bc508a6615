"""How alike a signature is to a person's known ones, and how alike those are among themselves.

Each inked cell is matched to the most alike one near its place in the other signature, both ways round.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, hypot, log

import numpy as np

from .frame import COLUMNS, ROWS, STROKE, cell_places

TERMS = (
    *("one", "whole", "parts", "parts back", "strokes", "strokes back", "steady strokes"),
    *("proportion", "size", "own parts", "own strokes", "own steady strokes"),
)
"""What a log likelihood ratio is linear in."""
MOST_DISPROPORTION = 0.5
"""Beyond this difference in log proportion, more says no more."""
STEADINESS = 6
"""How sharply a stroke counts for more where the signer repeats it closely."""
USUAL_SPREAD, USUAL_WEIGHT, IMITATED_SPREAD = 0.07, 3, 0.18
"""In log size: that of one person's signatures, which weighs as much as so many references, and an imitator's error."""
OTHER_SCALE, OTHER_SCALE_SPREAD = 0.35, 0.5
"""The chance allowed that a copy was enlarged or reduced. So a great difference in size says nothing either way."""


@dataclass(frozen=True, eq=False)
class Cells:
    """The inked cells of one size."""

    numbers: np.ndarray
    """Which of the frame's cells they are."""
    vectors: np.ndarray
    shares: np.ndarray
    """Their weights, by their ink."""
    places: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, shares: np.ndarray, size: int) -> "Cells":
        inked = np.flatnonzero(shares >= min(shares.max(), 1e-9))
        return cls(inked, vectors[inked], shares[inked], cell_places(size)[inked])

    def extended(self, *, asking: bool) -> np.ndarray:
        """So that one product of matrices gives the cosines less the squared distances."""
        square, one = -np.square(self.places).sum(1, keepdims=True), np.ones_like(self.places[:, :1])
        return np.hstack([self.vectors, *((2 * self.places, square, one) if asking else (self.places, one, square))])

    @cached_property
    def as_known(self) -> np.ndarray:
        return self.extended(asking=False)


@dataclass(frozen=True, eq=False)
class Features:
    whole: np.ndarray
    parts: Cells
    strokes: Cells
    proportion: float
    """The logarithm of its width over its height."""
    size: float
    """The logarithm of its ink's spread, in inches."""
    bilevel: bool


@dataclass(frozen=True, eq=False)
class Matches:
    """Of one signature's cells of one size, with those of each of several references."""

    cells: Cells
    forward: np.ndarray
    """(references, cells): how well each cell is matched in each reference."""
    theirs: list[np.ndarray]
    """How well each cell of each reference is matched in the signature."""
    backward: np.ndarray
    """The means of those."""

    @classmethod
    def between(cls, cells: Cells, known: Sequence[Cells]) -> "Matches":
        asking, forward, theirs = cells.extended(asking=True).T.copy(), [], []
        for each in known:
            table = each.as_known @ asking
            forward.append(table.max(0))
            theirs.append(table.max(1))
        backward = [own @ each.shares for own, each in zip(theirs, known, strict=True)]
        return cls(cells, np.array(forward), theirs, np.array(backward))

    @property
    def scores(self) -> np.ndarray:
        return np.asarray((self.forward @ self.cells.shares + self.backward) / 2)

    @property
    def terms(self) -> tuple[float, float]:
        """Each cell may find its match in any reference: a signer has several ways of making each part."""
        return float(self.forward.max(0) @ self.cells.shares), float(self.backward.mean())

    def of(self, chosen: list[int]) -> "Matches":
        return Matches(self.cells, self.forward[chosen], [self.theirs[i] for i in chosen], self.backward[chosen])


@dataclass(frozen=True, eq=False)
class Likeness:
    """Of one signature to each of several."""

    whole: np.ndarray
    parts: Matches
    strokes: Matches

    @property
    def scores(self) -> np.ndarray:
        """1 for the very same picture."""
        return np.asarray((self.parts.scores + self.strokes.scores) / 2)

    @property
    def differences(self) -> np.ndarray:
        """For each of the frame's small cells, how far it is from its best match. 0 where there is no ink."""
        found = np.zeros(ROWS * COLUMNS // STROKE**2)
        found[self.strokes.cells.numbers] = np.maximum(1 - self.strokes.forward.max(0), 0.01)
        return found

    def of(self, chosen: Sequence[int]) -> "Likeness":
        return Likeness(self.whole[own := list(chosen)], self.parts.of(own), self.strokes.of(own))


def likeness_of(questioned: Features, known: Sequence[Features]) -> Likeness:
    return Likeness(
        np.array([each.whole @ questioned.whole for each in known]),
        Matches.between(questioned.parts, [each.parts for each in known]),
        Matches.between(questioned.strokes, [each.strokes for each in known]),
    )


@dataclass(frozen=True, eq=False)
class References:
    """One person's known signatures."""

    features: Sequence[Features]
    among: Sequence[Likeness]
    """Each against all of them, itself included."""

    @classmethod
    def of(cls, features: Sequence[Features]) -> "References":
        return cls(features, [likeness_of(each, features) for each in features])

    def some(self, chosen: Sequence[int]) -> "References":
        return References([self.features[i] for i in chosen], [self.among[i].of(chosen) for i in chosen])

    def others_than(self, index: int) -> list[int]:
        return [other for other in range(len(self.features)) if other != index]

    @cached_property
    def against_the_others(self) -> list[Likeness]:
        """Empty for a single one."""
        return [each.of(self.others_than(index)) for index, each in enumerate(self.among) if len(self.among) > 1]

    @cached_property
    def _steady(self) -> list[tuple[np.ndarray, float]]:
        """For each, weights that favour the strokes which the others repeat, and how well they then do."""
        found = []
        for index, features in enumerate(self.features):
            others = [self.among[other].strokes.theirs[index] for other in self.others_than(index)]
            repeated = np.mean(others or [0 * features.strokes.shares], 0)
            weights = features.strokes.shares * np.exp(STEADINESS * repeated)
            weights /= weights.sum() + 1e-9
            found.append((weights, float(weights @ repeated)))
        return found

    @cached_property
    def _variation(self) -> np.ndarray:
        own = [(sum(each.parts.terms), sum(each.strokes.terms)) for each in self.against_the_others]
        return np.append(np.mean(own or [(0, 0)], 0), np.mean([each for _, each in self._steady]))

    @cached_property
    def _sizes(self) -> tuple[float, float]:
        """Their middle, and how far another of this person's would lie from it."""
        sizes = np.array([each.size for each in self.features])
        squares = len(sizes) * sizes.var() + USUAL_WEIGHT * USUAL_SPREAD**2
        return float(np.median(sizes)), float(np.sqrt(squares / (len(sizes) - 1 + USUAL_WEIGHT)))

    def _by_size(self, size: float) -> float:
        """The log ratio that the size alone would give."""
        middle, spread = self._sizes
        own, imitated, rescaled = (
            exp(-(((size - middle) / each) ** 2) / 2) / each
            for each in (spread, hypot(spread, IMITATED_SPREAD), hypot(spread, OTHER_SCALE_SPREAD))
        )
        doubt = OTHER_SCALE / (1 - OTHER_SCALE) * rescaled + 1e-9
        return log((own + doubt) / (imitated + doubt))

    @cached_property
    def _proportion(self) -> float:
        return float(np.median([each.proportion for each in self.features]))

    def is_bilevel(self, questioned: Features) -> bool:
        return questioned.bilevel or 2 * sum(each.bilevel for each in self.features) > len(self.features)

    def terms(self, questioned: Features, likeness: Likeness) -> np.ndarray:
        """In the order of `TERMS`."""
        proportion = min(abs(questioned.proportion - self._proportion), MOST_DISPROPORTION)
        matches = *likeness.parts.terms, *likeness.strokes.terms
        steady = sum(weights @ own for (weights, _), own in zip(self._steady, likeness.strokes.theirs, strict=True))
        shape = proportion, self._by_size(questioned.size)
        return np.array([1, likeness.whole.mean(), *matches, steady / len(self.features), *shape, *self._variation])
