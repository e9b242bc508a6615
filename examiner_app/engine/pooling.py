"""The back end: from local features to one short vector, by which hands are compared.

Each level whitens one feature map, sums its residuals from the nearest of a few centres (VLAD; with one centre, a plain
mean) and takes signed roots. The levels are joined and projected so that variation within a writer counts for little
(within-class covariance normalisation, after nuisance attribute projection).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import argsort_labels
from .network import LocalFeatures

STEP = 0.5
"""Of the projection's whole numbers, in root mean squares. Its thousands of rounding errors all but cancel."""
BLOCK = 256
"""The number of the projection's rows that are converted to floats at once, so that they fit the processor's cache."""
FEW_GROUPS = 40
"""Up to so many, a product sums them faster than sorting does."""


def l2_normalize(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + np.float32(1e-9)))


def scores_against(rows: Sequence[np.ndarray], vector: np.ndarray) -> np.ndarray:
    """Return the dot product of each row with the vector.

    It is taken row by row, so that no score depends on the other rows even in its last bit, as a matrix product's can.
    """
    return np.fromiter(map(vector.dot, rows), float, len(rows))


def signed_root(features: np.ndarray) -> np.ndarray:
    """Signed roots keep a few strong channels from deciding which centre is nearest."""
    return np.asarray(np.copysign(np.sqrt(np.abs(features)), features))


@dataclass(frozen=True, eq=False)
class EncodedFeatures:
    """One level's local features, ready to be summed over any part of a document."""

    centre: np.ndarray
    residual: np.ndarray
    words: np.ndarray
    quantization_error: float
    """The mean squared distance from the nearest centre. It is high for writing unlike any that was trained on."""


@dataclass(frozen=True, eq=False)
class PoolingLevel:
    source: int
    """Which of the network's feature maps."""
    mean: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    power: float
    weight: float
    attentive: bool = False
    """Whether the soft mask weighs each feature."""
    learned: bool = False
    """Whether `whitening` was trained with the network. Otherwise many centres go with rooted features."""

    @property
    def is_vlad(self) -> bool:
        """Otherwise it is a plain mean."""
        return len(self.centres) > 1

    def code(self, features: LocalFeatures) -> EncodedFeatures:
        values = features.values if self.learned or not self.is_vlad else signed_root(features.values)
        local = values @ self.whitening
        local -= self.mean @ self.whitening
        local = l2_normalize(local)
        nearest, residual = np.zeros(len(local), int), local
        if self.is_vlad:
            closeness = local @ self.centres.T
            closeness -= (self.centres**2).sum(1) / 2
            residual -= self.centres.take(nearest := closeness.argmax(1), 0)
        quantization_error = float(np.vdot(residual, residual)) / max(len(residual), 1)
        if self.attentive:
            residual *= features.attention[:, None]
        return EncodedFeatures(nearest, residual, features.words, quantization_error)

    def sums(self, coded: EncodedFeatures, groups: np.ndarray, count: int) -> np.ndarray:
        """(groups, centres x dimensions): the residuals of each group of features, summed."""
        if not self.is_vlad and count <= FEW_GROUPS:
            return np.asarray((groups == np.arange(count)[:, None]).astype(np.float32) @ coded.residual)
        cells = groups * len(self.centres) + coded.centre
        order = argsort_labels(cells)
        starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        sums = np.zeros((count * len(self.centres), self.centres.shape[1]), np.float32)
        if len(starts):
            sums[cells[order][starts]] = np.add.reduceat(coded.residual.take(order, 0), starts)
        return sums.reshape(count, -1)

    def gains(self, sums: np.ndarray) -> np.ndarray:
        """What each sum is multiplied by to take its root and give the level its length."""
        gains = (np.abs(sums) + np.float32(1e-6)) ** np.float32(self.power - 1)
        return np.asarray(
            gains * np.float32(self.weight) / (np.linalg.norm(gains * sums, axis=-1, keepdims=True) + 1e-9)
        )


