"""Lays word images end to end on a ribbon, and cuts the ribbon into the tiles that the networks take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .pen import STANDARD_SIZE
from .size import centre_row

TILE_HEIGHT = 48
"""The height of a tile, in pixels."""
TILE_WIDTH = 128
"""The width of a tile, in pixels."""
RIBBON_GAP = 3
"""The blank pixels after each word on the ribbon."""
AVERAGE_WORD_WIDTH = 85
"""The length of ribbon, in pixels, that counts as one word when the amount of writing is stated."""


@dataclass(frozen=True, eq=False)
class Ribbon:
    """Word images laid end to end in one long strip, which is cut into the fixed-size tiles that the networks take."""

    tiles: np.ndarray
    """The tiles, as uint8 with shape (tiles, rows, columns)."""
    places: np.ndarray
    """The x, y, width and height of each word on the ribbon. Long ascenders and descenders reach beyond its edges."""


def build_ribbon(words: Sequence[np.ndarray], lifts: Sequence[int] | None = None) -> Ribbon:
    """Lay uint8 word images end to end, with their small letters centred vertically.

    `lifts` optionally raises each word by a number of pixels.
    """
    places = np.zeros((len(words), 4), int)
    strip = np.zeros(
        (TILE_HEIGHT, -(-sum(word.shape[1] + RIBBON_GAP for word in words) // TILE_WIDTH) * TILE_WIDTH), np.uint8
    )
    x = 0
    for index, word in enumerate(words):
        height, width = word.shape
        y = round(TILE_HEIGHT / 2 - centre_row((word > 100).view(np.uint8), 1.2 * STANDARD_SIZE)) - (
            lifts[index] if lifts else 0
        )
        top, bottom = max(y, 0), min(y + height, TILE_HEIGHT)
        strip[top:bottom, x : x + width] = word[top - y : bottom - y]
        places[index] = x, y, width, height
        x += width + RIBBON_GAP
    return Ribbon(np.ascontiguousarray(strip.reshape(TILE_HEIGHT, -1, TILE_WIDTH).swapaxes(0, 1)), places)
