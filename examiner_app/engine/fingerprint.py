"""Tells a copy of a page from the same text written again, by comparing thumbnails of the words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from .crops import WordCrop
from .pooling import l2_normalize

ROWS, COLUMNS = 10, 30
"""The size of a thumbnail, in pixels."""
MIN_WORD_WIDTH = 34
"""The width in pixels of the narrowest word that is used. Anyone can write a letter or two the same way twice."""
MAX_WORDS = 4000
ALIKE = 0.8
"""The correlation above which two words may be copies. A writer occasionally repeats a word this closely."""
IDENTICAL = 0.93
"""The correlation above which a word counts as a copy without support from the positions of other words."""


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The thumbnails and positions of a document's words, by which a copy of the document is recognised."""

    thumbnails: np.ndarray
    """The thumbnails as uint8, with shape (words, ROWS * COLUMNS)."""
    places: np.ndarray
    """(words, 4): the x and y of each word's centre of ink on the upright page, and its spread in x and y."""

    @property
    def patterns(self) -> np.ndarray:
        """The word thumbnails as unit vectors, for matching.

        The mean of each pixel row is subtracted first, because all writing is dense in the middle rows.
        """
        return _patterns(self)


@lru_cache(64)  # four times the size of the thumbnails, so not kept for all of a large collection
def _patterns(fingerprint: Fingerprint) -> np.ndarray:
    images = fingerprint.thumbnails.reshape(-1, COLUMNS).astype(np.float32)
    return l2_normalize((images - np.einsum("ij->i", images)[:, None] / COLUMNS).reshape(-1, ROWS * COLUMNS))


def framed_by_moments(ink: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a thumbnail of a word, with the x and y of its centre of ink and its spread in x and y.

    The thumbnail is framed by those four moments, which a lost dot hardly changes.
    """
    moments = cv2.moments(ink)
    mass = moments["m00"] + 1e-6
    x, y = moments["m10"] / mass, moments["m01"] / mass
    across, down = np.sqrt(moments["mu20"] / mass + 1), np.sqrt(moments["mu02"] / mass + 1)
    dx, dy = 3.7 * across / columns, 4.4 * down / rows
    blurred = cv2.GaussianBlur(ink, (0, 0), 0.5 * dx + 0.3, sigmaY=0.5 * dy + 0.3, borderType=cv2.BORDER_CONSTANT)
    matrix = np.array([[dx, 0, x - dx * (columns - 1) / 2], [0, dy, y - dy * (rows - 1) / 2]])
    framed = cv2.warpAffine(blurred, matrix, (columns, rows), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return framed, np.array([x, y, across, down])


def fingerprint_of(words: Sequence[WordCrop]) -> Fingerprint:
    """Return a compact record of some words' shapes, by which another scan of the same page is recognised.

    Of very many words, an evenly spaced sample is used.
    """
    chosen = [word for word in words if word.ink.shape[1] >= MIN_WORD_WIDTH] or list(words)
    if len(chosen) > MAX_WORDS:
        chosen = [chosen[index] for index in np.arange(MAX_WORDS) * len(chosen) // MAX_WORDS]
    thumbnails, places = zip(*(framed_by_moments(word.ink, ROWS, COLUMNS) for word in chosen), strict=True)
    shifts = np.array([(*word.origin, 0, 0) for word in chosen])
    return Fingerprint(np.reshape(thumbnails, (len(chosen), -1)), (np.array(places) + shifts).astype(np.float32))


def are_duplicates(first: Fingerprint, second: Fingerprint, share: float = 0.0) -> bool:
    """Return whether one document is a copy of the other, judged by matching word images in matching positions.

    By default, a few matching words are enough. `share` raises the requirement to that fraction of the shorter
    document's words. Documents in which most word images are practically identical count as copies regardless of the
    words' positions.
    """
    few, many = sorted((first, second), key=lambda prints: len(prints.places))
    likeness = few.patterns @ many.patterns.T
    partner, best = likeness.argmax(1), likeness.max(1)
    matched = np.flatnonzero(best > ALIKE)
    if len(matched) == 0:
        return False
    here, there = few.places[matched], many.places[partner[matched]]
    if len(best) <= 3 and (best > IDENTICAL).mean() > 0.6:
        return bool(np.abs(np.log(here[:, 2] / here[:, 3] * there[:, 3] / there[:, 2])).min() < 0.1)
    agreeing = _agreeing(here[:300], there[:300])
    return (
        agreeing >= max(min(6, max(2, 0.4 * len(best))), share * min(len(best), 300)) or (best > IDENTICAL).mean() > 0.6
    )


def _agreeing(here: np.ndarray, there: np.ndarray) -> int:
    """Return the most words that one similarity transform maps onto their matches, within a third of a letter."""
    start, end = here[:, 0] + 1j * here[:, 1], there[:, 0] + 1j * there[:, 1]
    scales = there[:, 2] / here[:, 2]
    pairs = [(index, index + step) for step in (1, 3, 7) for index in range(len(start) - step)]
    most = 0
    for a, b in pairs:
        change = (end[b] - end[a]) / (start[b] - start[a] + 1e-6)
        if abs(np.angle(change)) < 0.12:
            same_size = np.abs(scales - abs(change)) < 0.06 * scales
            reach = 3 + 0.006 * np.abs(end - end[a])
            most = max(most, int((same_size & (np.abs(end[a] + change * (start - start[a]) - end) < reach)).sum()))
    return most
