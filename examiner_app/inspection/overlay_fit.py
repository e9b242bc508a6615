"""Lays one stretch of writing over another, and finds how far the two coincide stroke for stroke.

All lengths are in pixels at the standard writing size, at which a small letter is about 15 pixels high.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..layout.elements import Box
from ..layout.geometry import translation_matrix


@dataclass(frozen=True)
class OverlayParameters:
    """Settings for laying one piece of writing over another, to test whether it is an exact copy."""

    smoothing: float = 1.0
    """The standard deviation of the blur that hides the ragged edges of a scan."""
    reach: int = 60
    """The distance by which a match may grow to either side in one round."""
    rounds: int = 3
    """The most rounds of aligning and growing."""
    tolerance: float = 0.05
    """A column extends the match if its squared difference is below this share of its squared ink."""
    max_distortion: float = 1.25
    """The most by which the transform may stretch one direction more than another."""
    ink_per_letter: float = 55
    """The sum of the squared ink, with 1 for black, in an average small letter."""


OVERLAY = OverlayParameters()
_ECC_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 5e-4
_BORDER = 8


@dataclass(frozen=True, eq=False)
class OverlayFit:
    """The longest part over which two lines of writing match stroke for stroke, and how closely they match."""

    box: Box
    """The stretch in the first line."""
    matrix: np.ndarray
    """The 3 by 3 transform from the first line to the second."""
    misfit: float
    """The squared difference over the stretch, as a share of its squared ink. It is 0 for an exact copy."""
    letters: float
    """The amount of ink in the stretch, in average small letters."""

    @property
    def exact_letters(self) -> float:
        """The length of the match in letters, reduced where it is inexact.

        A long, fair match can thus weigh as much as a short, exact one.
        """
        return self.letters * (1 - self.misfit / OVERLAY.tolerance)


def fit_overlay(first: np.ndarray, second: np.ndarray, span: tuple[int, int], matrix: np.ndarray) -> OverlayFit | None:
    """Align part of one line of writing with another line, and extend that part as far as the strokes coincide.

    The lines are uint8 images with 255 for ink. `span` gives the start and end columns of the part in `first`. `matrix`
    is a rough 3 by 3 transform from `first` to `second`, which is refined by maximising the enhanced correlation
    coefficient (Evangelidis and Psarakis). Return None if the strokes do not coincide.
    """
    fit, (start, end) = None, span
    for _ in range(OVERLAY.rounds):
        try:
            matrix = _aligned(first, second, max(0, start), end, matrix)
        except cv2.error:  # OpenCV raises when the correlation falls instead of rising.
            return fit
        longest, shortest = np.linalg.svd(matrix[:2, :2], compute_uv=False)
        if not longest < OVERLAY.max_distortion * shortest:
            return fit
        fit = _longest_match(first, second, max(0, start - OVERLAY.reach), end + OVERLAY.reach, matrix)
        if fit is None or abs(fit.box[0] - start) + abs(fit.box[0] + fit.box[2] - end) < _BORDER:
            break
        start, end = fit.box[0], fit.box[0] + fit.box[2]
    return fit


def _seen_through(line: np.ndarray, matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return a smoothed picture, from 0 to 1, whose pixels are taken from where `matrix` puts them in the line."""
    picture = cv2.warpAffine(line, matrix[:2], (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return cv2.GaussianBlur(picture * np.float32(1 / 255), (5, 5), OVERLAY.smoothing)


def _aligned(first: np.ndarray, second: np.ndarray, start: int, end: int, matrix: np.ndarray) -> np.ndarray:
    _, top, _, height = cv2.boundingRect(first[:, start:end])
    corner = translation_matrix(start, top - 2)
    fixed = _seen_through(first, corner, max(end - start, 2), height + 4)
    window = matrix @ corner @ translation_matrix(-_BORDER, -_BORDER)
    moving = _seen_through(second, window, fixed.shape[1] + 2 * _BORDER, fixed.shape[0] + 2 * _BORDER)
    warp = translation_matrix(_BORDER, _BORDER)[:2].astype(np.float32)
    _, found = cv2.findTransformECC(fixed, moving, warp, cv2.MOTION_AFFINE, _ECC_CRITERIA, None, 1)  # type: ignore[call-overload]
    return np.asarray(window @ np.vstack([found, (0, 0, 1)]) @ np.linalg.inv(corner))


def _longest_match(
    first: np.ndarray, second: np.ndarray, start: int, end: int, matrix: np.ndarray
) -> OverlayFit | None:
    corner, size = translation_matrix(start, 0), (min(end, first.shape[1]) - start, len(first))
    own, other = _seen_through(first, corner, *size), _seen_through(second, matrix @ corner, *size)
    error, ink = ((own - other) ** 2).sum(0), (own**2 + other**2).sum(0) / 2
    # The run of columns with the greatest total gain (Kadane's maximum subarray).
    total = np.concatenate([[0], np.cumsum(OVERLAY.tolerance * ink - error)])
    right = int((total - np.minimum.accumulate(total)).argmax())
    left = int(total[: right + 1].argmin())
    x, y, width, height = cv2.boundingRect(first[:, start + left : start + right]) if right > left else (0, 0, 0, 0)
    if not width:
        return None
    amount = float(ink[left:right].sum())
    misfit = float(error[left:right].sum()) / amount
    return OverlayFit((start + left + x, y, width, height), matrix, misfit, amount / OVERLAY.ink_per_letter)
