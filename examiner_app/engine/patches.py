"""Cuts letter-sized patches from writing, and measures how exactly one patch can be laid over another.

This is the matching step of keypoint-based copy-move detection. All lengths are in pixels at the standard writing size,
at which a small letter is about 15 pixels high.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .pooling import l2_normalize


@dataclass(frozen=True)
class PatchParameters:
    """Settings for finding small image patches, about a letter in size, and aligning them to detect exact copies."""

    half_size: tuple[int, int] = (9, 13)
    """Half the width and half the height of a patch. It holds one letter, and little of that letter's neighbours."""
    step: float = 2.0
    """The distance between the points at which a patch is sampled."""
    smoothing: float = 1.0
    """The standard deviation of the blur that hides the ragged edges of a scan."""
    keypoint_smoothing: float = 2.6
    """Keypoints are the peaks of the ink after this further blur. They lie on junctions and tight curves."""
    min_keypoint_ink: int = 75
    """The least height of such a peak, out of 255. A straight stroke or a dot stays below it."""
    steps: int = 3
    """The number of Gauss-Newton steps of an alignment."""
    stiffness: float = 0.03
    """The resistance to stretching and shearing, as a share of the patch's own curvature in those directions."""
    atlas_width: int = 2048
    """Images are packed in rows of at least this width, because OpenCV cannot sample from a very long picture."""


PATCHES = PatchParameters()
_MARGIN = 14
_GRID = np.stack(
    np.meshgrid(*(np.arange(-half, half + 0.1, PATCHES.step, dtype=np.float32) for half in PATCHES.half_size)), -1
).reshape(-1, 2)
_BASIS = np.column_stack([_GRID, np.ones(len(_GRID), np.float32)])
_MOST_SAMPLED = 32_000


@dataclass(frozen=True, eq=False)
class Patches:
    """Images of writing packed into one picture, with the keypoints around which patches are cut."""

    atlas: np.ndarray
    """The smoothed images as uint8, with 255 for ink."""
    places: np.ndarray
    """(images, 4): the x, y, width and height of each image in the atlas."""
    keypoints: np.ndarray
    """(patches, 2): the x and y of each patch's centre in the atlas."""
    owners: np.ndarray
    """(patches,): the index of the image that holds each patch."""

    @classmethod
    def of(cls, images: Sequence[np.ndarray]) -> "Patches":
        """Find the patches in uint8 images of words or lines, which have the standard size and pen width."""
        places = _packed([image.shape for image in images])
        width, height = (places[:, :2] + places[:, 2:]).max(0) + _MARGIN
        atlas, owners = np.zeros((height, width), np.uint8), np.zeros((height, width), np.int16)
        for index, (image, (x, y, across, down)) in enumerate(zip(images, places.tolist(), strict=True)):
            atlas[y : y + down, x : x + across], owners[y : y + down, x : x + across] = image, index
        atlas = cv2.GaussianBlur(atlas, (5, 5), PATCHES.smoothing)
        keypoints = _keypoints(atlas)
        return cls(atlas, places, keypoints.astype(np.float32), owners[keypoints[:, 1], keypoints[:, 0]].astype(int))

    @cached_property
    def descriptors(self) -> np.ndarray:
        """(patches, samples): unit vectors whose dot product is the correlation of two patches before any alignment."""
        return _normalized(_sample(self.atlas, self.keypoints[:, None] + _GRID))

    def misfits(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Align pairs of patches, given by their indices, by an affine transform (Lucas and Kanade's method).

        Return one minus the correlation of each pair, and the point on which each first patch's centre falls.
        """
        points = self.keypoints[first, None] + _GRID
        half = np.eye(2, dtype=np.float32) / 2
        fixed = _sample(self.atlas, points)
        slopes = [_sample(self.atlas, points + step) - _sample(self.atlas, points - step) for step in half]
        jacobian = np.concatenate([slope[:, None] * _BASIS.T for slope in slopes], 1)
        hessian = jacobian @ jacobian.swapaxes(1, 2)
        hessian += np.eye(6, dtype=np.float32) * (PATCHES.stiffness * hessian + 1)
        solver = np.linalg.inv(hessian)
        warps = np.zeros((len(first), 2, 3), np.float32)
        warps[:, :, :2], warps[:, :, 2] = np.eye(2), self.keypoints[second]
        for _ in range(PATCHES.steps):
            error = _sample(self.atlas, _BASIS @ warps.swapaxes(1, 2)) - fixed
            warps -= (solver @ (jacobian @ error[..., None])).reshape(-1, 2, 3)
        moved = _sample(self.atlas, _BASIS @ warps.swapaxes(1, 2))
        return 1 - (_normalized(fixed) * _normalized(moved)).sum(1), warps[:, :, 2]

    def nearest(self, chosen: np.ndarray, count: int) -> np.ndarray:
        """Return the indices of the `count` patches that are most like each chosen patch, with shape (chosen, count).

        Patches that overlap the chosen one are skipped. Where there are too few patches, the index is -1.
        """
        likeness, (x, y) = self.descriptors[chosen] @ self.descriptors.T, self.keypoints.T
        likeness[(np.abs(x[chosen, None] - x) < _MARGIN) & (np.abs(y[chosen, None] - y) < _MARGIN)] = -1
        best = np.empty((len(chosen), count), int)
        rows = np.arange(len(chosen))
        for column in best.T:
            found = likeness.argmax(1)
            column[:] = np.where(likeness[rows, found] > -1, found, -1)
            likeness[rows, found] = -1
        return best


def _packed(shapes: Sequence[tuple[int, ...]]) -> np.ndarray:
    limit, x, y, tallest, places = max(PATCHES.atlas_width, *(width for _, width in shapes)), 0, 0, 0, []
    for height, width in shapes:
        if x + width > limit:
            x, y, tallest = 0, y + tallest + _MARGIN, 0
        places.append((x + _MARGIN, y + _MARGIN, width, height))
        x, tallest = x + width + _MARGIN, max(tallest, height)
    return np.array(places)


def _keypoints(atlas: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(atlas.astype(np.float32), (13, 13), PATCHES.keypoint_smoothing)
    peaks = (smooth >= cv2.dilate(smooth, np.ones((5, 5), np.uint8))) & (smooth > PATCHES.min_keypoint_ink)
    return np.column_stack(np.divmod(np.flatnonzero(peaks), atlas.shape[1])[::-1])


def _sample(atlas: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the interpolated ink at points of shape (patches, samples, 2)."""
    found = np.empty(points.shape[:2], np.float32)
    for start in range(0, len(points), _MOST_SAMPLED):
        part = np.ascontiguousarray(points[start : start + _MOST_SAMPLED])
        found[start : start + _MOST_SAMPLED] = cv2.remap(atlas, part, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]
    return found


def _normalized(samples: np.ndarray) -> np.ndarray:
    return l2_normalize(samples - samples.mean(1, keepdims=True))
