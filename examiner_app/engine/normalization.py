"""Slant and width normalisation: writing is sheared and stretched to standard proportions before it is described.

Changing one's slant is the commonest disguise, and haste or a cramped space changes both slant and width. With both
taken out, the network compares the forms of the letters.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..layout.geometry import box_corners, fit_to_frame, translation_matrix
from ..layout.tiles import AVERAGE_WORD_WIDTH

DIRECTIONS = 60
"""The number of bins in the histogram of edge directions, which covers 180 degrees."""
PEN_SHARE = 0.2
"""The share of all edges that comes from the round tip of the pen, and so runs evenly in every direction. With it taken
off, the measurements follow a known shear or stretch of real pages to within about 0.01."""
SLANT_PRIOR_WORDS, WIDTH_PRIOR_WORDS = 0.2, 0.8
"""A few words say more about their letters than about their writer, so the standard proportions count as this many
average words. Each is the variance between one writer's words over the variance between writers."""
LARGEST_SLANT, LARGEST_WIDTH = 1.5, 1.1
"""The limits of the two measurements. Only ruled lines, scribbles and smeared copies go beyond them."""


@dataclass(frozen=True)
class Proportions:
    """The slant and width of some writing, measured as the shear and stretch that would make its strokes isotropic."""

    slant: float
    """The tangent of the angle by which the strokes lean to the right, on average."""
    width: float
    """The natural logarithm of the strokes' horizontal extent over their vertical extent."""

    @property
    def distortion(self) -> float:
        """The larger of the two measurements, as a fraction of the largest that can be normalised."""
        return max(abs(self.slant) / LARGEST_SLANT, abs(self.width) / LARGEST_WIDTH)

    def to_isotropic(self) -> np.ndarray:
        """Return the 3 by 3 transform that keeps areas and makes the strokes run equally in all directions."""
        squeeze = np.exp(-self.width / 2)
        return np.array([[squeeze, squeeze * self.slant, 0], [0, 1 / squeeze, 0], [0, 0, 1]])

    def correction(self) -> np.ndarray:
        """Return the 3 by 3 transform that gives this writing the standard proportions.

        It keeps areas, because the layout has already scaled the writing by the geometric mean of height and width.
        """
        return np.asarray(np.linalg.solve(STANDARD.to_isotropic(), self.to_isotropic()))


STANDARD = Proportions(slant=0.15, width=-0.28)
"""Those of an average Latin hand, so that most writing is changed little."""


def measure_proportions(words: Sequence[np.ndarray]) -> Proportions:
    """Measure the slant and relative width of the writing in some word images.

    The images must be uint8 with 255 for ink, and already normalised to the standard letter size and stroke width.
    """
    lengths = sum((_edge_lengths(word) for word in words), np.full(DIRECTIONS, 1e-6))
    lengths = np.maximum(lengths - PEN_SHARE * lengths.mean(), 1e-3 * lengths.mean())
    angles = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    tangents, found = np.stack([-np.sin(angles), np.cos(angles)]), STANDARD
    for _ in range(12):  # Each round shortens the strokes further. They are shortest when they are isotropic.
        weights = lengths / np.linalg.norm(found.to_isotropic()[:2, :2] @ tangents, axis=0)
        (xx, xy), (_, yy) = (tangents * weights) @ tangents.T
        found = Proportions(-xy / yy, np.log((xx - xy * xy / yy) / yy) / 2)
    amount = sum(word.shape[1] for word in words) / AVERAGE_WORD_WIDTH
    slant = np.average([found.slant, STANDARD.slant], weights=[amount, SLANT_PRIOR_WORDS])
    width = np.average([found.width, STANDARD.width], weights=[amount, WIDTH_PRIOR_WORDS])
    return Proportions(
        float(np.clip(slant, -LARGEST_SLANT, LARGEST_SLANT)), float(np.clip(width, -LARGEST_WIDTH, LARGEST_WIDTH))
    )


def _edge_lengths(word: np.ndarray) -> np.ndarray:
    strength, angle = cv2.cartToPolar(cv2.Scharr(word, cv2.CV_32F, 1, 0), cv2.Scharr(word, cv2.CV_32F, 0, 1))
    bins = (angle.ravel() * np.float32(DIRECTIONS / np.pi) + np.float32(0.5)).astype(np.int32)
    return np.bincount(bins, strength.ravel(), 3 * DIRECTIONS).reshape(3, DIRECTIONS).sum(0)


def transform_word(word: np.ndarray, transform: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the word after a linear transform, trimmed to its ink, and the exact 3 by 3 transform between the two."""
    transform, size = fit_to_frame(transform, box_corners((0, 0, word.shape[1], word.shape[0])))
    centred = translation_matrix(-0.5, -0.5) @ transform @ translation_matrix(0.5, 0.5)
    image = cv2.warpAffine(word, centred[:2], size, flags=cv2.INTER_CUBIC)
    x, _, width, _ = cv2.boundingRect(image)
    if not width:
        return image, transform
    left = max(x - 1, 0)
    return np.ascontiguousarray(image[:, left : x + width + 1]), translation_matrix(-left, 0) @ transform
