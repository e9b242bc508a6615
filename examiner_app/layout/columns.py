"""Running the layout's small networks, which judge every eighth column of a tile."""

import threading

import cv2
import numpy as np

from ..model_file import packaged_network
from .tiles import WIDTH

STRIDE = 8
_networks = threading.local()


def judge_columns(network: str, tiles: np.ndarray) -> np.ndarray:
    """(columns, outputs), with the tiles end to end. `network` is a file among the resources."""
    loaded = vars(_networks)  # OpenCV's networks cannot be shared between threads
    if network not in loaded:
        loaded[network] = cv2.dnn.readNetFromONNX(np.frombuffer(packaged_network(network), np.uint8))
    outputs = []
    for tile in tiles:
        loaded[network].setInput(tile[None, None].astype(np.float32) / 255)
        outputs.append(loaded[network].forward().reshape(-1, WIDTH // STRIDE).T.copy())
    return np.concatenate(outputs)
