"""Lining one picture of writing up with another by turning, shifting and, where allowed, resizing it.

Transforms are 3 by 3, from the upper picture's pixels to the lower's. Both pictures have square pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from examiner_app.layout.geometry import apply, bounding_box, corners, resize, scaling, shift, turning, warp
from examiner_app.layout.ink import darkness_of, grey_of
from examiner_app.layout.model import Box

SEARCH_SIDE, FINE_SIDE, FEATURE_SIDE = 220, 700, 1400
"""The longer side, in pixels, at which an area is searched, refined, and matched by its features."""
TURNS = np.arange(-12, 13, 3)
SIZES = 1.08 ** np.arange(-4, 5)
"""The degrees and factors that are tried around the way in which the upper picture lies already."""
REACH = 0.35
"""How far the upper picture is shifted in the search, as a share of the area's longer side."""
FAINTEST = 12
"""Of 255, once blurred. What varies less than this is bare paper."""
LEAST_MATCHES, DISTINCT = 10, 0.75
"""So many features must agree on one transform, each this much nearer to its match than to the next (Lowe's test)."""


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: np.ndarray
    agreement: float
    """The correlation of the two inks within the area. It says how well they overlap, and nothing of the writer."""


def size_of(matrix: np.ndarray) -> float:
    return float(np.hypot(matrix[0, 0], matrix[0, 1]))


def degrees_of(matrix: np.ndarray) -> float:
    """Anticlockwise, as in `turning`."""
    return float(np.degrees(np.arctan2(matrix[0, 1], matrix[0, 0])))


def by_points(lower: np.ndarray, upper: np.ndarray, size: float | None) -> np.ndarray:
    """The least-squares fit of two or more pairs of points. It enlarges by `size` or, with None, as fits best."""
    below, above = (each @ np.array([1, 1j]) for each in (lower, upper))
    factor = np.vdot(above - above.mean(), below - below.mean()) / np.sum(abs(above - above.mean()) ** 2)
    factor = factor if size is None else factor * size / abs(factor)
    move = below.mean() - factor * above.mean()
    return np.array([[factor.real, -factor.imag, move.real], [factor.imag, factor.real, move.imag], [0, 0, 1]])


def by_ink(
    lower: np.ndarray,
    upper: np.ndarray,
    area: Box,
    start: np.ndarray,
    *,
    resizing: bool,
    far: bool = True,
    checkpoint: Callable[[], None] = lambda: None,
) -> Fit | None:
    """The best overlap within an `area` of the lower picture. None if either has no ink there.

    It is sought near where `start` lays the upper picture. If the search goes `far`, a copy of the same writing is also
    found anywhere on that picture, by SIFT features.
    """
    x, y, width, height = area
    around = (x - width, y - height - width / 2, 3 * width, 3 * height + width)
    near = bounding_box(apply(np.linalg.inv(start), corners(around)), upper.shape[1], upper.shape[0])
    left, top, across, down = (0, 0, upper.shape[1], upper.shape[0]) if far else near
    below = darkness_of(lower[y : y + height, x : x + width])
    above = darkness_of(upper[top : top + down, left : left + across])
    start = shift(-x, -y) @ start @ shift(left, top)
    found: list[np.ndarray | None] = [_searched(below, above, start, resizing, checkpoint)]
    found.append(_matched(below, above, None if resizing else size_of(start)) if far else None)
    fits = [_refined(below, above, each, resizing, checkpoint) for each in found if each is not None]
    best = max(fits, key=lambda each: each.agreement, default=None)
    if best is None or best.agreement <= 0:
        return None
    return Fit(shift(x, y) @ best.matrix @ shift(-left, -top), best.agreement)


