"""Words laid end to end on a ribbon, and cut into tiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .pen import SIZE
from .size import middle_row

HEIGHT, WIDTH = 48, 128
GAP = 3
PATCH = 192
AVERAGE_WORD = 85
"""The length of ribbon that counts as one word of writing."""


@dataclass(frozen=True, eq=False)
class Ribbon:
    tiles: np.ndarray
    """(tiles, HEIGHT, WIDTH), uint8."""
    places: np.ndarray
    """x, y, width and height of each word on the ribbon. Long ascenders and descenders reach beyond it."""


def ribbon_of(words: Sequence[np.ndarray], lifts: Sequence[int] | None = None) -> Ribbon:
    """Each word is centred on its body band, then raised by its lift."""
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
    """What the page branch of a format-1 model sees: tiles from all over the page, at half size, repeated if few."""
    rows, columns = 2 * PATCH // HEIGHT, 2 * PATCH // WIDTH
    count = rows * columns
    picks = np.arange(count) * len(tiles) // count if len(tiles) > count else np.arange(count) % len(tiles)
    joined = tiles[picks].reshape(rows, columns, HEIGHT, WIDTH).swapaxes(1, 2).reshape(2 * PATCH, 2 * PATCH)
    return cv2.resize(joined, (PATCH, PATCH), interpolation=cv2.INTER_AREA)
