"""Which way the lines run. Up from down is the sorter's question."""

import numpy as np

MOST_POINTS = 12_000


def ink_points(mask: np.ndarray) -> np.ndarray:
    """An even, repeatable sample of the ink's x and y."""
    found = np.flatnonzero(mask.view(bool))
    if len(found) > MOST_POINTS:
        found = found[np.random.default_rng(0).integers(len(found), size=MOST_POINTS)]
    return np.stack(np.divmod(found, mask.shape[1])[::-1], 1).astype(np.float32)


def banding(points: np.ndarray, angles: np.ndarray, band: float, *, wide: int = 0) -> np.ndarray:
    """How strongly the points gather in bands once the page is turned anticlockwise by each angle.

    With `wide`, gathering over more than that many bands is discounted: it is the shape of the text block.
    """
    scores = []
    for angle in np.radians(angles):
        rows = (points[:, 1] * np.float32(np.cos(angle)) - points[:, 0] * np.float32(np.sin(angle))) / np.float32(band)
        rows -= rows.min()
        whole = rows.astype(np.intp)
        part, length = rows - whole, int(whole.max()) + 2
        profile = np.bincount(whole, 1 - part, length) + np.bincount(whole + 1, part, length)
        if wide:
            profile = np.pad(profile, wide)
            profile = profile - np.convolve(profile, np.full(wide, 1 / wide), "same")
        scores.append(profile @ profile)
    return np.array(scores)


def line_angle(points: np.ndarray, size: float) -> float:
    """The turn, from -90 to 90 degrees, that makes the lines level. `size` is roughly the height of a letter."""
    points = points - points.mean(0)
    coarse = np.arange(-90, 90, 2.0)
    best = coarse[banding(points[:: len(points) // 3000 + 1], coarse, size / 2, wide=11).argmax()]
    fine = best + np.arange(-2, 2.01, 0.25)
    return float(fine[banding(points, fine, size / 4, wide=21).argmax()])
