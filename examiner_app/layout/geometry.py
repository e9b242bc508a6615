"""Boxes, and plane transforms as 3 by 3 matrices.

Coordinates refer to pixel edges: (0, 0) is the top left corner of the first pixel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from .elements import Box, Region, Word


@dataclass(frozen=True)
class ResamplingParameters:
    """Thresholds for rotating and scaling images."""

    rotated_ink_threshold: int = 118
    """A rotated pixel is ink above this coverage, out of 255. It is just under half so that hairlines do not break."""
    scaled_ink_threshold: float = 0.48
    """A scaled pixel is ink if more than this share of it is covered."""
    hairline_share: float = 0.3
    """A scaled pixel is also ink if it holds this share of the width of a stroke that is narrower than a pixel."""
    min_interpolated_scale: float = 0.8
    """A large image reduced by no more than this is interpolated. Averaging gives the same and is ten times slower."""
    large_image_pixels: int = 4_000_000
    """The number of pixels from which an image counts as large."""


RESAMPLING = ResamplingParameters()


def scaling_matrix(x: float, y: float) -> np.ndarray:
    """Return the transform that multiplies coordinates by `x` and `y`."""
    return np.array([[x, 0, 0], [0, y, 0], [0, 0, 1.0]])


def translation_matrix(x: float, y: float) -> np.ndarray:
    """Return the transform that moves points right by `x` and down by `y`."""
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def rotation_matrix(degrees: float) -> np.ndarray:
    """Return the transform that rotates about the origin, anticlockwise as seen on a screen."""
    cos, sin = np.round([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], 12)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def transform_points(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the points after the transform, as x and y with shape (points, 2)."""
    moved = points.reshape(-1, 2) @ matrix[:, :2].T + matrix[:, 2]
    return moved[:, :2] / moved[:, 2:]


def transform_scale(matrix: np.ndarray) -> float:
    """Return the factor by which the transform multiplies lengths near the origin."""
    return float(np.sqrt(abs(np.linalg.det(matrix / matrix[2, 2]))))


def box_corners(box: Sequence[float]) -> np.ndarray:
    """Return the four corners of an (x, y, width, height) box, clockwise from the top left, with shape (4, 2)."""
    x, y, width, height = box
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], float)


def fit_to_frame(matrix: np.ndarray, points: np.ndarray, margin: int = 0) -> tuple[np.ndarray, tuple[int, int]]:
    """Shift a transform so that it maps `points` into an image with `margin` pixels around them.

    Return the shifted transform, and that image's width and height.
    """
    moved = transform_points(matrix, points)
    low = np.floor(moved.min(0) + 1e-6) - margin
    width, height = np.maximum(np.ceil(moved.max(0) - 1e-6) + margin - low, 1).astype(int)
    return translation_matrix(*-low) @ matrix, (int(width), int(height))


def warp_image(image: np.ndarray, matrix: np.ndarray, size: tuple[int, int], *, smooth: bool = True) -> np.ndarray:
    """Return the transformed image, whose width and height are `size`. Pixels from outside `image` are 0.

    Pixels are interpolated if `smooth` is true, and otherwise copied from the nearest one.
    """
    centred = translation_matrix(-0.5, -0.5) @ matrix @ translation_matrix(0.5, 0.5)
    flags = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
    if np.abs(centred[2] - (0, 0, 1)).max() < 1e-12:
        return cv2.warpAffine(image, centred[:2], size, flags=flags)
    return cv2.warpPerspective(image, centred, size, flags=flags)


def warp_labels(labels: np.ndarray, matrix: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Return a mask or label image transformed without interpolation, with the rows and columns of `like`."""
    return warp_image(labels, matrix, (like.shape[1], like.shape[0]), smooth=False)


def resize_image(image: np.ndarray, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the image scaled by about `x` and `y`, and the exact transform after rounding to whole pixels."""
    height, width = image.shape[:2]
    size = max(1, round(width * x)), max(1, round(height * y))
    if size != (width, height):
        large = image.size >= RESAMPLING.large_image_pixels
        averaged = max(x, y) <= 1 and (min(x, y) < RESAMPLING.min_interpolated_scale or not large)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if averaged else cv2.INTER_LINEAR)
    return image, scaling_matrix(size[0] / width, size[1] / height)


def scale_mask(mask: np.ndarray, factor: float, pen: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask scaled without breaking strokes that are `pen` pixels wide, and the exact transform."""
    scaled, matrix = resize_image(mask * np.uint8(255), factor, factor)
    threshold = min(RESAMPLING.scaled_ink_threshold, RESAMPLING.hairline_share * pen * factor)
    return (scaled > 255 * threshold).view(np.uint8), matrix


def bounding_box(points: np.ndarray, width: int, height: int) -> Box:
    """Return the box around points that are pixel centres, clipped to a page of this width and height."""
    (left, top), (right, bottom) = np.floor(points.min(0)).tolist(), np.floor(points.max(0)).tolist()
    x, y = int(min(max(left, 0), width - 1)), int(min(max(top, 0), height - 1))
    return x, y, int(min(max(right, x) + 1, width)) - x, int(min(max(bottom, y) + 1, height)) - y


def enclosing_box(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that contains all the boxes."""
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(box[0] + box[2] for box in boxes) - left, max(box[1] + box[3] for box in boxes) - top


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the value below which half of the total weight lies."""
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(total, total[-1] / 2)])


def rotate_mask(mask: np.ndarray, degrees: float, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask rotated anticlockwise and cropped to `margin` pixels around its ink, and the transform."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    matrix, shape = fit_to_frame(rotation_matrix(degrees), np.concatenate(contours), margin)
    return (warp_image(mask * np.uint8(255), matrix, shape) > RESAMPLING.rotated_ink_threshold).view(np.uint8), matrix


def pairwise_iou(first: Sequence[Box], second: Sequence[Box]) -> np.ndarray:
    """Return the intersection over union of each pair of boxes, with shape (len(first), len(second))."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    low, high = np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(high - low, 0).prod(-1)
    return np.asarray(shared / np.maximum(a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared, 1))


def word_corners(word: Word, region: Region) -> np.ndarray:
    """Return the four corners of the word's mask on the original page, clockwise from the word's top left."""
    return transform_points(region.to_page, box_corners((*word.corner, word.mask.shape[1], word.mask.shape[0])))


def box_gaps(first: Sequence[Box], second: Sequence[Box] | np.ndarray) -> np.ndarray:
    """Return the horizontal and vertical gap between each pair of boxes, with shape (len(first), len(second), 2).

    Here a box is (left, top, right, bottom). A gap is negative where two boxes overlap along that axis.
    """
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    return np.asarray(np.maximum(a[..., :2] - b[..., 2:], b[..., :2] - a[..., 2:]))
