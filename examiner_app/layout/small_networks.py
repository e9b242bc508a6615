"""Loads and runs the small networks that layout analysis uses."""

from functools import cache

import numpy as np

from ..models.files import packaged_network
from ..models.runtime import Runtime
from .tiles import TILE_WIDTH

COLUMN_STRIDE = 8
"""The word classifier and the suitability network give one output for each strip of this many pixel columns."""
_LARGE_INPUT_PIXELS = 100_000
"""An input with this many pixels is worth several threads."""


@cache
def _runtime_for(network: str, shape: tuple[int, ...]) -> Runtime:
    """Load the network with this file name from the program's resources, for inputs of this shape."""
    large = shape[-2] * shape[-1] >= _LARGE_INPUT_PIXELS
    runtime = Runtime(packaged_network(network), threads=0 if large else 1)
    runtime.choose("cpu", {})  # A GPU rounds differently, and the words of a page must not depend on the device.
    return runtime


def run_small_network(network: str, picture: np.ndarray) -> np.ndarray:
    """Return a network's first output for one uint8 picture of shape (channels, rows, columns), without
    a batch axis.
    """
    runtime = _runtime_for(network, picture.shape)
    pixels = np.ascontiguousarray(picture[None], np.float32)
    pixels *= np.float32(1 / 255)
    return np.asarray(runtime.run(runtime.outputs, {runtime.inputs[0]: pixels})[0][0])


def predict_columns(network: str, tiles: np.ndarray) -> np.ndarray:
    """Run a network on uint8 images of handwriting, given with shape (tiles, rows, columns).

    Return the outputs for each vertical strip of `COLUMN_STRIDE` pixels, tile after tile, with shape (strips, outputs).
    """
    return np.concatenate(
        [run_small_network(network, tile[None]).reshape(-1, TILE_WIDTH // COLUMN_STRIDE).T for tile in tiles]
    )
