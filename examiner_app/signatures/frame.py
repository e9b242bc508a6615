"""What the network sees of a signature: centred, scaled by its spread, and redrawn with a standard pen."""

import cv2
import numpy as np

from ..layout.pen import FINE, standard_pen
from .strokes import centre_and_spread, strokes_in, usual_darkness

ROWS, COLUMNS = 128, 224
PART, STROKE = CELLS = 16, 8
"""The network describes squares of two sizes, in pixels: the parts of a signature, and pieces of its strokes."""
LEEWAY = 113
"""Parts of a signature shift a little. Two cells so many pixels apart would have no likeness left."""
SPREADS = np.array([4.5, 5.2])
"""The frame spans this many standard deviations of the ink across and down, which holds nearly all of it."""
MOST_STRETCH = 2.5
"""One direction is enlarged at most this much more than the other, or a flat signature would be all tremor."""


def placing(ink: np.ndarray) -> np.ndarray:
    """The 2 by 3 matrix from a signature's pixels to the frame's."""
    centre, spread = centre_and_spread(strokes_in(ink))
    size = np.array([COLUMNS, ROWS])
    scale = size / (SPREADS * spread)
    scale = np.minimum(scale, MOST_STRETCH * scale.min())
    return np.column_stack([np.diag(scale), size / 2 - scale * centre])


def framed(ink: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """uint8, (2, ROWS, COLUMNS): the strokes in the standard pen, and their darkness against the pen's usual."""
    matrix = matrix * FINE
    shrink = np.minimum(1, 1.3 * np.linalg.norm(matrix[:, :2], axis=0))
    if shrink.min() < 1:  # warping alone would skip over thin strokes
        size = np.maximum(np.rint(shrink * ink.shape[::-1]), 1).astype(int)
        matrix[:, :2] /= size / ink.shape[::-1]
        ink = cv2.resize(ink, tuple(size), interpolation=cv2.INTER_AREA)
    fine = cv2.warpAffine(ink, matrix, (FINE * COLUMNS, FINE * ROWS))
    grey = cv2.resize(fine, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
    return np.stack([standard_pen(strokes_in(fine)), cv2.convertScaleAbs(grey, alpha=200 / usual_darkness(grey))])


def cell_places(cell: int) -> np.ndarray:
    """(cells, 2), scaled so that the square of two cells' distance is what it takes off their likeness."""
    middles = (np.indices((ROWS // cell, COLUMNS // cell)).reshape(2, -1).T + 0.5) * cell - (ROWS / 2, COLUMNS / 2)
    return np.asarray(middles / LEEWAY, np.float32)
