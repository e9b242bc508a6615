"""Gradient direction features, which describe letter forms and drive the search by example."""

from collections.abc import Iterator

import cv2
import numpy as np

DIRECTIONS = 8


def direction_planes(ink: np.ndarray) -> Iterator[np.ndarray]:
    """Yield an image of edge strength for each of the `DIRECTIONS`, given a uint8 image of ink darkness.

    Each pixel's gradient is divided between the two nearest directions.
    """
    soft = cv2.GaussianBlur(ink / np.float32(255), (0, 0), 0.7)
    strength, angle = cv2.cartToPolar(cv2.Sobel(soft, cv2.CV_32F, 1, 0), cv2.Sobel(soft, cv2.CV_32F, 0, 1))
    angle *= DIRECTIONS / (2 * np.pi)
    for direction in range(DIRECTIONS):
        away = np.abs(angle - direction)
        yield strength * np.maximum(1 - np.minimum(away, DIRECTIONS - away), 0)
