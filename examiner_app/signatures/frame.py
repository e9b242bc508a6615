"""Normalises a signature for the network: it is centred, scaled by the spread of its ink and redrawn with one pen."""

import cv2
import numpy as np

from ..layout.pen import SUPERSAMPLING, normalize_stroke_width
from .strokes import centre_and_spread, stroke_mask, typical_darkness

FRAME_ROWS, FRAME_COLUMNS = 128, 224
"""The size of the frame, which is the network's input image, in pixels."""
PART_CELL, STROKE_CELL = CELL_SIZES = 16, 8
"""The network describes square cells of two sizes, in pixels: parts of a signature, and pieces of strokes."""
DISPLACEMENT_SCALE = 113
"""Matching cells may be displaced a little. At this distance in pixels, the penalty cancels a perfect match."""
FRAME_DEVIATIONS = np.array([4.5, 5.2])
"""The frame spans this many standard deviations of the ink (across, down), which holds nearly all of it."""
MAX_STRETCH = 2.5
"""One axis is enlarged at most this many times more than the other, or a flat signature would be all tremor."""


def frame_transform(ink: np.ndarray) -> np.ndarray:
    """Return the 2 by 3 transform that centres and scales a signature into the network's input image (the frame)."""
    centre, spread = centre_and_spread(stroke_mask(ink))
    size = np.array([FRAME_COLUMNS, FRAME_ROWS])
    scale = size / (FRAME_DEVIATIONS * spread)
    scale = np.minimum(scale, MAX_STRETCH * scale.min())
    return np.column_stack([np.diag(scale), size / 2 - scale * centre])


def render_frame(ink: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Draw a signature as the network's input image, a uint8 array of shape (2, rows, columns).

    The 2 by 3 affine transform places the signature. The first channel has the strokes redrawn at one fixed width, so
    that the pen does not matter. The second has their darkness relative to the ink's typical darkness.
    """
    matrix = matrix * SUPERSAMPLING
    shrink = np.minimum(1, 1.3 * np.linalg.norm(matrix[:, :2], axis=0))
    if shrink.min() < 1:  # warping alone would skip over thin strokes
        size = np.maximum(np.rint(shrink * ink.shape[::-1]), 1).astype(int)
        matrix[:, :2] /= size / ink.shape[::-1]
        ink = cv2.resize(ink, tuple(size), interpolation=cv2.INTER_AREA)
    fine = cv2.warpAffine(ink, matrix, (SUPERSAMPLING * FRAME_COLUMNS, SUPERSAMPLING * FRAME_ROWS))
    grey = cv2.resize(fine, (FRAME_COLUMNS, FRAME_ROWS), interpolation=cv2.INTER_AREA)
    return np.stack(
        [normalize_stroke_width(stroke_mask(fine)), cv2.convertScaleAbs(grey, alpha=200 / typical_darkness(grey))]
    )


def cell_positions(cell: int) -> np.ndarray:
    """Return the centres of a grid of squares, each `cell` pixels wide, that covers the network's input image.

    The array has one (y, x) row for each square, measured from the middle of the image. The coordinates are scaled so
    that the squared distance between two centres is the penalty for matching features at those two positions.
    """
    middles = (np.indices((FRAME_ROWS // cell, FRAME_COLUMNS // cell)).reshape(2, -1).T + 0.5) * cell - (
        FRAME_ROWS / 2,
        FRAME_COLUMNS / 2,
    )
    return np.asarray(middles / DISPLACEMENT_SCALE, np.float32)
