"""Redraws words at a standard size and stroke width, so that the networks see the writer's habits and not the pen."""

from dataclasses import dataclass

import cv2
import numpy as np

from .geometry import scale_mask

STANDARD_SIZE = 15
"""The writing size in a tile, in pixels. Average handwriting has this size at 150 dpi."""
SUPERSAMPLING = 2
"""Strokes are redrawn at this multiple of a tile's resolution."""
STANDARD_STROKE_WIDTH = 2.3
"""The mean stroke width in a tile, in pixels."""
WORD_BORDER = 4
"""The blank border around a word into which its strokes can grow, in supersampled pixels."""
_NEIGHBOURHOOD = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class PenParameters:
    """Limits on how far the edges of a stroke move, in supersampled pixels."""

    min_half_width: float = 1.3
    """No stroke is thinned below this distance from its centre to its edge, so that hairlines do not break."""
    hairline_growth: float = 0.3
    """While other strokes are thinned, the edges of a finer stroke move outwards by up to this distance."""
    max_growth: float = 2.0
    """The greatest distance by which an edge moves outwards, which keeps it inside the word's border."""


PEN = PenParameters()


def normalize_size(mask: np.ndarray, size: float, pen: float) -> np.ndarray:
    """Rescale a word's mask to a fixed writing size, and add a blank border.

    The fixed size is twice that of the networks' input, because `normalize_stroke_width` halves it afterwards. `size`
    and `pen` are the writing size and the stroke width, in the pixels of `mask`.
    """
    fine, _ = scale_mask(mask, STANDARD_SIZE * SUPERSAMPLING / size, pen)
    return cv2.copyMakeBorder(fine, WORD_BORDER, WORD_BORDER, WORD_BORDER, WORD_BORDER, cv2.BORDER_CONSTANT)


def normalize_stroke_width(mask: np.ndarray) -> np.ndarray:
    """Redraw a word mask from `normalize_size` with the standard stroke width, and halve its resolution.

    The result is uint8, with 0 for paper and 255 for ink. Every edge moves by the same distance, so a stroke still
    swells and tapers as it did. Hairlines are never broken.
    """
    mask = cv2.copyMakeBorder(
        mask, 0, -mask.shape[0] % SUPERSAMPLING, 0, -mask.shape[1] % SUPERSAMPLING, cv2.BORDER_CONSTANT
    )
    depth, ink = signed_edge_distance(mask), mask.astype(np.float32)
    excess = (_stroke_width(ink) - STANDARD_STROKE_WIDTH * SUPERSAMPLING) / 2
    ridge = cv2.max(cv2.dilate(depth, _NEIGHBOURHOOD) - PEN.min_half_width, -PEN.hairline_growth * ink)
    depth += 0.5

    def thinned(by: float) -> np.ndarray:
        return cv2.threshold(depth - _at_most(ridge, by), 0, 0, cv2.THRESH_TOZERO)[1]

    # Junctions and closed loops make the first estimate slightly wrong, so it is corrected once.
    excess += min(max((_stroke_width(_at_most(thinned(excess), 1)) - STANDARD_STROKE_WIDTH * SUPERSAMPLING) / 2, -1), 1)
    drawn = _at_most(thinned(max(excess, -PEN.max_growth)), 1)
    return cv2.convertScaleAbs(
        cv2.resize(drawn, None, fx=1 / SUPERSAMPLING, fy=1 / SUPERSAMPLING, interpolation=cv2.INTER_AREA), alpha=255
    )


def signed_edge_distance(mask: np.ndarray) -> np.ndarray:
    """Return each pixel's smoothed distance to the nearest stroke edge, which is positive in ink and
    negative on paper.
    """
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    depth -= _at_most(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3), 6)
    depth += np.float32(0.5) - mask
    return cv2.GaussianBlur(depth, (3, 3), 0.75)


def _at_most(values: np.ndarray, limit: float) -> np.ndarray:
    """Return `np.minimum(values, limit)`, computed several times faster."""
    return cv2.threshold(values, limit, 0, cv2.THRESH_TRUNC)[1]


def _stroke_width(ink: np.ndarray) -> float:
    slope = cv2.magnitude(cv2.Sobel(ink, cv2.CV_32F, 1, 0), cv2.Sobel(ink, cv2.CV_32F, 0, 1))
    return 16 * cv2.norm(ink, cv2.NORM_L1) / max(cv2.norm(slope, cv2.NORM_L1), 1.0)
