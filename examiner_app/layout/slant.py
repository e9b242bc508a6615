"""Estimates the slant of writing as the shear that gathers its ink into the sharpest columns."""

from collections.abc import Sequence

import numpy as np

SHEARS = np.linspace(-1.0, 1.4, 25)
"""The tangents of the slants that are tried by default, from 45 degrees backward to 54 degrees forward."""
_MAX_POINTS = 20_000
"""No further words are added once this many ink pixels have been collected, which bounds the time."""


def shear_of(words: Sequence[np.ndarray], shears: np.ndarray = SHEARS) -> float:
    """Return the tangent of the strokes' lean to the right. `words` are level images that are non-zero on ink."""
    points, left = [], 0
    for word in words:
        y, x = np.nonzero(word)
        points.append(np.stack([x + left + 2 * len(word), y - len(word) / 2]))
        left += word.shape[1] + 4 * len(word)
        if sum(part.shape[1] for part in points) > _MAX_POINTS:
            break
    x, y = np.concatenate(points, 1)
    # Random offsets of less than a pixel remove the advantage of the shears that keep pixels on the grid.
    x = x + np.random.default_rng(0).random(len(x))
    sharpness = np.array([np.square(np.bincount((x + shear * y).astype(int))).sum() for shear in shears], float)
    weights = np.maximum(sharpness - sharpness.max() + 0.2 * np.ptp(sharpness), 0)
    return float(np.average(shears, weights=weights)) if weights.any() else 0.0
