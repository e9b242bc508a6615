"""Which pixels are handwriting, as a small network judges them among print, patterns, stamps and a copier's dots."""

import cv2
import numpy as np

from .small_networks import run_small_network

NETWORK = "ink.onnx"
CELL = 4
"""The network gives the pixels of each such square as one place's channels."""
TILE, OVERLAP = 768, 32
BLANK = 20
"""A tile whose greys differ by less is bare paper."""


def handwriting_in(pixels: np.ndarray, network: str = NETWORK) -> np.ndarray:
    """For each pixel, how much of it handwriting covers: 0 to 255."""
    step, (rows, columns) = TILE - 2 * OVERLAP, pixels.shape[:2]
    spare = OVERLAP + -rows % step, OVERLAP + -columns % step
    padded = cv2.copyMakeBorder(pixels, OVERLAP, spare[0], OVERLAP, spare[1], cv2.BORDER_REPLICATE)
    found = np.zeros((rows + -rows % step, columns + -columns % step), np.uint8)
    for y in range(0, rows, step):
        for x in range(0, columns, step):
            tile = np.atleast_3d(padded[y : y + TILE, x : x + TILE]).transpose(2, 0, 1)
            if max(np.ptp(channel[::2, ::2]) for channel in tile) >= BLANK:
                logits = run_small_network(network, np.broadcast_to(tile, (3, TILE, TILE)))
                logits = logits.reshape(CELL, CELL, TILE // CELL, -1).transpose(2, 0, 3, 1).reshape(TILE, TILE)
                inner = logits[OVERLAP:-OVERLAP, OVERLAP:-OVERLAP]
                found[y : y + step, x : x + step] = 127.5 * (1 + np.tanh(inner / 2))
    return np.ascontiguousarray(found[:rows, :columns])
