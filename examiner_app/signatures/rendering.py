"""Renders signatures for the examiner: as scanned, with the most different strokes marked, and one over another."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..scans.page import MM_PER_INCH
from .copy_detection import MAX_DISTANCE, AffineFit, CentreLine, fit_all
from .frame import FRAME_COLUMNS, FRAME_ROWS, STROKE_CELL, frame_transform
from .signature import Cleaning, Signature
from .strokes import typical_darkness

MARKED_FRACTION = 0.2
"""The fraction of the ink that is marked as most different."""
PALE, DIFFERENT = (135, 142, 152), (214, 60, 10)
REMOVED = 245, 150, 70
QUESTIONED, OTHER = (225, 70, 20), (10, 120, 225)
"""Orange and blue, which people with colour blindness can tell apart. Where they overlap they are almost black."""
DIFFERENCES_CAPTION = (
    "Orange marks the 20% of the ink that the model finds least like the same part of the known signatures. The "
    "program always marks 20%, even in a genuine signature."
)


def _transmittance(ink: np.ndarray, colour: np.ndarray | tuple[int, int, int]) -> np.ndarray:
    """Return the fraction of red, green and blue light that remains when the ink is drawn in this colour."""
    cover = np.minimum(ink / np.float32(typical_darkness(ink)), 1)[..., None]
    return np.asarray(1 - cover * (1 - np.asarray(colour, np.float32) / 255))


def render_grey(signature: Signature) -> np.ndarray:
    """Return a grey image of the signature on white, as dark as it is on its page."""
    return cv2.bitwise_not(signature.ink)


def render_cleaning(cleaning: Cleaning) -> np.ndarray:
    """Return an RGB image of a signature's strokes in grey, with the ink that was removed around them in orange."""
    kept = (255 - cleaning.kept)[..., None] * _transmittance(cleaning.removed, REMOVED)
    return np.asarray(kept, np.uint8)


def difference_map(signature: Signature, differences: Sequence[float]) -> np.ndarray:
    """Return a heat map, with the shape of `signature.ink`, of how much each part differs from the known signatures.

    It is interpolated from `differences`, which has a value for each cell of the network's finest feature map.
    """
    cells = np.reshape(np.array(differences, np.float32), (FRAME_ROWS // STROKE_CELL, -1))
    resized = (cv2.resize(each, (FRAME_COLUMNS, FRAME_ROWS)) for each in (cells, np.sign(cells)))
    total, inked = (cv2.GaussianBlur(each, (0, 0), STROKE_CELL) for each in resized)
    frame = total / (inked + 1e-6)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        frame, frame_transform(signature.ink), signature.ink.shape[::-1], None, flags, cv2.BORDER_REPLICATE
    )


def most_different_ink(values: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Return a mask of the 20% of a signature's ink at which the heat map `values` is highest."""
    return np.asarray((ink > 0) & (values >= np.quantile(values[ink > 0], 1 - MARKED_FRACTION)))


def render_differences(signature: Signature, differences: Sequence[float]) -> np.ndarray:
    """Return an RGB image of a signature in grey, with the 20% of its ink least like the known signatures in orange.

    `differences` has one value for each cell of the network's finest feature map.
    """
    marked = most_different_ink(difference_map(signature, differences), signature.ink)
    return (255 * _transmittance(signature.ink, np.where(marked[..., None], DIFFERENT, PALE))).astype(np.uint8)


def render_overlay(questioned: Signature, other: Signature) -> tuple[np.ndarray, AffineFit]:
    """Return an RGB image of `other` laid over `questioned` by the best affine transform, and that fit."""
    (fit,) = fit_all(CentreLine(questioned.strokes), [CentreLine(other.strokes)], thorough=True)
    room = max(questioned.ink.shape) // 16
    ink = np.pad(questioned.ink, room)
    source = cv2.GaussianBlur(other.ink, (0, 0), 0.4 / fit.scale) if 0.05 < fit.scale < 0.7 else other.ink
    laid = cv2.warpAffine(source, fit.matrix + np.array([0, 0, room]), ink.shape[::-1])
    return (255 * _transmittance(ink, QUESTIONED) * _transmittance(laid, OTHER)).astype(np.uint8), fit


def overlay_caption(fit: AffineFit, questioned: Signature, other: Signature) -> str:
    """Return the caption of an overlay, which says what was done to the other signature and how well it fits."""
    gap = fit.misfit / questioned.strokes.scale
    apart = f"{gap / questioned.dpi * MM_PER_INCH:.2f} mm" if questioned.dpi else f"{gap:.1f} pixels"
    size = "the same size"
    if questioned.dpi and other.dpi:
        size = f"{fit.scale * other.dpi / questioned.dpi:.0%} of its true size"
    close = fit.misfit < MAX_DISTANCE / 2
    distance = f"The strokes of the two signatures lie {apart} apart on average." if close else "They do not coincide."
    return (
        "The questioned signature is orange and the other is blue. Where they overlap, the ink is dark. The blue "
        f"signature was scaled to {size}, rotated by {fit.turn:z.0f}° and stretched to fit. {distance}"
    )
