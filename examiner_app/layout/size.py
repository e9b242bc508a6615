"""Measures the size of writing from the writing itself, because a file's resolution cannot be trusted."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

import cv2
import numpy as np

from .geometry import weighted_median
from .spans import Spans


def estimate_rough_size(mask: np.ndarray) -> float:
    """Return the width in pixels of a typical component across its narrower direction, at any rotation.

    This is within a factor of two of the x-height.
    """
    # Dilation joins broken strokes, whose fragments would otherwise be measured as tiny letters.
    whole = cv2.copyMakeBorder(mask, 0, mask.shape[0] % 2, 0, mask.shape[1] % 2, cv2.BORDER_CONSTANT)
    halved = (np.maximum(whole[::2], whole[1::2]).view(np.uint16) > 0).view(np.uint8)
    joined = cv2.dilate(halved, np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    contours = [contour for contour in contours if len(contour) > 4]
    if not contours:
        return 0.0
    breadths = np.array([2 * min(cv2.minAreaRect(contour)[1]) - 1 for contour in contours])
    lengths = np.array([cv2.arcLength(contour, True) for contour in contours])
    # A frame or a picture is one long contour, and must not outvote the letters.
    weights = np.minimum(lengths, np.percentile(lengths, 90) * 2)
    return max(5.0, 0.8 * weighted_median(breadths, weights))


def stroke_crossings(mask: np.ndarray) -> np.ndarray:
    """Return the number of strokes that each row crosses. Unlike the amount of ink, this does not depend on the pen."""
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 0, cv2.BORDER_CONSTANT)
    return cv2.reduce(cv2.subtract(padded[:, 1:], padded[:, :-1]), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).ravel()


def estimate_x_height(profiles: Iterable[np.ndarray], longest: int) -> float:
    """Estimate the x-height of deskewed writing in pixels, or return 0 if there is too little ink.

    Each of the `profiles` counts the strokes that each pixel row crosses in one piece of writing. The counts are
    highest in the band of the small letters, so the x-height is twice the lag at which their autocorrelation has fallen
    halfway. `longest` limits the lag, in pixels.
    """
    correlation, paper = np.zeros(longest), np.zeros(longest - 1, np.float32)
    for profile in profiles:
        correlation += np.correlate(np.concatenate([profile, paper]), profile) / max(float(profile.max()), 1.0)
    if correlation[1] <= 0:
        return 0.0
    falling = np.minimum.accumulate(correlation[1:])
    half = (falling[0] + falling[-1]) / 2
    return 2 * float(np.interp(-half, -falling, np.arange(1, longest)))


def estimate_page_x_height(ink: Spans, rough_size: float) -> float:
    """Return the x-height in pixels on a deskewed page, before its lines are known, starting from a rough size."""
    size, rows = rough_size, int(ink.y[-1]) + 1
    for _ in range(2):
        step = max(8, round(4 * size))
        entered, left = ink.start // step * rows + ink.y, ((ink.stop - 1) // step + 1) * rows + ink.y
        cells = (int(left.max()) // rows + 1) * rows
        strips = (np.bincount(entered, None, cells) - np.bincount(left, None, cells)).reshape(-1, rows).cumsum(0)
        size = float(np.clip(estimate_x_height(strips.astype(np.float32), round(3 * size) + 3), size / 2.5, size * 2.5))
    return size


def writing_size(words: Sequence[np.ndarray], rough_size: float) -> float:
    """Return the writing size of these word masks in pixels, starting from a rough estimate of the x-height.

    It is the geometric mean of the x-height and the distance from one stroke to the next along the line. That mean
    varies less between one writer's pages than either measurement does alone.
    """
    profiles = [stroke_crossings(word) for word in words]
    height = estimate_x_height(profiles, round(3 * rough_size) + 3) or rough_size
    busiest = sum(fmean(sorted(profile.tolist())[-int(height / 3) - 1 :]) for profile in profiles)
    return float(np.sqrt(height * sum(word.shape[1] for word in words) / max(busiest, 1.0)))


def centre_row(mask: np.ndarray, size: float) -> float:
    """Return the y of the centre of a word's small letters, given its mask and its writing size in pixels."""
    kernel = _gaussian_kernel(size / 3)
    profile = np.correlate(stroke_crossings(mask), kernel, "full")[len(kernel) // 2 :][: len(mask)]
    squares = profile * profile
    return float((squares * profile).dot(np.arange(0.5, len(profile)))) / max(float(squares.dot(profile)), 1e-9)


@lru_cache(16)
def _gaussian_kernel(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(round(8 * sigma + 1) | 1, sigma, cv2.CV_32F).ravel()
