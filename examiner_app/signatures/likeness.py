"""How alike a signature is to a person's known ones, and how alike those are among themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .frame import nearness_penalty

TERMS = (
    "one",
    "whole",
    "parts",
    "closest",
    "best parts",
    "directions",
    "proportion",
    "own",
    "imitated",
    "own imitated",
)
"""What a log likelihood ratio is linear in."""
USUAL_SCORE = 0.75
"""Stands in for the references' likeness to one another where there is only one."""
_PENALTY = nearness_penalty()


@dataclass(frozen=True, eq=False)
class Features:
    whole: np.ndarray
    parts: np.ndarray
    """(cells, length): a unit vector for each cell of the frame."""
    shares: np.ndarray
    """Each cell's weight, by its ink."""
    imitated: float
    """The log odds that the line is a drawn one, judged without any reference."""
    directions: np.ndarray
    proportion: float
    """The logarithm of its width over its height."""
    bilevel: bool


def directions_in(frame: np.ndarray) -> np.ndarray:
    """The classical description: how much edge runs in each of eight directions, in 4 by 8 cells."""
    soft = cv2.GaussianBlur(cv2.pyrDown(frame).astype(np.float32), (0, 0), 0.8)
    strength, angle = cv2.cartToPolar(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1))
    apart = np.abs((angle[..., None] * np.float32(4 / np.pi) - np.arange(8, dtype=np.float32) + 4) % 8 - 4)
    planes = (strength[..., None] * np.maximum(1 - apart, 0)).reshape(16, soft.shape[0] // 16, 16, -1, 8).mean((1, 3))
    cells = [
        cv2.resize(cv2.GaussianBlur(planes[..., k], (0, 0), 1.0), (8, 4), interpolation=cv2.INTER_AREA)
        for k in range(8)
    ]
    roots = np.sqrt(np.ravel(cells))
    return np.asarray(roots / (np.linalg.norm(roots) + 1e-9))


@dataclass(frozen=True, eq=False)
class Likeness:
    """Of one signature to each of several."""

    whole: np.ndarray
    parts: np.ndarray
    directions: np.ndarray
    cells: np.ndarray
    """(references, cells): how well each cell of the signature is matched near its place in each reference."""

    @property
    def scores(self) -> np.ndarray:
        """1 for the very same picture, and about 0.2 for another name."""
        return np.asarray(0.25 * self.whole + 0.75 * self.parts)

    @property
    def differences(self) -> np.ndarray:
        """For each cell, how far it is from its best match in any of them."""
        return np.asarray(1 - self.cells.max(0))

    def of(self, chosen: Sequence[int]) -> "Likeness":
        return Likeness(*(each[list(chosen)] for each in (self.whole, self.parts, self.directions, self.cells)))


def likeness_of(questioned: Features, known: Sequence[Features]) -> Likeness:
    """Each cell is matched to the best one near it in the other signature, both ways round."""
    table = np.stack([each.parts for each in known]) @ questioned.parts.T - _PENALTY
    cells, backward = table.max(1), (table.max(2) * [each.shares for each in known]).sum(1)
    whole = np.array([each.whole @ questioned.whole for each in known])
    directions = np.array([each.directions @ questioned.directions for each in known])
    return Likeness(whole, (cells @ questioned.shares + backward) / 2, directions, cells)


@dataclass(frozen=True, eq=False)
class References:
    """One person's known signatures."""

    features: Sequence[Features]

    @cached_property
    def among(self) -> list[Likeness]:
        """Each against all of them, itself included."""
        return [likeness_of(each, self.features) for each in self.features]

    @cached_property
    def own_scores(self) -> list[float]:
        """Each against the others. Empty for a single one."""
        return [float(np.delete(each.scores, i).mean()) for i, each in enumerate(self.among) if len(self.features) > 1]

    def some(self, chosen: Sequence[int]) -> "References":
        fewer = References([self.features[i] for i in chosen])
        vars(fewer)["among"] = [self.among[i].of(chosen) for i in chosen]
        return fewer

    def is_bilevel(self, questioned: Features) -> bool:
        return questioned.bilevel or 2 * sum(each.bilevel for each in self.features) > len(self.features)

    def terms(self, questioned: Features, likeness: Likeness) -> np.ndarray:
        """In the order of `TERMS`."""
        proportion = abs(questioned.proportion - np.median([each.proportion for each in self.features]))
        return np.array(
            [
                1,
                likeness.whole.mean(),
                likeness.parts.mean(),
                likeness.scores.max(),
                likeness.cells.max(0) @ questioned.shares,
                likeness.directions.mean(),
                min(proportion, 0.5),
                np.mean(self.own_scores or USUAL_SCORE),
                questioned.imitated,
                np.mean([each.imitated for each in self.features]),
            ]
        )
