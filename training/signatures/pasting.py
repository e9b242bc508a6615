"""Simulated paste-ups and tracings, for measuring how many of them are detected."""

import cv2
import numpy as np

from examiner_app.layout.geometry import box_corners, fit_to_frame, rotation_matrix, scaling_matrix, warp_image
from examiner_app.signatures.strokes import SignatureStrokes

from ..data.flaws import jpeg_round_trip, smooth_noise
from .augment import change_pen, simulate_photocopy

DRIFT, TREMOR = 3.0, 0.6
"""The standard deviations of a tracing pen's slow and quick departures from its model, in pixels at 300 dpi."""


def simulate_paste_up(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Simulate a signature that was copied and pasted.

    It is scaled by 0.6 to 1.5, stretched by up to 10%, rotated by up to 20°, photocopied up to twice, and compressed.
    """
    scale = float(np.exp(rng.uniform(np.log(0.6), np.log(1.5))))
    matrix = rotation_matrix(rng.uniform(-20, 20)) @ scaling_matrix(scale * rng.uniform(0.9, 1.1), scale)
    ink = warp_image(
        cv2.GaussianBlur(ink, (0, 0), 0.4 / scale),
        *fit_to_frame(matrix, box_corners((0, 0, ink.shape[1], len(ink))), 8),
    )
    for _ in range(rng.integers(3)):
        ink = simulate_photocopy(ink, rng)
    return 255 - jpeg_round_trip(255 - ink, int(rng.integers(25, 90)))


def simulate_tracing(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Redraw a signature's centre line with an even pen that strays from it by about a quarter of a millimetre."""
    strokes, line = SignatureStrokes.of(ink), np.zeros_like(ink)
    x, y = np.minimum(strokes.centre_line / strokes.scale, np.subtract(ink.shape[::-1], 1)).astype(int).T
    line[y, x] = 230
    line = cv2.GaussianBlur(cv2.dilate(line, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))), (0, 0), 0.8)
    rows, columns = (
        (places + DRIFT * smooth_noise(rng, ink.shape, 50, 50) + TREMOR * smooth_noise(rng, ink.shape, 8, 8))
        for places in np.indices(ink.shape)
    )
    return change_pen(cv2.remap(line, columns.astype(np.float32), rows.astype(np.float32), cv2.INTER_LINEAR), rng)
