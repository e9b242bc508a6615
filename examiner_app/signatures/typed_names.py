"""Recognises a name that was typed in a script font, which signing services offer in place of a signature.

A font draws a repeated letter exactly alike and on the same line. A name without a repeated letter is not recognised.
"""

import cv2
import numpy as np

from .strokes import SignatureStrokes

MIN_PROPORTION = 2.0
"""A typed name is at least this many times as wide as it is high."""
WINDOW = 0.05
"""The pieces that are compared have this share of the name's width, which is a little less than a letter."""
MIN_LIKENESS = 0.98
"""Two pieces at the same height are the same glyph if their correlation is above this."""
MAX_STRIPE_LIKENESS = 0.7
"""A piece that is more like itself than this, when moved a little in some direction, is a plain stroke."""


def is_typed(strokes: SignatureStrokes) -> bool:
    """Return whether a supposed signature was typed in a font, which shows as two identical letters on one baseline."""
    x, y, width, height = cv2.boundingRect(strokes.mask)
    if width < MIN_PROPORTION * height or height < 16:
        return False
    soft = cv2.GaussianBlur(np.pad(strokes.mask[y : y + height, x : x + width], 8).astype(np.float32), (0, 0), 1.2)
    size = max(12, round(WINDOW * width))
    top = np.convolve(soft.sum(1), np.ones(tall := min(2 * size, len(soft))), "valid").argmax()
    band = soft[top : top + tall]
    for left in range(0, band.shape[1] - 2 * size - 4, max(1, size // 4)):
        piece, rest = band[:, left : left + size], band[:, left + size + 4 :]
        if piece.mean() < 0.08 or _is_plain(piece, round(strokes.pen) + 2):
            continue
        at = int(cv2.matchTemplate(rest, piece, cv2.TM_SQDIFF).argmin())
        other = rest[:, at : at + size]
        if other.std() > 0.05 and np.corrcoef(piece.ravel(), other.ravel())[0, 1] > MIN_LIKENESS:
            return True
    return False


def _is_plain(piece: np.ndarray, step: int) -> bool:
    step = min(step, (min(piece.shape) - 3) // 2)
    likeness = cv2.matchTemplate(piece, piece[step:-step, step:-step], cv2.TM_CCOEFF_NORMED)
    return bool(max(likeness[[0, -1]].max(), likeness[:, [0, -1]].max()) > MAX_STRIPE_LIKENESS)
