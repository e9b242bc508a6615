"""Print that got into a handwritten word, as where a stamp or a typed line crosses it, found by its colour."""

from collections.abc import Callable

import cv2
import numpy as np

from ..scans.page import Page
from .geometry import apply
from .level import pixels_of
from .model import Reason
from .word_classifier import Kind, classify_words
from .words import WordPixels

Tint = Callable[[np.ndarray], np.ndarray]
"""From points to the share of the ink's absorption that falls in each colour channel, over all those points."""
DISTINCT = 0.06


def tint_reader(page: Page, from_page: np.ndarray) -> Tint | None:
    pixels, page_to_pixels = pixels_of(page)
    if pixels.ndim == 2:
        return None
    (rows, columns), to_pixels = pixels.shape[:2], page_to_pixels @ np.linalg.inv(from_page)
    paper = np.percentile(pixels[:: rows // 50 + 1, :: columns // 50 + 1], 70, axis=(0, 1)) + 10

    def tint(points: np.ndarray) -> np.ndarray:
        x, y = np.clip(apply(to_pixels, points), 0, [columns - 1, rows - 1]).astype(int).T
        absorbed = np.abs(np.log(paper / (pixels[y, x].mean(0) + 10))) + 0.02
        return np.asarray(absorbed / absorbed.sum())

    return tint


def print_by_tint(
    words: list[WordPixels], rejected: list[tuple[WordPixels, Reason]], tint: Tint, from_loose: np.ndarray, size: float
) -> list[WordPixels]:
    """Marks of `words` that have the colour of print near them and not the pen's, unless they look handwritten."""

    back = np.linalg.inv(from_loose)

    def tint_of(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        step = len(x) // 200 + 1
        return tint(apply(back, np.stack([x[::step], y[::step]], 1) + 0.5))

    printed = [word for word, reason in rejected if reason is Reason.PRINT]
    if not printed or not words:
        return []
    places = np.array([(word.x.min(), word.y.min(), word.x.max(), word.y.max()) for word in printed])
    tints = np.array([tint_of(word.x, word.y) for word in printed])
    pen = tint_of(*(np.concatenate([getattr(word, axis)[::7] for word in words]) for axis in "xy"))
    distinct, found = np.linalg.norm(tints - pen, axis=1) > DISTINCT, []
    for word in words:
        apart = np.maximum(places[:, :2] - (word.x.max(), word.y.max()), (word.x.min(), word.y.min()) - places[:, 2:])
        near = tints[distinct & (apart.max(1) < 6 * size)]
        if len(near) == 0:
            continue
        image, (left, top) = word.image, word.corner
        marks = cv2.connectedComponents(image)[1][word.y - top, word.x - left]
        alike = np.zeros(marks.max() + 1, bool)
        for mark in np.unique(marks):
            own = tint_of(word.x[marks == mark], word.y[marks == mark])
            alike[mark] = np.linalg.norm(near - own, axis=1).min() < np.linalg.norm(pen - own)
        if alike.any():
            found.append(WordPixels(word.x[alike[marks]], word.y[alike[marks]], word.line))
    evidence = classify_words([word.image for word in found], size).evidence
    return [word for word, looks in zip(found, evidence, strict=True) if looks[Kind.UPRIGHT] < np.log(0.5)]
