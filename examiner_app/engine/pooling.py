"""The back end, which pools a network's local features into the one short vector that describes a document.

Each level whitens one feature map, sums its residuals from the nearest of a few centres (VLAD; with one centre, a plain
mean) and takes signed roots. The levels are joined and projected so that variation within a writer counts for little
(within-class covariance normalisation, after nuisance attribute projection).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import argsort_labels
from .legacy import BACK_END_DEFAULTS
from .network import LocalFeatures

STEP = 0.5
"""The projection's quantisation step, relative to a column's root mean square. The rounding errors nearly cancel."""
BLOCK = 256
"""The number of the projection's rows that are converted to floats at once, so that they fit the processor's cache."""
FEW_GROUPS = 40
"""Up to this many groups are summed faster by a matrix product than by sorting."""


def l2_normalize(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors scaled to unit length along the last axis."""
    return np.asarray(vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + np.float32(1e-9)))


def scores_against(rows: Sequence[np.ndarray], vector: np.ndarray) -> np.ndarray:
    """Return the dot product of each row with the vector.

    It is taken row by row, so that no score depends on the other rows even in its last bit, as a matrix product's can.
    """
    return np.fromiter(map(vector.dot, rows), float, len(rows))


def signed_root(features: np.ndarray) -> np.ndarray:
    """Return sign(x) * sqrt(|x|) of the features, so that a few strong channels do not dominate the VLAD assignment."""
    return np.asarray(np.copysign(np.sqrt(np.abs(features)), features))


@dataclass(frozen=True, eq=False)
class EncodedFeatures:
    """The local features of one feature map as VLAD residuals, ready to be summed over any part of a document."""

    centre: np.ndarray
    residual: np.ndarray
    words: np.ndarray
    """For each feature: the index of its nearest centre, its residual from that centre, and its word's index."""
    quantization_error: float
    """The mean squared distance from the nearest centre. It is high for writing unlike any that was trained on."""


@dataclass(frozen=True, eq=False)
class PoolingLevel:
    """The parameters with which one feature map is whitened and pooled."""

    source: int
    """The number of the network's feature map."""
    mean: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    power: float
    weight: float
    """The pooled vector's values are raised to `power`, and it is then scaled to the length `weight`."""
    attentive: bool = False
    """Whether each feature is weighted by the attention mask."""
    learned: bool = False
    """Whether `whitening` was trained with the network. If not, a VLAD level takes signed roots of its features."""

    @property
    def is_vlad(self) -> bool:
        """Whether the feature map is pooled by VLAD, with several centres. With one centre, it is mean-pooled."""
        return len(self.centres) > 1

    def code(self, features: LocalFeatures) -> EncodedFeatures:
        """Whiten the local features, and return each one's nearest VLAD cluster centre and its difference from it."""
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
        """Sum the VLAD residuals of each of `count` groups of features, giving shape (count, centres * dimensions).

        `groups` holds the group number of each feature.
        """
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
        """Return the elementwise factors that power-normalise the VLAD `sums` and scale them to the norm `weight`."""
        gains = (np.abs(sums) + np.float32(1e-6)) ** np.float32(self.power - 1)
        return np.asarray(
            gains * np.float32(self.weight) / (np.linalg.norm(gains * sums, axis=-1, keepdims=True) + 1e-9)
        )


@dataclass(frozen=True, eq=False)
class Projection:
    """A projection matrix that is quantised to int8. It takes a quarter of the memory of float32, and is no slower."""

    codes: np.ndarray
    steps: np.ndarray
    """The quantisation step of each column."""

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Projection":
        """Return the `Projection` that stores this floating-point matrix in quantised form."""
        steps = np.maximum(STEP * np.sqrt(np.square(matrix).mean(0)), np.abs(matrix).max(0) / 127) + 1e-12
        return cls(np.round(matrix / steps).astype(np.int8), steps.astype(np.float32))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """Return the product of the rows with the matrix."""
        return np.asarray(sum(rows[..., span] @ block for span, block in self._blocks()) * self.steps)

    def pull(self, vector: np.ndarray) -> np.ndarray:
        """Return the gradient, with respect to the input, of the dot product of the projected input with `vector`."""
        return np.concatenate([block @ (vector * self.steps) for _, block in self._blocks()])

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        spans = (slice(start, start + BLOCK) for start in range(0, len(self.codes), BLOCK))
        return ((span, self.codes[span].astype(np.float32)) for span in spans)


@dataclass(frozen=True, eq=False)
class BackEnd:
    """The fitted parameters that pool a network's feature maps into one whitened vector for a document."""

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
        """Return a whitened vector for each group of words, with shape (groups, dimensions).

        `sums` holds the groups' summed VLAD residuals, in one array for each pooled feature map.
        """
        return self.projection.apply(concatenate_levels(self.levels, sums) - self.mean)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the pooling and projection parameters as named arrays, for storing in a model file."""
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
        """Return the back end that a model file stores."""
        arrays = {**BACK_END_DEFAULTS, **arrays}
        levels = tuple(
            PoolingLevel(int(source), arrays[f"mean{i}"], arrays[f"whitening{i}"], arrays[f"centres{i}"], *settings)
            for i, (source, *settings) in enumerate(arrays["levels"].tolist())
        )
        projection = Projection(arrays["projection"], arrays["steps"].astype(np.float32))
        shifts = dict(zip(map(str, arrays["source_names"]), arrays["source_shifts"], strict=True))
        return cls(levels, arrays["mean"], projection, int(arrays["reference_axes"]), shifts)


def concatenate_levels(levels: Sequence[PoolingLevel], sums: Sequence[np.ndarray]) -> np.ndarray:
    """Normalise the summed VLAD residuals of each pooled feature map, and concatenate them along the last axis."""
    return np.concatenate([level.gains(part) * part for level, part in zip(levels, sums, strict=True)], -1)


def encode_features(levels: Sequence[PoolingLevel], features: Mapping[int, LocalFeatures]) -> list[EncodedFeatures]:
    """Encode a network's local features as VLAD residuals, and return one encoding for each pooling level.

    `features` maps the number of each feature map to its local features.
    """
    return [level.code(features[level.source]) for level in levels]


def residual_sums(
    levels: Sequence[PoolingLevel], coded: Sequence[EncodedFeatures], group_of_word: np.ndarray, count: int
) -> list[np.ndarray]:
    """Sum the VLAD residuals over each of `count` groups of words, and return one array for each pooled feature map."""
    return [level.sums(part, group_of_word[part.words], count) for level, part in zip(levels, coded, strict=True)]
