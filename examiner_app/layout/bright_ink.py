"""Finds writing in a bright colour, such as orange, which the ink network would take for a highlighter's marks."""

from collections.abc import Sequence

import numpy as np

from ..scans.page import Page
from .binarization import handwriting_pixels
from .geometry import transform_points, warp_image
from .ink import to_grey
from .orientation import OrientedRegion
from .words import WordInk, paint_words

MIN_CHROMA = 60
"""A pixel is coloured if its channels differ by this much, out of 255."""
MIN_BRIGHTNESS = 130
"""A coloured pixel is bright if its grey level is at least this."""
MIN_BRIGHT_SHARE = 0.85
"""A word is in bright ink if this share of its pixels is. A highlighted word has dark pixels too."""


def bright_writing(page: Page, parts: Sequence[OrientedRegion]) -> np.ndarray | None:
    """Return a mask of the words written in a bright colour, such as orange, or None if the page has none.

    The mask is 255 on their ink, and has the shape of the image that `handwriting_pixels` returns for the page.
    """
    pixels, to_pixels = handwriting_pixels(page)
    found, (rows, columns) = None, pixels.shape[:2]

    def is_bright(word: WordInk, matrix: np.ndarray) -> bool:
        x, y = transform_points(matrix, word.spans.ends() + 0.5).reshape(-1, 2, 2).mean(1).astype(int).T
        colours = pixels[y.clip(0, rows - 1), x.clip(0, columns - 1)]
        bright = (np.ptp(colours, axis=1) > MIN_CHROMA) & (to_grey(colours[None])[0] > MIN_BRIGHTNESS)
        return bool(bright.mean() > MIN_BRIGHT_SHARE)

    for part in parts if pixels.ndim == 3 else ():
        matrix = to_pixels @ part.to_page
        if words := [word for word in part.upright.words if is_bright(word, matrix)]:
            paint_words(mask := np.zeros_like(part.upright.mask), words, 255)
            on_page = warp_image(mask, matrix, (columns, rows))
            found = on_page if found is None else np.maximum(found, on_page)
    return found