@dataclass(frozen=True, eq=False)
class Projection:
    """A matrix in small whole numbers, as it is stored. It takes a quarter of the memory, and is no slower."""

    codes: np.ndarray
    steps: np.ndarray
    """For each column, what 1 stands for."""

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Projection":
        steps = np.maximum(STEP * np.sqrt(np.square(matrix).mean(0)), np.abs(matrix).max(0) / 127) + 1e-12
        return cls(np.round(matrix / steps).astype(np.int8), steps.astype(np.float32))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(sum(rows[..., span] @ block for span, block in self._blocks()) * self.steps)

    def pull(self, vector: np.ndarray) -> np.ndarray:
        """How much each input adds to the product of the result with `vector`."""
        return np.concatenate([block @ (vector * self.steps) for _, block in self._blocks()])

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        spans = (slice(start, start + BLOCK) for start in range(0, len(self.codes), BLOCK))
        return ((span, self.codes[span].astype(np.float32)) for span in spans)


@dataclass(frozen=True, eq=False)
class BackEnd:
    """All that turns a network's feature maps into a whitened vector."""

    levels: tuple[PoolingLevel, ...]
    mean: np.ndarray
    """The mean of the training writers' joined levels."""
    projection: Projection
    reference_axes: int = 0
    """How many of the first axes are those along which the training writers differ most. With too few writers, 0."""
    source_shifts: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each source of the training writers, their mean whitened vector under a back end that was fitted without
    them. It shows how a population that the back end has never seen is displaced."""

    @property
    def sources(self) -> list[int]:
        """The numbers of the network's feature maps that are pooled."""
        return sorted({level.source for level in self.levels})

    def whiten(self, sums: Sequence[np.ndarray]) -> np.ndarray:
        """Return the (groups, dimensions) whitened vectors, from each level's sums for some groups of words."""
        return self.projection.apply(concatenate_levels(self.levels, sums) - self.mean)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that a model file stores."""
        arrays = {"mean": self.mean, "steps": self.projection.steps, "projection": self.projection.codes}
        arrays["reference_axes"] = np.array(self.reference_axes)
        arrays |= {"source_names": np.array([*self.source_shifts], str)}
        arrays |= {"source_shifts": np.array([*self.source_shifts.values()], np.float32)}
        arrays["levels"] = np.array([(e.source, e.power, e.weight, e.attentive, e.learned) for e in self.levels])
        for index, level in enumerate(self.levels):
            arrays |= {
                f"mean{index}": level.mean,
                f"whitening{index}": level.whitening,
                f"centres{index}": level.centres,
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "BackEnd":
        """Return the back end that a model file stores. One from before format 3 has no reference axes."""
        levels = tuple(
            PoolingLevel(int(source), arrays[f"mean{i}"], arrays[f"whitening{i}"], arrays[f"centres{i}"], *settings)
            for i, (source, *settings) in enumerate(arrays["levels"].tolist())
        )
        projection = Projection(arrays["projection"], arrays["steps"].astype(np.float32))
        shifts = dict(zip(map(str, arrays.get("source_names", ())), arrays.get("source_shifts", ()), strict=True))
        return cls(levels, arrays["mean"], projection, int(arrays.get("reference_axes", 0)), shifts)


def concatenate_levels(levels: Sequence[PoolingLevel], sums: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([level.gains(part) * part for level, part in zip(levels, sums, strict=True)], -1)


def encode_features(levels: Sequence[PoolingLevel], features: Mapping[int, LocalFeatures]) -> list[EncodedFeatures]:
    return [level.code(features[level.source]) for level in levels]


def residual_sums(
    levels: Sequence[PoolingLevel], coded: Sequence[EncodedFeatures], group_of_word: np.ndarray, count: int
) -> list[np.ndarray]:
    """For each level, the sums of each of `count` groups of words."""
    return [level.sums(part, group_of_word[part.words], count) for level, part in zip(levels, coded, strict=True)]
