"""Combines two pictures of the same size into one, as on a light box."""

from typing import Literal

import cv2
import numpy as np

from examiner_app.bench.enhancement import to_rgb
from examiner_app.layout.ink import to_grey

Blend = Literal["tinted", "plain", "difference"]
"""The ways of combining two pictures: each in its own tint, in their own colours, or only where they differ."""
LIGHT_BOX_TINTS = (0, 90, 215), (225, 40, 30)
"""The RGB colours of the lower page's ink and of the upper page's ink."""


def superimpose(lower: np.ndarray, upper: np.ndarray, blend: Blend, opacity: float) -> np.ndarray:
    """Return the two pictures blended into one RGB image, with the upper one's `opacity` from 0 to 1.

    In a "difference" blend, ink that both pictures have disappears, and the rest keeps its page's tint.
    """
    if blend == "difference":
        first, second, opacity = to_grey(lower), to_grey(upper), 1.0
        lower, upper = (cv2.bitwise_not(cv2.subtract(*pair)) for pair in ((second, first), (first, second)))
    if blend != "plain":
        lower, upper = _tinted(lower, LIGHT_BOX_TINTS[0]), _tinted(upper, LIGHT_BOX_TINTS[1])
    faded = cv2.convertScaleAbs(to_rgb(upper), alpha=opacity, beta=255 * (1 - opacity))
    return cv2.multiply(to_rgb(lower), faded, scale=1 / 255)


def _tinted(pixels: np.ndarray, tint: tuple[int, int, int]) -> np.ndarray:
    grey = to_grey(pixels)
    return cv2.merge([cv2.convertScaleAbs(grey, alpha=1 - each / 255, beta=each) for each in tint])


def paper_gain(pixels: np.ndarray) -> float:
    """Return the factor by which to multiply a page's brightness so that its paper becomes white.

    Applying it to two overlaid pages keeps their different paper shades from showing as a difference between them.
    """
    step = max(1, max(pixels.shape[:2]) // 400)
    return 255 / max(float(np.percentile(to_grey(np.ascontiguousarray(pixels[::step, ::step])), 60)), 64.0)


def apply_paper_gain(pixels: np.ndarray, gain: float) -> np.ndarray:
    """Return the image with its brightness multiplied by `gain`, and clipped to white."""
    return cv2.convertScaleAbs(pixels, alpha=gain)
