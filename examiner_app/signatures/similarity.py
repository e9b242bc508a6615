"""Measures how similar a signature is to a person's references, and how similar those are to one another.

Each cell that contains ink is matched with the most similar cell near the same position in the other signature, in both
directions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, hypot, log

import numpy as np

from .frame import FRAME_COLUMNS, FRAME_ROWS, STROKE_CELL, cell_positions

REGRESSION_TERMS = (
    *("one", "whole", "parts", "parts back", "strokes", "strokes back", "steady strokes"),
    *("proportion", "size", "own parts", "own strokes", "own steady strokes"),
)
"""The names of the terms of which the log likelihood ratio is a linear function."""
MAX_ASPECT_DIFFERENCE = 0.5
"""The difference in log aspect ratio is capped at this value."""
STABILITY_GAIN = 6
"""A reference's stroke is weighted by exp(this times how well the other references repeat it)."""
PRIOR_SIZE_DEVIATION = 0.07
"""The typical standard deviation of the log size of one person's signatures."""
PRIOR_SIZE_COUNT = 3
"""That typical value counts as much as this many references."""
IMITATION_SIZE_DEVIATION = 0.18
"""The standard deviation of an imitator's error in log size."""
RESCALED_PROBABILITY, RESCALED_DEVIATION = 0.35, 0.5
"""The probability that a copy was enlarged or reduced, and the standard deviation of that change in log size.

Because of this allowance, a very large difference in size is no evidence either way.
"""


@dataclass(frozen=True, eq=False)
class CellFeatures:
    """The feature vectors of a signature at those cells of one feature map that contain ink."""

    indices: np.ndarray
    """The index of each cell in the frame's grid, counted row by row."""
    vectors: np.ndarray
    """(cells, dimensions): the network's unit vector for each cell."""
    shares: np.ndarray
    """The weight of each cell, according to its amount of ink."""
    positions: np.ndarray
    """(cells, 2): the position of each cell, from `cell_positions`."""

    @classmethod
    def of(cls, vectors: np.ndarray, shares: np.ndarray, size: int) -> "CellFeatures":
        """Keep the cells that contain ink, given the network's output for all the cells of `size` pixels."""
        inked = np.flatnonzero(shares >= min(shares.max(), 1e-9))
        return cls(inked, vectors[inked], shares[inked], cell_positions(size)[inked])

    def augmented(self, *, query: bool) -> np.ndarray:
        """Append position terms to the vectors, so that one matrix product gives cosine minus squared distance.

        One side of the product must be made with `query` set, and the other without.
        """
        square, one = -np.square(self.positions).sum(1, keepdims=True), np.ones_like(self.positions[:, :1])
        extra = (2 * self.positions, square, one) if query else (self.positions, one, square)
        return np.hstack([self.vectors, *extra])

    @cached_property
    def as_reference(self) -> np.ndarray:
        """The feature vectors with position terms appended, for the known signature's side of a comparison."""
        return self.augmented(query=False)


@dataclass(frozen=True, eq=False)
class SignatureFeatures:
    """Everything about one signature that its similarity to another is computed from."""

    whole: np.ndarray
    """The network's unit vector for the whole signature."""
    parts: CellFeatures
    strokes: CellFeatures
    proportion: float
    """The logarithm of the signature's width divided by its height."""
    size: float | None
    """The logarithm of the spread of its ink, in inches, or None if it was resized by an unknown amount."""
    bilevel: bool
    """Whether it is a black-and-white copy."""


@dataclass(frozen=True, eq=False)
class CellMatches:
    """How well the cells of one signature's feature map match those of each of several known signatures."""

    cells: CellFeatures
    forward: np.ndarray
    """(references, cells): the best match of each of the signature's cells in each reference."""
    per_reference: list[np.ndarray]
    """For each reference, the best match of each of its cells in the signature."""
    backward: np.ndarray
    """For each reference, the ink-weighted mean of `per_reference`."""

    @classmethod
    def between(cls, cells: CellFeatures, known: Sequence[CellFeatures]) -> "CellMatches":
        """Match a signature's cells with those of each reference, in both directions."""
        query, forward, per_reference = cells.augmented(query=True).T.copy(), [], []
        for each in known:
            table = each.as_reference @ query
            forward.append(table.max(0))
            per_reference.append(table.max(1))
        backward = [own @ each.shares for own, each in zip(per_reference, known, strict=True)]
        return cls(cells, np.array(forward), per_reference, np.array(backward))

    @property
    def scores(self) -> np.ndarray:
        """The similarity to each known signature: the mean best match of the cells, averaged over both directions."""
        return np.asarray((self.forward @ self.cells.shares + self.backward) / 2)

    @property
    def terms(self) -> tuple[float, float]:
        """Two inputs of the calibration: the cells' mean best match from questioned to known, and the reverse.

        A questioned cell may find its match in any known signature, because a signer has several ways of making each
        part.
        """
        return float(self.forward.max(0) @ self.cells.shares), float(self.backward.mean())

    def of(self, chosen: list[int]) -> "CellMatches":
        """Return the matches with only the references at these indices."""
        per_reference = [self.per_reference[i] for i in chosen]
        return CellMatches(self.cells, self.forward[chosen], per_reference, self.backward[chosen])


