"""Synthetic signatures: a made-up name in a synthetic hand, with a flourish, and imitations of it."""

import cv2
import numpy as np

from .hand import synthetic_hand, word_paths
from .page import ink_word

NAMES = ("Sample", "Signer", "Specimen", "Example", "Maker", "Holder")
X_HEIGHT, PEN = 42, 4.2
VARIATION, SLIPS = 0.085, 0.14
"""How far a signer's strokes stray from their habit, and how far an imitator's do, in x-heights."""
TREMOR = 0.02


def _habit(writer: int, letters: np.random.Generator | None = None) -> list[np.ndarray]:
    """Return the signature's pen paths, in x-heights with y up. With `letters`, the letters get other proportions."""
    hand, rng = synthetic_hand(writer), np.random.default_rng([writer, 5])
    name = NAMES[writer % len(NAMES)]
    initial, rest = (word_paths(hand, part, letters or rng) for part in (name[0], name[1:]))
    paths = [(path - (0, 0.2)) * 1.5 for path in initial]
    paths += [path + np.array([np.concatenate(paths)[:, 0].max() + 0.1, 0]) for path in rest]
    right, along = np.concatenate(paths)[:, 0].max(), np.linspace(0, 1, 90)
    depth, swing = np.random.default_rng([writer, 7]).uniform((1.1, 0.75), (1.7, 1.0))
    x = right * (1 - swing * np.sin(along * 0.8 * np.pi) ** 2) + 0.9 * np.sin(np.minimum(along * 5, 1) * np.pi)
    return [*paths, np.column_stack([x, 0.4 - depth * along**0.45 + 0.3 * np.sin(along * 2 * np.pi)])]


def sign(writer: int, seed: int, *, imitated: bool = False) -> np.ndarray:
    """Draw a synthetic writer's signature as grey pixels at 300 dpi.

    An imitation has misshapen letters and a tremor.
    """
    rng, paths = np.random.default_rng([writer, seed, 6, imitated]), []
    stray = SLIPS if imitated else VARIATION
    waves, phases, pushes = rng.normal(0, 1.1, (2, 5)), rng.uniform(0, 7, 5), rng.normal(0, stray, (5, 2))
    shear = np.eye(2) + rng.normal(0, stray / 3, (2, 2)) * [[1, 0.4], [2, 1.5]] + [[0, 0.07], [0, 0]]
    for path in _habit(writer, rng if imitated else None):
        path = path + np.sin(path @ waves + phases) @ pushes + rng.normal(0, stray / 2, 2)
        if imitated:
            path = cv2.resize(path, (2, 3 * len(path)))
            path = path + cv2.GaussianBlur(rng.normal(0, 2.5 * TREMOR, path.shape), (1, 9), 0, sigmaY=1.6)
        paths.append(path @ shear * (X_HEIGHT, -X_HEIGHT))
    points = np.concatenate(paths)
    ink = np.zeros((np.ptp(points, axis=0)[::-1] + 80).astype(int), np.uint8)
    ink_word(ink, [path - points.min(0) + 40 for path in paths], PEN, 0.0 if imitated else 0.25, rng)
    return 255 - ink
