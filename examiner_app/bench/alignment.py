"""Aligns one picture of writing with another by rotating, shifting and, where allowed, resizing it.

Transforms are 3 by 3 matrices from the upper picture's pixels to the lower's. Both pictures have square pixels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from examiner_app.layout.elements import Box
from examiner_app.layout.geometry import (
    bounding_box,
    box_corners,
    resize_image,
    rotation_matrix,
    scaling_matrix,
    transform_points,
    translation_matrix,
    warp_image,
)
from examiner_app.layout.ink import measure_darkness, to_grey

_SEARCH_ANGLES = np.arange(-12, 13, 3)
"""The rotations, in degrees, that are tried around the upper picture's present position."""
_SEARCH_SCALES = 1.08 ** np.arange(-4, 5)
"""The scale factors that are tried when resizing is allowed."""


@dataclass(frozen=True)
class AlignmentParameters:
    """Settings for aligning two pictures by their ink. The sizes trade precision against time."""

    search_side: int = 220
    """The longer side, in pixels, to which the area is reduced for the coarse search."""
    refinement_side: int = 700
    """The longer side, in pixels, at which the alignment is refined."""
    feature_side: int = 1400
    """The longer side, in pixels, at which SIFT features are detected."""
    max_shift: float = 0.35
    """The greatest shift in the coarse search, as a share of the area's longer side."""
    min_contrast: int = 12
    """A blurred picture whose darkness varies by less than this, out of 255, is blank paper."""
    min_matches: int = 10
    """This many features must agree on one transform, so that a chance agreement is not accepted."""
    lowe_ratio: float = 0.75
    """A feature's distance to its match must be less than this share of the distance to the next best (Lowe's test)."""


ALIGNMENT = AlignmentParameters()


@dataclass(frozen=True, eq=False)
class InkAlignment:
    """The transform that lays the upper picture on the lower, and how well their inks then overlap."""

    matrix: np.ndarray
    agreement: float
    """The correlation of the two inks within the area, from -1 to 1. It says nothing about who wrote them."""


def similarity_scale(matrix: np.ndarray) -> float:
    """Return the factor by which a similarity transform enlarges lengths."""
    return float(np.hypot(matrix[0, 0], matrix[0, 1]))


def similarity_rotation(matrix: np.ndarray) -> float:
    """Return the anticlockwise rotation of a similarity transform, in degrees."""
    return float(np.degrees(np.arctan2(matrix[0, 1], matrix[0, 0])))


def align_by_points(lower: np.ndarray, upper: np.ndarray, size: float | None) -> np.ndarray:
    """Return the similarity transform that best maps the `upper` points to the `lower`, by least squares.

    Both have shape (points, 2), with two or more points. `size` fixes the scale factor, and with None it is fitted too.
    """
    below, above = (each @ np.array([1, 1j]) for each in (lower, upper))
    factor = np.vdot(above - above.mean(), below - below.mean()) / np.sum(abs(above - above.mean()) ** 2)
    factor = factor if size is None else factor * size / abs(factor)
    move = below.mean() - factor * above.mean()
    return np.array([[factor.real, -factor.imag, move.real], [factor.imag, factor.real, move.imag], [0, 0, 1]])


