"""Runs the ink network, which tells handwriting from print, patterns, stamps and copier dots, pixel by pixel."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .ink import to_grey
from .small_networks import run_small_network

INK_NETWORK = "ink.onnx"
INK_CELL_SIDE = 4
"""The network has one output position for each square of this many pixels a side, and one channel for each pixel."""
INK_TILE_SIDE = 768
"""The side of the square tiles that the network is given, in pixels."""
COVERAGE_THRESHOLD = 115
"""A pixel is ink if its coverage is above this, out of 255."""
_TILE_OVERLAP = 32
"""The border of each tile, in pixels, that only gives context. Its output is discarded."""
_BLANK_TILE_RANGE = 20
"""A tile whose values differ by less than this is blank paper, and is skipped."""
_EDGE_SAMPLES = 1000
"""The most stroke edges at which blur is measured."""
_EDGE_RADIUS = 12
"""The distance from a stroke's edge, in pixels, within which the contrast is measured."""


def predict_ink_coverage(pixels: np.ndarray, network: str = INK_NETWORK) -> np.ndarray:
    """Return how much of each pixel handwriting covers, from 0 to 255, as uint8 with shape (rows, columns).

    `pixels` is a grey or RGB image, and `network` names a file among the program's resources.
    """
    step, (rows, columns) = INK_TILE_SIDE - 2 * _TILE_OVERLAP, pixels.shape[:2]
    spare = _TILE_OVERLAP + -rows % step, _TILE_OVERLAP + -columns % step
    padded = cv2.copyMakeBorder(pixels, _TILE_OVERLAP, spare[0], _TILE_OVERLAP, spare[1], cv2.BORDER_REFLECT)
    found = np.zeros((rows + -rows % step, columns + -columns % step), np.uint8)
    inner = slice(_TILE_OVERLAP // INK_CELL_SIDE, -_TILE_OVERLAP // INK_CELL_SIDE)
    for y in range(0, rows, step):
        for x in range(0, columns, step):
            own = cv2.split(pixels[y : y + step, x : x + step])
            if max(np.ptp(channel[::2]) for channel in own) >= _BLANK_TILE_RANGE:
                tile = np.broadcast_to(
                    cv2.split(padded[y : y + INK_TILE_SIDE, x : x + INK_TILE_SIDE]), (3, INK_TILE_SIDE, INK_TILE_SIDE)
                )
                logits = run_small_network(network, tile)[:, inner]
                coverage = (127.5 + 127.5 * np.tanh(logits / 2)).astype(np.uint8)[..., inner]
                for place, part in enumerate(coverage):
                    found[
                        y + place // INK_CELL_SIDE : y + step : INK_CELL_SIDE,
                        x + place % INK_CELL_SIDE : x + step : INK_CELL_SIDE,
                    ] = part
    return np.ascontiguousarray(found[:rows, :columns])


def edge_width(pixels: np.ndarray, coverage: np.ndarray) -> float:
    """Return the median distance in pixels over which the picture changes from paper to ink at a stroke's edge.

    `coverage` is the ink network's output for `pixels`. A sharp picture gives about 2.
    """
    inner = (coverage > COVERAGE_THRESHOLD)[_EDGE_RADIUS:-_EDGE_RADIUS:3, _EDGE_RADIUS:-_EDGE_RADIUS]
    ys, xs = np.nonzero(inner[:, 1:] != inner[:, :-1])
    if not len(ys):
        return 0.0
    step, grey = len(ys) // _EDGE_SAMPLES + 1, to_grey(pixels)
    near = sliding_window_view(grey, (2 * _EDGE_RADIUS + 1,) * 2)[3 * ys[::step], xs[::step]].astype(np.float32)
    middle = near[:, _EDGE_RADIUS - 1 : _EDGE_RADIUS + 2, _EDGE_RADIUS - 1 : _EDGE_RADIUS + 2]
    slopes = np.hypot((middle[:, 2] - middle[:, 0]).mean(1), (middle[..., 2] - middle[..., 0]).mean(1)) / 2
    return float(np.median(np.ptp(near, axis=(1, 2)) / (slopes + 1e-3)))
