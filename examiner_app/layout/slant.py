"""The slant of writing: the shear that gathers its ink into the sharpest columns."""

from collections.abc import Sequence

import numpy as np

SHEARS = np.linspace(-1.0, 1.4, 25)
"""From 45 degrees backward to 54 forward."""
MOST_POINTS = 20_000


def shear_of(words: Sequence[np.ndarray], shears: np.ndarray = SHEARS) -> float:
    """The tangent of the strokes' lean to the right. `words` are level, and not 0 where there is ink."""
    points, left = [], 0
    for word in words:
        y, x = np.nonzero(word)
        points.append(np.stack([x + left + 2 * len(word), y - len(word) / 2]))
        left += word.shape[1] + 4 * len(word)
        if sum(part.shape[1] for part in points) > MOST_POINTS:
            break
    x, y = np.concatenate(points, 1)
    # Without a random share of a pixel, the shears that keep pixels on the grid would win.
    x = x + np.random.default_rng(0).random(len(x))
    sharpness = np.array([np.square(np.bincount((x + shear * y).astype(int))).sum() for shear in shears], float)
    weights = np.maximum(sharpness - sharpness.max() + 0.2 * np.ptp(sharpness), 0)
    return float(np.average(shears, weights=weights)) if weights.any() else 0.0