@dataclass(frozen=True, eq=False)
class SignatureSimilarity:
    """The similarity of one signature to each of several references, at the three scales of the network."""

    whole: np.ndarray
    parts: CellMatches
    strokes: CellMatches

    @property
    def scores(self) -> np.ndarray:
        """The score against each reference. Identical images score 1."""
        return np.asarray((self.parts.scores + self.strokes.scores) / 2)

    @property
    def differences(self) -> np.ndarray:
        """For each cell of the finest feature map, 1 minus its best match in any known signature, or 0 without ink."""
        found = np.zeros(FRAME_ROWS * FRAME_COLUMNS // STROKE_CELL**2)
        found[self.strokes.cells.indices] = np.maximum(1 - self.strokes.forward.max(0), 0.01)
        return found

    def of(self, chosen: Sequence[int]) -> "SignatureSimilarity":
        """Return the similarity to only the references at these indices."""
        return SignatureSimilarity(self.whole[own := list(chosen)], self.parts.of(own), self.strokes.of(own))


def measure_similarity(questioned: SignatureFeatures, known: Sequence[SignatureFeatures]) -> SignatureSimilarity:
    """Compare a questioned signature with each of several references."""
    return SignatureSimilarity(
        np.array([each.whole @ questioned.whole for each in known]),
        CellMatches.between(questioned.parts, [each.parts for each in known]),
        CellMatches.between(questioned.strokes, [each.strokes for each in known]),
    )


@dataclass(frozen=True, eq=False)
class ReferenceSet:
    """One person's known signatures, with the statistics of their natural variation."""

    features: Sequence[SignatureFeatures]
    among: Sequence[SignatureSimilarity]
    """The similarity of each reference to all the references, including itself."""

    @classmethod
    def of(cls, features: Sequence[SignatureFeatures]) -> "ReferenceSet":
        """Build the set by comparing every reference with every other."""
        return cls(features, [measure_similarity(each, features) for each in features])

    def some(self, chosen: Sequence[int]) -> "ReferenceSet":
        """Return the set of only the references at these indices, without comparing them again."""
        return ReferenceSet([self.features[i] for i in chosen], [self.among[i].of(chosen) for i in chosen])

    def others_than(self, index: int) -> list[int]:
        """Return the indices of all the references except one."""
        return [other for other in range(len(self.features)) if other != index]

    @cached_property
    def leave_one_out(self) -> list[SignatureSimilarity]:
        """The similarity of each reference to the others. It is empty if there is only one."""
        return [each.of(self.others_than(index)) for index, each in enumerate(self.among) if len(self.among) > 1]

    @cached_property
    def _stable_strokes(self) -> list[tuple[np.ndarray, float]]:
        """For each reference, weights that favour the strokes that the others repeat, and their weighted match."""
        found = []
        for index, features in enumerate(self.features):
            others = [self.among[other].strokes.per_reference[index] for other in self.others_than(index)]
            repeated = np.mean(others or [0 * features.strokes.shares], 0)
            weights = features.strokes.shares * np.exp(STABILITY_GAIN * repeated)
            weights /= weights.sum() + 1e-9
            found.append((weights, float(weights @ repeated)))
        return found

    @cached_property
    def _variation(self) -> np.ndarray:
        own = [(sum(each.parts.terms), sum(each.strokes.terms)) for each in self.leave_one_out]
        return np.append(np.mean(own or [(0, 0)], 0), np.mean([each for _, each in self._stable_strokes]))

    @cached_property
    def _sizes(self) -> tuple[float, float] | None:
        """The median log size, and the standard deviation that is expected of another genuine signature."""
        sizes = np.array([each.size for each in self.features if each.size is not None])
        if not len(sizes):
            return None
        squares = len(sizes) * sizes.var() + PRIOR_SIZE_COUNT * PRIOR_SIZE_DEVIATION**2
        return float(np.median(sizes)), float(np.sqrt(squares / (len(sizes) - 1 + PRIOR_SIZE_COUNT)))

    def _size_log_ratio(self, size: float | None) -> float:
        """Return the natural log of the likelihood ratio that a log size would give by itself."""
        if size is None or self._sizes is None:
            return 0.0
        middle, spread = self._sizes
        deviations = spread, hypot(spread, IMITATION_SIZE_DEVIATION), hypot(spread, RESCALED_DEVIATION)
        own, imitated, rescaled = (exp(-(((size - middle) / each) ** 2) / 2) / each for each in deviations)
        doubt = RESCALED_PROBABILITY / (1 - RESCALED_PROBABILITY) * rescaled + 1e-9
        return log((own + doubt) / (imitated + doubt))

    @cached_property
    def proportion(self) -> float:
        """The median log of the references' width divided by their height."""
        return float(np.median([each.proportion for each in self.features]))

    def is_bilevel(self, questioned: SignatureFeatures) -> bool:
        """Return whether the questioned signature or most of the references are black-and-white copies."""
        return questioned.bilevel or 2 * sum(each.bilevel for each in self.features) > len(self.features)

    def terms(self, questioned: SignatureFeatures, similarity: SignatureSimilarity) -> np.ndarray:
        """Return the inputs of the calibration's regression for a questioned signature, as in `REGRESSION_TERMS`."""
        proportion = min(abs(questioned.proportion - self.proportion), MAX_ASPECT_DIFFERENCE)
        matches = *similarity.parts.terms, *similarity.strokes.terms
        pairs = zip(self._stable_strokes, similarity.strokes.per_reference, strict=True)
        steady = sum(weights @ own for (weights, _), own in pairs)
        shape = proportion, self._size_log_ratio(questioned.size)
        return np.array([1, similarity.whole.mean(), *matches, steady / len(self.features), *shape, *self._variation])
