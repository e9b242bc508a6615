"""Running the layout's small networks."""

from functools import cache

import numpy as np

from ..model_file import packaged_network
from ..runtime import Runtime
from .tiles import WIDTH

STRIDE = 8
LARGE = 100_000
"""The pixels from which a picture is worth several threads, or the journey to a GPU."""


@cache
def small_network(network: str, shape: tuple[int, ...]) -> Runtime:
    """`network` is a file among the resources."""
    large = shape[-2] * shape[-1] >= LARGE
    runtime = Runtime(packaged_network(network), threads=0 if large else 1)
    runtime.choose("auto" if large else "cpu", {runtime.inputs[0]: np.zeros((1, *shape), np.float32)})
    return runtime


def run_small_network(network: str, picture: np.ndarray) -> np.ndarray:
    """`picture` is uint8: (channels, rows, columns)."""
    runtime = small_network(network, picture.shape)
    pixels = np.ascontiguousarray(picture[None], np.float32)
    pixels *= np.float32(1 / 255)
    return np.asarray(runtime.run(runtime.outputs, {runtime.inputs[0]: pixels})[0][0])


def judge_columns(network: str, tiles: np.ndarray) -> np.ndarray:
    """(columns, outputs) for every eighth column, with the tiles end to end."""
    return np.concatenate([run_small_network(network, tile[None]).reshape(-1, WIDTH // STRIDE).T for tile in tiles])
