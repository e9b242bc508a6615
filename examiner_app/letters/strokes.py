"""How much edge runs each way at each pixel, from which letter forms are described."""

from collections.abc import Iterator

import cv2
import numpy as np

DIRECTIONS = 8


def direction_planes(ink: np.ndarray) -> Iterator[np.ndarray]:
    """Each edge is shared between the two nearest directions."""
    soft = cv2.GaussianBlur(ink / np.float32(255), (0, 0), 0.7)
    strength, angle = cv2.cartToPolar(cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1))
    angle *= DIRECTIONS / (2 * np.pi)
    for direction in range(DIRECTIONS):
        away = np.abs(angle - direction)
        yield strength * np.maximum(1 - np.minimum(away, DIRECTIONS - away), 0)
