"""Signatures as pictures to look at: plain, with the strokes that differ most, and one over another."""

from collections.abc import Sequence

import cv2
import numpy as np

from .copies import FAR, Fit, Trace, fits
from .finding import Signature
from .frame import COLUMNS, ROWS, STROKE, placing
from .specimen import MM_PER_INCH
from .strokes import usual_darkness

MARKED_SHARE = 0.2
"""Of the ink."""
INK, PALE, DIFFERENT = (20, 24, 32), (135, 142, 152), (214, 60, 10)
QUESTIONED, OTHER = (225, 70, 20), (10, 120, 225)
"""Orange and blue, which every eye tells apart. Where both lie, they make near black."""
DIFFERENCES = (
    "In orange, the fifth of the ink that the model finds least like any of the known signatures at that place. It "
    "shows what the model weighed. Every signature has such a fifth, a genuine one too."
)


def _inked(ink: np.ndarray, colour: np.ndarray | tuple[int, int, int]) -> np.ndarray:
    """The share of each colour of light that is left."""
    cover = np.minimum(ink / np.float32(usual_darkness(ink)), 1)[..., None]
    return np.asarray(1 - cover * (1 - np.asarray(colour, np.float32) / 255))


def plain(signature: Signature) -> np.ndarray:
    """Grey, as dark as it is on its page."""
    return cv2.bitwise_not(signature.ink)


def difference_map(signature: Signature, differences: Sequence[float]) -> np.ndarray:
    """The cells' differences, spread over the signature's own pixels."""
    cells = np.reshape(np.array(differences, np.float32), (ROWS // STROKE, -1))
    total, inked = (
        cv2.GaussianBlur(cv2.resize(each, (COLUMNS, ROWS)), (0, 0), STROKE) for each in (cells, np.sign(cells))
    )
    frame = total / (inked + 1e-6)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, placing(signature.ink), signature.ink.shape[::-1], None, flags, cv2.BORDER_REPLICATE)


def highest_share(values: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """True on the fifth of the ink where the values are highest."""
    return np.asarray((ink > 0) & (values >= np.quantile(values[ink > 0], 1 - MARKED_SHARE)))


def with_differences(signature: Signature, differences: Sequence[float]) -> np.ndarray:
    marked = highest_share(difference_map(signature, differences), signature.ink)
    return (255 * _inked(signature.ink, np.where(marked[..., None], DIFFERENT, PALE))).astype(np.uint8)


def overlay(questioned: Signature, other: Signature) -> tuple[np.ndarray, Fit]:
    """RGB: the other signature moved, turned, scaled and stretched to lie on the questioned one as well as it can."""
    (fit,) = fits(Trace(questioned.strokes), [Trace(other.strokes)], thorough=True)
    room = max(questioned.ink.shape) // 16
    ink = np.pad(questioned.ink, room)
    source = cv2.GaussianBlur(other.ink, (0, 0), 0.4 / fit.scale) if 0.05 < fit.scale < 0.7 else other.ink
    laid = cv2.warpAffine(source, fit.matrix + np.array([0, 0, room]), ink.shape[::-1])
    return (255 * _inked(ink, QUESTIONED) * _inked(laid, OTHER)).astype(np.uint8), fit


def overlay_text(fit: Fit, questioned: Signature, other: Signature) -> str:
    gap = fit.misfit / questioned.strokes.scale
    apart = f"{gap / questioned.dpi * MM_PER_INCH:.2f} mm" if questioned.dpi else f"{gap:.1f} pixels"
    size = (
        f"{fit.scale * other.dpi / questioned.dpi:.0%} of its size" if questioned.dpi and other.dpi else "the same size"
    )
    distance = f"Their centre lines lie {apart} apart on average." if fit.misfit < FAR / 2 else "They do not coincide."
    return (
        f"The questioned signature is orange, the other blue, and where both lie it is dark. The blue one was brought "
        f"to {size}, turned by {fit.turn:z.0f}° and stretched to fit. {distance}"
    )
