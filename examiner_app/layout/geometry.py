"""Plane transforms as 3 by 3 matrices. They act on pixel edges: (0, 0) is the top left corner of the first pixel."""

from collections.abc import Sequence

import cv2
import numpy as np

from .model import Box, Region, Word

COVERED = 118
"""Of 255: how much of a turned pixel ink must cover. Just under half, so that hairlines do not break."""
NEARLY_HALF, OF_A_HAIRLINE = 0.48, 0.3
"""A scaled pixel is ink if it is so far covered, or holds this much of a stroke that is narrower than it."""
SLIGHTLY, MANY_PIXELS = 0.8, 4_000_000
"""A whole page that is reduced to no less than this is interpolated. Averaging gives the same, ten times as slowly."""


def scaling(x: float, y: float) -> np.ndarray:
    return np.array([[x, 0, 0], [0, y, 0], [0, 0, 1.0]])


def shift(x: float, y: float) -> np.ndarray:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def turning(degrees: float) -> np.ndarray:
    """Anticlockwise as seen on a screen."""
    cos, sin = np.round([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], 12)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def apply(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    moved = points.reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
    return moved[:, :2] / moved[:, 2:]


def scale_of(matrix: np.ndarray) -> float:
    """By how much lengths grow, near the origin."""
    return float(np.sqrt(abs(np.linalg.det(matrix / matrix[2, 2]))))


def corners(box: tuple[float, float, float, float]) -> np.ndarray:
    x, y, width, height = box
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], float)


def framed(matrix: np.ndarray, points: np.ndarray, margin: int = 0) -> tuple[np.ndarray, tuple[int, int]]:
    """`matrix`, shifted so that `points` land in an image, and that image's width and height."""
    moved = apply(matrix, points)
    low = np.floor(moved.min(0) + 1e-6) - margin
    width, height = np.maximum(np.ceil(moved.max(0) - 1e-6) + margin - low, 1).astype(int)
    return shift(*-low) @ matrix, (int(width), int(height))


def warp(image: np.ndarray, matrix: np.ndarray, size: tuple[int, int], *, smooth: bool = True) -> np.ndarray:
    """Whatever falls outside `image` is 0."""
    centred = shift(-0.5, -0.5) @ matrix @ shift(0.5, 0.5)
    flags = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
    if np.abs(centred[2] - (0, 0, 1)).max() < 1e-12:
        return cv2.warpAffine(image, centred[:2], size, flags=flags)
    return cv2.warpPerspective(image, centred, size, flags=flags)


def resize(image: np.ndarray, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
    """The image scaled by about `x` and `y`, and the exact transform."""
    height, width = image.shape[:2]
    size = max(1, round(width * x)), max(1, round(height * y))
    if size != (width, height):
        averaged = max(x, y) <= 1 and (min(x, y) < SLIGHTLY or image.size < MANY_PIXELS)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if averaged else cv2.INTER_LINEAR)
    return image, scaling(size[0] / width, size[1] / height)


def scaled_mask(mask: np.ndarray, factor: float, pen: float) -> tuple[np.ndarray, np.ndarray]:
    """The mask scaled so that strokes of this width do not break, and the transform."""
    scaled, matrix = resize(mask * np.uint8(255), factor, factor)
    return (scaled > 255 * min(NEARLY_HALF, OF_A_HAIRLINE * pen * factor)).view(np.uint8), matrix


def bounding_box(points: np.ndarray, width: int, height: int) -> Box:
    """The box around pixel centres, kept inside the page."""
    (left, top), (right, bottom) = np.floor(points.min(0)).tolist(), np.floor(points.max(0)).tolist()
    x, y = int(min(max(left, 0), width - 1)), int(min(max(top, 0), height - 1))
    return x, y, int(min(max(right, x) + 1, width)) - x, int(min(max(bottom, y) + 1, height)) - y


def around(boxes: Sequence[Box]) -> Box:
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(box[0] + box[2] for box in boxes) - left, max(box[1] + box[3] for box in boxes) - top


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(total, total[-1] / 2)])


def turned_mask(mask: np.ndarray, degrees: float, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The mask turned anticlockwise and cropped to its ink and a margin, and the transform."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    matrix, shape = framed(turning(degrees), np.concatenate(contours), margin)
    return (warp(mask * np.uint8(255), matrix, shape) > COVERED).view(np.uint8), matrix


def overlaps(first: Sequence[Box], second: Sequence[Box]) -> np.ndarray:
    """For each pair of boxes, the area that they share over the area that they cover."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    low, high = np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(high - low, 0).prod(-1)
    return np.asarray(shared / np.maximum(a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared, 1))


def outline(word: Word, region: Region) -> np.ndarray:
    """The corners of the word's mask on the untouched page, clockwise from its top left."""
    return apply(region.to_page, corners((*word.corner, word.mask.shape[1], word.mask.shape[0])))


def distances(first: Sequence[Box], second: Sequence[Box] | np.ndarray) -> np.ndarray:
    """For each pair, the paper between them across and down. Each is given by its left, top, right and bottom."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    return np.asarray(np.maximum(a[..., :2] - b[..., 2:], b[..., :2] - a[..., 2:]))
