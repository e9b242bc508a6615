"""Measuring how far the words that the layout found on a flawed copy differ from the strokes that were written."""

import cv2
import numpy as np

from examiner_app.engine.crops import WordCrop
from examiner_app.layout.geometry import box_corners
from examiner_app.layout.pen import SUPERSAMPLING, normalize_stroke_width

TOLERATED_LOG_SCALE = 0.25
"""An error in the log of the size up to this is not damage, because the handwriting network is trained on as much."""
TOLERATED_DEGREES = 20
"""If a word is rotated further, the layout has mistaken the direction of the lines."""


def column_damage(word: WordCrop, clean: np.ndarray) -> np.ndarray:
    """Return how much each pixel column of a word from a degraded scan differs from the original, from 0 to 1.

    `clean` is the image of the page before it was degraded.
    """
    rows, columns = word.ink.shape
    along = word.quad[1] - word.quad[0]
    if abs(np.degrees(np.arctan2(along[1], along[0]))) > TOLERATED_DEGREES:
        return np.ones(columns, np.float32)
    frame = box_corners((0, 0, columns * SUPERSAMPLING, rows * SUPERSAMPLING)).astype(np.float32)
    to_word = cv2.getPerspectiveTransform(word.quad.astype(np.float32) - 0.5, frame - 0.5)
    written = (cv2.warpPerspective(clean, to_word, (columns * SUPERSAMPLING, rows * SUPERSAMPLING)) > 120).view(
        np.uint8
    )
    # Strokes of other lines that reach into the word's frame are not missing from it.
    marks = cv2.connectedComponents(written)[1].astype(int)
    count = marks.max() + 1
    found = cv2.resize(word.ink, written.shape[::-1]) > 60
    own = np.bincount(marks[found], minlength=count) > 0.15 * np.bincount(marks.ravel(), minlength=count)
    a, b = (
        cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 0.6)
        for ink in (word.ink, normalize_stroke_width(written & own[marks]))
    )
    sums = np.stack([np.square(a - b).sum(0), (a * a + b * b).sum(0)])
    difference, total = cv2.GaussianBlur(sums, (0, 1), 7)
    scaling = max(0.0, abs(np.log(np.hypot(*along) / (columns * SUPERSAMPLING))) - TOLERATED_LOG_SCALE)
    return np.asarray(np.minimum(np.sqrt(difference / (total + 1) + scaling**2), 1), np.float32)
