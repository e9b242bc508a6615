"""The size of the writing, measured from the writing itself, since a file's resolution cannot be trusted."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

import cv2
import numpy as np

from .geometry import weighted_median
from .spans import Spans


def rough_size(mask: np.ndarray) -> float:
    """The breadth of the typical connected mark, whichever way it lies. Within a factor of two of the body height."""
    # Widening mends broken strokes, whose crumbs would pass for tiny letters.
    whole = cv2.copyMakeBorder(mask, 0, mask.shape[0] % 2, 0, mask.shape[1] % 2, cv2.BORDER_CONSTANT)
    halved = (np.maximum(whole[::2], whole[1::2]).view(np.uint16) > 0).view(np.uint8)
    mended = cv2.dilate(halved, np.ones((2, 2), np.uint8))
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
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 0, cv2.BORDER_CONSTANT)
    return cv2.reduce(cv2.subtract(padded[:, 1:], padded[:, :-1]), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).ravel()


def body_height(profiles: Iterable[np.ndarray], longest: int) -> float:
    """The height of the band in which level writing crosses most strokes: about that of a small letter.

    `profiles` are the `crossings` of pieces of it. Those of a band of height h stay correlated over a shift of h, and
    half so over h / 2.
    """
    correlation, paper = np.zeros(longest), np.zeros(longest - 1, np.float32)
    for profile in profiles:
        correlation += np.correlate(np.concatenate([profile, paper]), profile) / max(float(profile.max()), 1.0)
    if correlation[1] <= 0:
        return 0.0
    falling = np.minimum.accumulate(correlation[1:])
    half = (falling[0] + falling[-1]) / 2
    return 2 * float(np.interp(-half, -falling, np.arange(1, longest)))


def page_body_height(ink: Spans, rough: float) -> float:
    """The body height on a level page, before its lines are known."""
    size, rows = rough, int(ink.y[-1]) + 1
    for _ in range(2):
        step = max(8, round(4 * size))
        entered, left = ink.start // step * rows + ink.y, ((ink.stop - 1) // step + 1) * rows + ink.y
        cells = (int(left.max()) // rows + 1) * rows
        strips = (np.bincount(entered, None, cells) - np.bincount(left, None, cells)).reshape(-1, rows).cumsum(0)
        size = float(np.clip(body_height(strips.astype(np.float32), round(3 * size) + 3), size / 2.5, size * 2.5))
    return size


def writing_size(words: Sequence[np.ndarray], rough: float) -> float:
    """The geometric mean of the body height and the distance from one stroke to the next along the line.

    Together they vary less between one writer's pages than either does alone.
    """
    profiles = [crossings(word) for word in words]
    height = body_height(profiles, round(3 * rough) + 3) or rough
    busiest = sum(fmean(sorted(profile.tolist())[-int(height / 3) - 1 :]) for profile in profiles)
    return float(np.sqrt(height * sum(word.shape[1] for word in words) / max(busiest, 1.0)))


def middle_row(mask: np.ndarray, size: float) -> float:
    """The centre of a word's body band."""
    bell = _bell(size / 3)
    profile = np.correlate(crossings(mask), bell, "full")[len(bell) // 2 :][: len(mask)]
    squares = profile * profile
    return float((squares * profile).dot(np.arange(0.5, len(profile)))) / max(float(squares.dot(profile)), 1e-9)


@lru_cache(16)
def _bell(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(round(8 * sigma + 1) | 1, sigma, cv2.CV_32F).ravel()