class _Pair:
    """Both inks, reduced until the lower has about `side` pixels, and blurred so that near misses count."""

    def __init__(self, below: np.ndarray, above: np.ndarray, matrix: np.ndarray, side: int) -> None:
        factor = min(1.0, side / max(below.shape))
        below, self.to_below = resize(below, factor, factor)
        factor = min(1.0, factor * size_of(matrix))
        self._above, to_above = resize(above, factor, factor)
        self._from_above, self.below = np.linalg.inv(to_above), self._soft(below)

    @staticmethod
    def _soft(ink: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.5)

    def best_shift(self, matrix: np.ndarray, reach: int) -> Fit:
        rows, columns = self.below.shape
        laid = shift(reach, reach) @ self.to_below @ matrix @ self._from_above
        above = self._soft(warp(self._above, laid, (columns + 2 * reach, rows + 2 * reach)))
        if min(np.ptp(above), np.ptp(self.below)) < FAINTEST:
            return Fit(matrix, 0.0)
        # A faint grain keeps bare paper from correlating with anything through rounding.
        above[::2, ::2] += 1
        scores = cv2.matchTemplate(above, self.below, cv2.TM_CCOEFF_NORMED)
        _, agreement, _, (x, y) = cv2.minMaxLoc(scores)
        move = shift(reach - x - _vertex(scores[y], x), reach - y - _vertex(scores[:, x], y))
        return Fit(np.linalg.inv(self.to_below) @ move @ self.to_below @ matrix, agreement)


def _vertex(values: np.ndarray, peak: int) -> float:
    """How far the top of a parabola through a peak and its neighbours lies from that peak."""
    if not 0 < peak < len(values) - 1:
        return 0.0
    before, top, after = values[peak - 1 : peak + 2].tolist()
    return float((before - after) / min(2 * (before - 2 * top + after), -1e-9))


def _about_the_middle(below: np.ndarray, degrees: float, factor: float) -> np.ndarray:
    x, y = below.shape[1] / 2, below.shape[0] / 2
    return shift(x, y) @ turning(degrees) @ scaling(factor, factor) @ shift(-x, -y)


def _searched(
    below: np.ndarray, above: np.ndarray, start: np.ndarray, resizing: bool, checkpoint: Callable[[], None]
) -> np.ndarray:
    pair, fits = _Pair(below, above, start, SEARCH_SIDE), []
    for degrees, factor in product(TURNS, SIZES if resizing else [1.0]):
        checkpoint()
        turned = _about_the_middle(below, degrees, factor) @ start
        fits.append(pair.best_shift(turned, round(REACH * max(pair.below.shape))))
    return max(fits, key=lambda each: each.agreement).matrix


def _refined(
    below: np.ndarray, above: np.ndarray, matrix: np.ndarray, resizing: bool, checkpoint: Callable[[], None]
) -> Fit:
    """By ever smaller steps in turn and size."""
    pair = _Pair(below, above, matrix, FINE_SIDE)
    best = pair.best_shift(matrix, 6)
    for step in 0.5 ** np.arange(6):
        checkpoint()
        moves = [(1.5 * step, 1.0), (-1.5 * step, 1.0)] + [(0.0, 1.04**step), (0.0, 1.04**-step)] * resizing
        for move in moves:
            tried = pair.best_shift(_about_the_middle(below, *move) @ best.matrix, 3)
            best = max(best, tried, key=lambda each: each.agreement)
    return best


def _matched(below: np.ndarray, above: np.ndarray, size: float | None) -> np.ndarray | None:
    points, descriptors = [], []
    for ink in (below, above):
        small, to_small = resize(ink, *[min(1.0, FEATURE_SIDE / max(ink.shape))] * 2)
        found, described = cv2.SIFT.create(3000).detectAndCompute(grey_of(small), None)
        if len(found) < LEAST_MATCHES:
            return None
        points.append(apply(np.linalg.inv(to_small), np.array([each.pt for each in found]) + 0.5))
        descriptors.append(described)
    nearest = cv2.BFMatcher().knnMatch(descriptors[0], descriptors[1], 2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < DISTINCT * b.distance])
    if len(pairs) < LEAST_MATCHES:
        return None
    lower, upper = points[0][pairs[:, 0]], points[1][pairs[:, 1]]
    matrix, agreeing = cv2.estimateAffinePartial2D(upper, lower, ransacReprojThreshold=max(3, max(below.shape) / 400))
    kept = agreeing.ravel() > 0
    if matrix is None or min(len(np.unique(each[kept], axis=0)) for each in (lower, upper)) < LEAST_MATCHES:
        return None
    return by_points(lower[kept], upper[kept], size)
