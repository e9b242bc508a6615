"""Estimates the angle of the text lines from projection profiles.

Profiles cannot tell upright from upside down. The word classifier decides that.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from .spans import Spans


@dataclass(frozen=True)
class SkewParameters:
    """Thresholds for estimating the line angle. A spread is a standard deviation of the ink's positions."""

    max_points: int = 10_000
    """The most ink pixels that are sampled, which bounds the time."""
    coarse_points: int = 2500
    """The most ink pixels that the first, coarse search uses."""
    min_points: int = 20
    """Ink with fewer pixels has no measurable angle and is taken to be level."""
    single_line_elongation: float = 5
    """Ink that spreads this many times further along its axis than across it is a single line."""
    thin_line_elongation: float = 2
    """This lower ratio is enough for a single line if the ink is only one letter high."""
    few_words_spread: float = 5
    """Up to this spread, in letter heights, tall letters bias the angle, so only a clear tilt is accepted."""
    one_word_spread: float = 1.5
    """Up to this spread, in letter heights, the ink is one short word and no tilt is accepted."""
    clear_tilt: float = 8
    """A clear tilt differs from horizontal and vertical by more than this many degrees."""
    clear_tilt_gain: float = 1.45
    """A clear tilt also makes the profile sharper by more than this factor."""
    vertical_angle: float = 60
    """A few words whose axis is steeper than this many degrees are taken to run vertically."""


SKEW = SkewParameters()


def sample_ink_points(ink: Spans) -> np.ndarray:
    """Return a uniform, repeatable sample of the ink's pixels as x and y, with shape (points, 2)."""
    if ink.area <= SKEW.max_points:
        return ink.points()
    return ink.points(np.random.default_rng(0).integers(ink.area, size=SKEW.max_points))


def _profile_sharpness(points: np.ndarray, angles: np.ndarray, band: float, wide: int) -> np.ndarray:
    """Return, for each anticlockwise rotation in degrees, how strongly the points gather in horizontal bands.

    `band` is the height of a band in pixels. Variation over more than `wide` bands is ignored, because it reflects the
    shape of the text block and not its lines.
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


def _is_thin_line(length: float, breadth: float, size: float) -> bool:
    return length > SKEW.thin_line_elongation * breadth and breadth < size


def estimate_skew(points: np.ndarray, size: float) -> float:
    """Return the anticlockwise rotation, from about -90 to 90 degrees, that makes the lines level.

    `points` has shape (points, 2), and `size` is the approximate height of a letter in pixels.
    """
    if len(points) < SKEW.min_points or size <= 0:
        return 0.0
    points = np.ascontiguousarray(points.T)
    points = (points - points.mean(1, keepdims=True)).T
    variances, axes = np.linalg.eigh(np.cov(points.T))
    breadth, length = np.sqrt(np.maximum(variances, 0.1))
    axis = float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) + 90) % 180 - 90
    coarse = np.arange(-90, 90, 2.0)
    if length > SKEW.single_line_elongation * breadth or _is_thin_line(length, breadth, size):
        # In a single line the slanted strokes would give a sharper profile than the line, so search near its axis.
        size, coarse = max(size, breadth), round(axis) + np.arange(-1, 1.01, 0.125) * 45 * breadth / length
    best = coarse[_profile_sharpness(points[:: len(points) // SKEW.coarse_points + 1], coarse, size / 2, 11).argmax()]
    fine = round(best) + np.arange(-2, 2.01, 0.25)
    angle = float(fine[_profile_sharpness(points, fine, size / 4, 21).argmax()])
    if length > SKEW.few_words_spread * size:
        return angle
    # With only a few words, tall letters bias the angle by several degrees, so only a clear tilt is accepted.
    square = 90.0 * round(angle / 90)
    tilted, level = _profile_sharpness(points, np.array([angle, square]), size / 2, 11)
    is_clear = abs(angle - square) > SKEW.clear_tilt and tilted > SKEW.clear_tilt_gain * level
    if is_clear and length > SKEW.one_word_spread * size:
        return angle
    return 90.0 if abs(axis) > SKEW.vertical_angle and _is_thin_line(length, breadth, size) else 0.0
