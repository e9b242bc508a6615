"""Running the layout's small networks with OpenCV."""

import threading

import cv2
import numpy as np

from ..model_file import packaged_network
from .tiles import WIDTH

STRIDE = 8
_networks = threading.local()


def run_small_network(network: str, picture: np.ndarray) -> np.ndarray:
    """`network` is a file among the resources, and `picture` is uint8: (channels, rows, columns)."""
    loaded = vars(_networks)  # OpenCV's networks cannot be shared between threads
    if network not in loaded:
        loaded[network] = cv2.dnn.readNetFromONNX(np.frombuffer(packaged_network(network), np.uint8))
    loaded[network].setInput(np.ascontiguousarray(picture[None], np.float32) / 255)
    return np.array(loaded[network].forward()[0])


def judge_columns(network: str, tiles: np.ndarray) -> np.ndarray:
    """(columns, outputs) for every eighth column, with the tiles end to end."""
    return np.concatenate([run_small_network(network, tile[None]).reshape(-1, WIDTH // STRIDE).T for tile in tiles])
