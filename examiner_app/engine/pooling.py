"""The back end: from local features to one short vector, in which the cosine compares hands.

Each level whitens one feature map, sums its residuals from the nearest of a few centres (VLAD; with one centre, a plain
mean) and takes signed roots. The levels are joined and projected so that variation within a writer counts for little.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .network import LocalFeatures


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + np.float32(1e-9)))


@dataclass(frozen=True, eq=False)
class Coded:
    """One level's local features, ready to be summed over any part of a document."""

    centre: np.ndarray
    residual: np.ndarray


@dataclass(frozen=True, eq=False)
class Level:
    source: int
    """Which of the network's feature maps."""
    mean: np.ndarray
    whitening: np.ndarray
    centres: np.ndarray
    power: float
    weight: float

    def code(self, features: np.ndarray) -> Coded:
        local = unit(features @ self.whitening - self.mean @ self.whitening)
        nearest = (local @ self.centres.T - (self.centres**2).sum(1) / 2).argmax(1)
        return Coded(nearest, local - self.centres[nearest])

    def sums(self, coded: Coded, groups: np.ndarray, count: int) -> np.ndarray:
        """(groups, centres x dimensions): the residuals of each group of features, summed."""
        cells = groups * len(self.centres) + coded.centre
        order = np.argsort(cells, kind="stable")
        starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
        sums = np.zeros((count * len(self.centres), self.centres.shape[1]), np.float32)
        if len(starts):
            sums[cells[order][starts]] = np.add.reduceat(coded.residual[order], starts)
        return sums.reshape(count, -1)

    def gains(self, sums: np.ndarray) -> np.ndarray:
        """What each sum is multiplied by to take its root and give the level its length."""
        gains = (np.abs(sums) + np.float32(1e-6)) ** np.float32(self.power - 1)
        return np.asarray(
            gains * np.float32(self.weight) / (np.linalg.norm(gains * sums, axis=-1, keepdims=True) + 1e-9)
        )


@dataclass(frozen=True, eq=False)
class BackEnd:
    levels: tuple[Level, ...]
    mean: np.ndarray
    projection: np.ndarray

    @property
    def sources(self) -> list[int]:
        return sorted({level.source for level in self.levels})

    def sums(self, features: Mapping[int, LocalFeatures], group_of_word: np.ndarray, count: int) -> list[np.ndarray]:
        """For each level, the sums of each of `count` groups of words."""
        parts = ((level, features[level.source]) for level in self.levels)
        return [level.sums(level.code(part.values), group_of_word[part.words], count) for level, part in parts]

    def vectors(self, sums: Sequence[np.ndarray]) -> np.ndarray:
        return unit((joined(self.levels, sums) - self.mean) @ self.projection)

    def to_arrays(self) -> dict[str, np.ndarray]:
        steps = np.abs(self.projection).max(0) / 127 + 1e-12
        arrays = {"mean": self.mean, "steps": steps, "projection": np.round(self.projection / steps).astype(np.int8)}
        arrays["levels"] = np.array([(level.source, level.power, level.weight) for level in self.levels])
        for index, level in enumerate(self.levels):
            arrays |= {
                f"mean{index}": level.mean,
                f"whitening{index}": level.whitening,
                f"centres{index}": level.centres,
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "BackEnd":
        levels = tuple(
            Level(int(source), arrays[f"mean{i}"], arrays[f"whitening{i}"], arrays[f"centres{i}"], power, weight)
            for i, (source, power, weight) in enumerate(arrays["levels"].tolist())
        )
        return cls(levels, arrays["mean"], arrays["projection"] * arrays["steps"].astype(np.float32))


def joined(levels: Sequence[Level], sums: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([level.gains(part) * part for level, part in zip(levels, sums, strict=True)], -1)
