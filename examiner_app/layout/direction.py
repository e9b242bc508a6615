"""The angle of the lines, by projection profiles. It cannot tell up from down: the word classifier does."""

import cv2
import numpy as np

from .spans import Spans

MOST_POINTS, COARSE_POINTS, LEAST_POINTS = 10_000, 2500, 20
ONE_ROW, LONGISH = 5, 2
"""Ink that spreads so many times further along than across is one row. The second is enough if it is a letter high."""
FEW_WORDS, ONE_WORD = 5, 1.5
"""Spreads along the line, in letter heights."""
CLEAR_TILT, CLEARLY_BETTER, STEEP = 8, 1.45, 60
"""Degrees, a ratio of banding, and degrees."""


def ink_points(ink: Spans) -> np.ndarray:
    """An even, repeatable sample of the ink's x and y."""
    if ink.area <= MOST_POINTS:
        return ink.points()
    return ink.points(np.random.default_rng(0).integers(ink.area, size=MOST_POINTS))


def banding(points: np.ndarray, angles: np.ndarray, band: float, wide: int) -> np.ndarray:
    """How strongly the points gather in bands once the page is turned anticlockwise by each angle.

    Gathering over more than `wide` bands is discounted: that is the shape of the text block.
    """
    radians = np.radians(angles)
    rows = (np.stack([-np.sin(radians), np.cos(radians)], 1) / band).astype(np.float32) @ points.T
    rows -= rows.min() - wide
    length = int(rows.max()) + wide + 2
    whole = rows.astype(np.int32)
    part, cells = (rows - whole).ravel(), (whole + length * np.arange(len(angles), dtype=np.int32)[:, None]).ravel()
    total = length * len(angles)
    shared = np.bincount(cells, part, total)
    profiles = (np.bincount(cells, None, total) - np.diff(shared, prepend=0)).reshape(-1, length)
    return np.asarray(np.square(profiles - cv2.blur(profiles, (wide, 1))).sum(1))


def line_angle(points: np.ndarray, size: float) -> float:
    """The turn, from about -90 to 90 degrees, that makes the lines level. `size` is roughly the height of a letter."""
    if len(points) < LEAST_POINTS or size <= 0:
        return 0.0
    points = np.ascontiguousarray(points.T)
    points = (points - points.mean(1, keepdims=True)).T
    variances, axes = np.linalg.eigh(np.cov(points.T))
    breadth, length = np.sqrt(np.maximum(variances, 0.1))
    axis = float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) + 90) % 180 - 90
    coarse = np.arange(-90, 90, 2.0)
    if length > ONE_ROW * breadth or (length > LONGISH * breadth and breadth < size):
        # One row of writing, whose slanted strokes would band more strongly than the row itself.
        size, coarse = max(size, breadth), round(axis) + np.arange(-1, 1.01, 0.125) * 45 * breadth / length
    best = coarse[banding(points[:: len(points) // COARSE_POINTS + 1], coarse, size / 2, 11).argmax()]
    fine = round(best) + np.arange(-2, 2.01, 0.25)
    angle = float(fine[banding(points, fine, size / 4, 21).argmax()])
    if length > FEW_WORDS * size:
        return angle
    # A few words: tall letters tilt them by several degrees, so only a clear tilt is believed.
    square = 90.0 * round(angle / 90)
    tilted, level = banding(points, np.array([angle, square]), size / 2, 11)
    if abs(angle - square) > CLEAR_TILT and tilted > CLEARLY_BETTER * level and length > ONE_WORD * size:
        return angle
    return 90.0 if abs(axis) > STEEP and length > LONGISH * breadth and breadth < size else 0.0
