"""Recognises what a pad, a signing service or a cropped scan did to a signature, and undoes or repeats it.

The ink of a signature is a uint8 image in which 0 is paper.
"""

import cv2
import numpy as np

from .strokes import SignatureStrokes, stroke_mask

SIDES = ("top", "right", "bottom", "left")
"""The side that comes to the top after each number of anticlockwise quarter turns."""
MIN_CUT_STROKES, MIN_CUT_STROKES_AT_EDGE = 4, 2
"""A side is cut off if this many strokes end abruptly on one straight line, or this many at the image's edge."""
MIN_ABRUPTNESS = 0.62
"""A cut's last row has at least this share of the ink of a row a little further in."""


def cut_sides(ink: np.ndarray, at_edge: tuple[bool, ...]) -> tuple[str, ...]:
    """Return the sides ("top", "right", "bottom", "left") on which a signature's strokes appear to be cut off.

    `ink` is an image of the signature, cropped tightly. `at_edge` says, for each side in that order, whether it lies on
    the border of the scan. A stroke that ends naturally fades over its last few pixels, whereas one that is cut off
    stops abruptly.
    """
    found = []
    for quarters, side in enumerate(SIDES):
        rows = np.rot90(ink, quarters)[:3].astype(int)
        runs = np.count_nonzero(np.diff(np.sign(rows[0]), prepend=0) > 0)
        enough = MIN_CUT_STROKES_AT_EDGE if at_edge[quarters] else MIN_CUT_STROKES
        if runs >= enough and rows[0].sum() >= MIN_ABRUPTNESS * rows.sum(1).max():
            found.append(side)
    return tuple(found)


def cut_like(ink: np.ndarray, sides: tuple[str, ...], share: float) -> np.ndarray:
    """Return a signature's ink with a fraction of its strokes cropped away, in equal parts from the given sides.

    Known signatures are cropped in this way to match a questioned signature that is cut off.
    """
    for quarters in map(SIDES.index, sides):
        turned = np.rot90(ink, quarters).copy()
        rows = np.nonzero(stroke_mask(turned))[0]
        turned[: int(np.quantile(rows, share / len(sides))) if len(rows) else 0] = 0
        ink = np.ascontiguousarray(np.rot90(turned, -quarters))
    return ink


def unstretched(ink: np.ndarray, stretch: float) -> np.ndarray:
    """Resize an image of a signature to undo a horizontal stretch by the factor `stretch`.

    If `stretch` is above 1, the width is divided by it. If it is below 1, the height is multiplied by it.
    """
    rows, columns = ink.shape
    size = max(1, round(columns / max(stretch, 1))), max(1, round(rows * min(stretch, 1)))
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA)


def edge_proportion(ink: np.ndarray) -> float:
    """Return the log ratio of the blur of a signature's vertical edges to that of its horizontal edges.

    Stretching an image horizontally raises this value, so it reveals a stretched signature.
    """
    across, down = (np.abs(np.diff(ink.astype(np.float32), axis=axis)) for axis in (1, 0))
    steepest = [np.percentile(each[each > 8], 97) if (each > 8).any() else 1.0 for each in (down, across)]
    return float(np.log(steepest[0] / steepest[1]))


def piece_count(strokes: SignatureStrokes) -> int:
    """Return the number of separate marks in a signature. Gaps in its strokes raise it."""
    return int(cv2.connectedComponents(strokes.mask)[0]) - 1
