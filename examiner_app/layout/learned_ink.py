"""Which pixels are handwriting, as a small network judges them among print, patterns, stamps and a copier's dots."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .ink import grey_of
from .small_networks import run_small_network

NETWORK = "ink.onnx"
CELL = 4
"""The network gives the pixels of each such square as one place's channels."""
TILE, OVERLAP = 768, 32
BLANK = 20
"""A tile whose greys differ by less is bare paper."""
HALF_COVERED = 115
EDGE_POINTS, EDGE_REACH = 1000, 12


def handwriting_in(pixels: np.ndarray, network: str = NETWORK) -> np.ndarray:
    """For each pixel, how much of it handwriting covers: 0 to 255."""
    step, (rows, columns) = TILE - 2 * OVERLAP, pixels.shape[:2]
    spare = OVERLAP + -rows % step, OVERLAP + -columns % step
    padded = cv2.copyMakeBorder(pixels, OVERLAP, spare[0], OVERLAP, spare[1], cv2.BORDER_REFLECT)
    found = np.zeros((rows + -rows % step, columns + -columns % step), np.uint8)
    for y in range(0, rows, step):
        for x in range(0, columns, step):
            own = cv2.split(pixels[y : y + step, x : x + step])
            if max(np.ptp(channel[::2]) for channel in own) >= BLANK:
                tile = np.broadcast_to(cv2.split(padded[y : y + TILE, x : x + TILE]), (3, TILE, TILE))
                logits = run_small_network(network, tile)[:, OVERLAP // CELL : -OVERLAP // CELL]
                cover = (127.5 + 127.5 * np.tanh(logits / 2)).astype(np.uint8)[..., OVERLAP // CELL : -OVERLAP // CELL]
                for place, part in enumerate(cover):
                    found[y + place // CELL : y + step : CELL, x + place % CELL : x + step : CELL] = part
    return np.ascontiguousarray(found[:rows, :columns])


def edge_width(pixels: np.ndarray, cover: np.ndarray) -> float:
    """The pixels over which the picture goes from paper to ink at the edges of this handwriting: 2 if it is sharp."""
    inner = (cover > HALF_COVERED)[EDGE_REACH:-EDGE_REACH:3, EDGE_REACH:-EDGE_REACH]
    ys, xs = np.nonzero(inner[:, 1:] != inner[:, :-1])
    if not len(ys):
        return 0.0
    step, grey = len(ys) // EDGE_POINTS + 1, grey_of(pixels)
    near = sliding_window_view(grey, (2 * EDGE_REACH + 1,) * 2)[3 * ys[::step], xs[::step]].astype(np.float32)
    middle = near[:, EDGE_REACH - 1 : EDGE_REACH + 2, EDGE_REACH - 1 : EDGE_REACH + 2]
    slopes = np.hypot((middle[:, 2] - middle[:, 0]).mean(1), (middle[..., 2] - middle[..., 0]).mean(1)) / 2
    return float(np.median(np.ptp(near, axis=(1, 2)) / (slopes + 1e-3)))
