"""Lays word images end to end on a ribbon, and cuts the ribbon into the tiles that the networks take."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .pen import SIZE
from .size import middle_row

HEIGHT = 48
"""The height of a tile, in pixels."""
WIDTH = 128
"""The width of a tile, in pixels."""
GAP = 3
"""The blank pixels after each word on the ribbon."""
PATCH = 192
"""The side of a mosaic, in pixels."""
AVERAGE_WORD = 85
"""The length of ribbon, in pixels, that counts as one word when the amount of writing is stated."""


@dataclass(frozen=True, eq=False)
class Ribbon:
    """Words laid end to end in one long strip, which is cut into tiles."""

    tiles: np.ndarray
    """The tiles, as uint8 with shape (tiles, rows, columns)."""
    places: np.ndarray
    """The x, y, width and height of each word on the ribbon. Long ascenders and descenders reach beyond its edges."""


def ribbon_of(words: Sequence[np.ndarray], lifts: Sequence[int] | None = None) -> Ribbon:
    """Lay uint8 word images end to end, with their small letters centred vertically.

    `lifts` optionally raises each word by a number of pixels.
    """
    places = np.zeros((len(words), 4), int)
    strip = np.zeros((HEIGHT, -(-sum(word.shape[1] + GAP for word in words) // WIDTH) * WIDTH), np.uint8)
    x = 0
    for index, word in enumerate(words):
        height, width = word.shape
        y = round(HEIGHT / 2 - middle_row((word > 100).view(np.uint8), 1.2 * SIZE)) - (lifts[index] if lifts else 0)
        top, bottom = max(y, 0), min(y + height, HEIGHT)
        strip[top:bottom, x : x + width] = word[top - y : bottom - y]
        places[index] = x, y, width, height
        x += width + GAP
    return Ribbon(np.ascontiguousarray(strip.reshape(HEIGHT, -1, WIDTH).swapaxes(0, 1)), places)


def mosaic(tiles: np.ndarray) -> np.ndarray:
    """Return a square picture of tiles from all over a page, at half size. Tiles are repeated if there are too few.

    This is the input to the page branch of a format-1 model.
    """
    rows, columns = 2 * PATCH // HEIGHT, 2 * PATCH // WIDTH
    count = rows * columns
    picks = np.arange(count) * len(tiles) // count if len(tiles) > count else np.arange(count) % len(tiles)
    joined = tiles[picks].reshape(rows, columns, HEIGHT, WIDTH).swapaxes(1, 2).reshape(2 * PATCH, 2 * PATCH)
    return cv2.resize(joined, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