def align_by_ink(
    lower: np.ndarray,
    upper: np.ndarray,
    area: Box,
    start: np.ndarray,
    *,
    resizing: bool,
    far: bool = True,
    upper_area: Box | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> InkAlignment | None:
    """Return the transform that best lays the upper picture's ink over the ink in `area` of the lower picture.

    The result includes a score for the overlap, and is None if no overlap is found. The search starts from the 3x3
    transform `start`, and `resizing` allows it to change the scale. With `far`, SIFT features also find a copy of the
    same writing anywhere in the upper picture. If `upper_area` is given, only the upper picture's ink in that box
    counts, so that a word is not matched with a neighbouring one. `checkpoint` is called regularly, and may raise an
    exception to cancel.
    """
    x, y, width, height = area
    around = (x - width, y - height - width / 2, 3 * width, 3 * height + width)
    near = bounding_box(transform_points(np.linalg.inv(start), box_corners(around)), upper.shape[1], upper.shape[0])
    left, top, across, down = upper_area or ((0, 0, upper.shape[1], upper.shape[0]) if far else near)
    below = measure_darkness(lower[y : y + height, x : x + width])
    above = measure_darkness(upper[top : top + down, left : left + across])
    start = translation_matrix(-x, -y) @ start @ translation_matrix(left, top)
    found: list[np.ndarray | None] = [_coarse_search(below, above, start, resizing, checkpoint)]
    found.append(_feature_match(below, above, None if resizing else similarity_scale(start)) if far else None)
    fits = [_refined(below, above, each, resizing, checkpoint) for each in found if each is not None]
    best = max(fits, key=lambda each: each.agreement, default=None)
    if best is None or best.agreement <= 0:
        return None
    return InkAlignment(translation_matrix(x, y) @ best.matrix @ translation_matrix(-left, -top), best.agreement)


class _Pair:
    """Both inks, reduced until the lower is about `side` pixels long, and blurred so that near misses count."""

    def __init__(self, below: np.ndarray, above: np.ndarray, matrix: np.ndarray, side: int) -> None:
        factor = min(1.0, side / max(below.shape))
        below, self.to_below = resize_image(below, factor, factor)
        factor = min(1.0, factor * similarity_scale(matrix))
        self._above, to_above = resize_image(above, factor, factor)
        self._from_above, self.below = np.linalg.inv(to_above), self._blurred(below)

    @staticmethod
    def _blurred(ink: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1.5)

    def best_shift(self, matrix: np.ndarray, reach: int) -> InkAlignment:
        rows, columns = self.below.shape
        laid = translation_matrix(reach, reach) @ self.to_below @ matrix @ self._from_above
        above = self._blurred(warp_image(self._above, laid, (columns + 2 * reach, rows + 2 * reach)))
        if min(np.ptp(above), np.ptp(self.below)) < ALIGNMENT.min_contrast:
            return InkAlignment(matrix, 0.0)
        # A faint pattern prevents rounding errors from making blank paper correlate with anything.
        above[::2, ::2] += 1
        scores = cv2.matchTemplate(above, self.below, cv2.TM_CCOEFF_NORMED)
        _, agreement, _, (x, y) = cv2.minMaxLoc(scores)
        move = translation_matrix(
            reach - x - _subpixel_offset(scores[y], x), reach - y - _subpixel_offset(scores[:, x], y)
        )
        return InkAlignment(np.linalg.inv(self.to_below) @ move @ self.to_below @ matrix, agreement)


def _subpixel_offset(values: np.ndarray, peak: int) -> float:
    """Return the offset from a peak to the top of the parabola through that peak and its two neighbours."""
    if not 0 < peak < len(values) - 1:
        return 0.0
    before, top, after = values[peak - 1 : peak + 2].tolist()
    return float((before - after) / min(2 * (before - 2 * top + after), -1e-9))


def _about_the_middle(below: np.ndarray, degrees: float, factor: float) -> np.ndarray:
    x, y = below.shape[1] / 2, below.shape[0] / 2
    return (
        translation_matrix(x, y)
        @ rotation_matrix(degrees)
        @ scaling_matrix(factor, factor)
        @ translation_matrix(-x, -y)
    )


def _coarse_search(
    below: np.ndarray, above: np.ndarray, start: np.ndarray, resizing: bool, checkpoint: Callable[[], None]
) -> np.ndarray:
    pair, fits = _Pair(below, above, start, ALIGNMENT.search_side), []
    for degrees, factor in product(_SEARCH_ANGLES, _SEARCH_SCALES if resizing else [1.0]):
        checkpoint()
        turned = _about_the_middle(below, degrees, factor) @ start
        fits.append(pair.best_shift(turned, round(ALIGNMENT.max_shift * max(pair.below.shape))))
    return max(fits, key=lambda each: each.agreement).matrix


def _refined(
    below: np.ndarray, above: np.ndarray, matrix: np.ndarray, resizing: bool, checkpoint: Callable[[], None]
) -> InkAlignment:
    """Improve an alignment by ever smaller steps in rotation and scale."""
    pair = _Pair(below, above, matrix, ALIGNMENT.refinement_side)
    best = pair.best_shift(matrix, 6)
    for step in 0.5 ** np.arange(6):
        checkpoint()
        moves = [(1.5 * step, 1.0), (-1.5 * step, 1.0)] + [(0.0, 1.04**step), (0.0, 1.04**-step)] * resizing
        for move in moves:
            tried = pair.best_shift(_about_the_middle(below, *move) @ best.matrix, 3)
            best = max(best, tried, key=lambda each: each.agreement)
    return best


def _feature_match(below: np.ndarray, above: np.ndarray, size: float | None) -> np.ndarray | None:
    points, descriptors = [], []
    for ink in (below, above):
        small, to_small = resize_image(ink, *[min(1.0, ALIGNMENT.feature_side / max(ink.shape))] * 2)
        found, described = cv2.SIFT.create(3000).detectAndCompute(to_grey(small), None)
        if len(found) < ALIGNMENT.min_matches:
            return None
        points.append(transform_points(np.linalg.inv(to_small), np.array([each.pt for each in found]) + 0.5))
        descriptors.append(described)
    nearest = cv2.BFMatcher().knnMatch(descriptors[0], descriptors[1], 2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < ALIGNMENT.lowe_ratio * b.distance])
    if len(pairs) < ALIGNMENT.min_matches:
        return None
    lower, upper = points[0][pairs[:, 0]], points[1][pairs[:, 1]]
    matrix, agreeing = cv2.estimateAffinePartial2D(upper, lower, ransacReprojThreshold=max(3, max(below.shape) / 400))
    kept = agreeing.ravel() > 0
    if matrix is None or min(len(np.unique(each[kept], axis=0)) for each in (lower, upper)) < ALIGNMENT.min_matches:
        return None
    return align_by_points(lower[kept], upper[kept], size)
