"""Redrawing a word with the standard pen, so that the network sees the hand and not the nib."""

import cv2
import numpy as np

from .geometry import scaled_mask

SIZE = 15
"""The size of the writing in a tile, in pixels. An average hand has this size at 150 dpi."""
FINE = 2
"""Strokes are redrawn at this many times the tile's resolution."""
STROKE = 2.3
"""The mean stroke width in a tile."""
MARGIN = 4
"""The paper around a word at the fine resolution, for strokes to grow into."""
HAIRLINE, LEAST_GROWTH, MOST_GROWTH = 1.3, 0.3, 2.0
"""In fine pixels. No stroke is thinned below the first depth, and the edges of a finer one move out by the second."""
_AROUND = np.ones((5, 5), np.uint8)


def at_fine_size(mask: np.ndarray, size: float, pen: float) -> np.ndarray:
    """A word whose writing has this size and pen width, scaled to the fine resolution and given its margin."""
    fine, _ = scaled_mask(mask, SIZE * FINE / size, pen)
    return cv2.copyMakeBorder(fine, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)


def standard_pen(mask: np.ndarray) -> np.ndarray:
    """A word at the fine resolution, widened or thinned to the standard stroke and reduced to a tile's resolution.

    Every edge moves by the same distance, so a stroke still swells and tapers as it did. Hairlines are never cut.
    """
    mask = cv2.copyMakeBorder(mask, 0, -mask.shape[0] % FINE, 0, -mask.shape[1] % FINE, cv2.BORDER_CONSTANT)
    depth, ink = depth_in_ink(mask), mask.astype(np.float32)
    spare = (_width(ink) - STROKE * FINE) / 2
    ridge = cv2.max(cv2.dilate(depth, _AROUND) - HAIRLINE, -LEAST_GROWTH * ink)
    depth += 0.5

    def thinned(by: float) -> np.ndarray:
        return cv2.threshold(depth - _at_most(ridge, by), 0, 0, cv2.THRESH_TOZERO)[1]

    # Junctions and closed loops make the first guess a little off.
    spare += min(max((_width(_at_most(thinned(spare), 1)) - STROKE * FINE) / 2, -1), 1)
    drawn = _at_most(thinned(max(spare, -MOST_GROWTH)), 1)
    return cv2.convertScaleAbs(
        cv2.resize(drawn, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA), alpha=255
    )


def depth_in_ink(mask: np.ndarray) -> np.ndarray:
    """The distance to the nearest edge of a stroke: positive in ink, negative on paper, and smooth."""
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    depth -= _at_most(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3), 6)
    depth += np.float32(0.5) - mask
    return cv2.GaussianBlur(depth, (3, 3), 0.75)


def _at_most(values: np.ndarray, limit: float) -> np.ndarray:
    """Several times as fast as `np.minimum`."""
    return cv2.threshold(values, limit, 0, cv2.THRESH_TRUNC)[1]


def _width(ink: np.ndarray) -> float:
    slope = cv2.magnitude(cv2.Sobel(ink, cv2.CV_32F, 1, 0), cv2.Sobel(ink, cv2.CV_32F, 0, 1))
    return 16 * cv2.norm(ink, cv2.NORM_L1) / max(cv2.norm(slope, cv2.NORM_L1), 1.0)
