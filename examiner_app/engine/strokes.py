"""Random hybrid strokes: the pen's steps along a word, with the jumps between pieces as pen-up steps."""

import cv2
import numpy as np

WINDOW = 100
STEP = 2.5
"""The arc length of one step, in a tile's pixels."""


def trace(ink: np.ndarray) -> np.ndarray:
    """(steps, 3): dx, dy, and 1 on paper or 0 in the air. The pieces are the ink's outlines, from left to right.

    A scan does not record the order of the strokes. Outlines need no guess at junctions, as a skeleton would.
    """
    fine = (cv2.resize(ink, None, fx=2, fy=2) > 110).view(np.uint8)
    contours, _ = cv2.findContours(fine, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    outlines = sorted((c.reshape(-1, 2) / 2 for c in contours if len(c) >= 12), key=lambda points: points[:, 0].min())
    steps, last = [np.zeros((0, 3))], np.array([0.0, len(ink) / 2])
    for outline in outlines:
        ring = np.roll(outline, -int(outline[:, 0].argmin()), axis=0)
        ring = (np.roll(ring, 1, axis=0) + ring + np.roll(ring, -1, axis=0)) / 3
        arc = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
        at = np.arange(0, arc[-1], STEP)
        points = np.stack([np.interp(at, arc, ring[:, 0]), np.interp(at, arc, ring[:, 1])], 1)
        steps.append(np.array([[*np.clip((points[0] - last) / (4 * STEP), -3, 3), 0]]))
        steps.append(np.pad(np.diff(points, axis=0) / STEP, ((0, 0), (0, 1)), constant_values=1))
        last = points[-1]
    return np.concatenate(steps).astype(np.float32)
