"""The size of the writing, measured from the writing itself, since a file's resolution cannot be trusted."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import cv2
import numpy as np

from .geometry import weighted_median


def rough_size(mask: np.ndarray) -> float:
    """The breadth of the typical connected mark, whichever way it lies. Within a factor of two of the body height."""
    # Widening mends broken strokes, whose crumbs would pass for tiny letters.
    mended = np.ascontiguousarray(cv2.dilate(mask, np.ones((4, 4), np.uint8))[::2, ::2])
    contours, _ = cv2.findContours(mended, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    contours = [contour for contour in contours if len(contour) > 4]
    if not contours:
        return 0.0
    breadths = np.array([2 * min(cv2.minAreaRect(contour)[1]) - 1 for contour in contours])
    lengths = np.array([cv2.arcLength(contour, True) for contour in contours])
    # A frame or a picture is one long contour, and must not outvote the letters.
    weights = np.minimum(lengths, np.percentile(lengths, 90) * 2)
    return max(5.0, 0.8 * weighted_median(breadths, weights))


def crossings(mask: np.ndarray) -> np.ndarray:
    """How many strokes each row crosses. Unlike the amount of ink, this does not depend on the pen."""
    return np.add.reduce(mask[:, 1:] > mask[:, :-1], 1, np.int16).astype(np.float32) + mask[:, 0]


def body_height(pieces: Iterable[np.ndarray], longest: int) -> float:
    """The height of the band in which level writing crosses most strokes: about that of a small letter.

    The crossings of a band of height h stay correlated over a shift of h, and half so over h / 2.
    """
    correlation = np.zeros(longest)
    for piece in pieces:
        profile = crossings(piece)
        correlation += np.correlate(np.concatenate([profile, np.zeros(longest - 1, np.float32)]), profile) / max(
            float(profile.max()), 1.0
        )
    if correlation[1] <= 0:
        return 0.0
    falling = np.minimum.accumulate(correlation[1:])
    half = (falling[0] + falling[-1]) / 2
    return 2 * float(np.interp(-half, -falling, np.arange(1, longest)))


def page_body_height(mask: np.ndarray, rough: float) -> float:
    """The body height on a level page, before its lines are known."""
    size = rough
    for _ in range(2):
        step = max(8, round(4 * size))
        strips = (mask[:, x : x + step] for x in range(0, mask.shape[1], step))
        size = float(np.clip(body_height(strips, round(3 * size) + 3), size / 2.5, size * 2.5))
    return size


def writing_size(words: Sequence[np.ndarray], rough: float) -> float:
    """The geometric mean of the body height and the distance from one stroke to the next along the line.

    Together they vary less between one writer's pages than either does alone.
    """
    height = body_height(words, round(3 * rough) + 3) or rough
    busiest = sum(float(np.sort(crossings(word))[-int(height / 3) - 1 :].mean()) for word in words)
    return float(np.sqrt(height * sum(word.shape[1] for word in words) / max(busiest, 1.0)))


def middle_row(mask: np.ndarray, size: float) -> float:
    """The centre of a word's body band."""
    bell = _bell(size / 3)
    profile = np.convolve(crossings(mask), bell)[len(bell) // 2 :][: len(mask)] ** 3
    return float(profile @ np.arange(0.5, len(profile)) / max(float(profile.sum()), 1e-9))


@lru_cache(16)
def _bell(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(round(8 * sigma + 1) | 1, sigma, cv2.CV_32F).ravel()
