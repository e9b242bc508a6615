"""Whether one signature is a copy of another. Nobody signs twice alike, so too exact a fit means pasted or traced.

One centre line is laid over the other by the affine map that fits best (chamfer matching), so the pen's width, the
size, a turn and a stretch make no difference.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .strokes import Strokes

POINTS = 240
ROOM = 30
"""Pixels of the distance map around the strokes."""
ANGLES = np.radians(np.arange(0, 360, 4))
STEPS = 12
FAR = 6.0
"""Pixels at the standard size. A point that is farther from the other signature counts as this far."""
HOPELESS = 4.6
"""The misfit at the start from which no copy was seen to be reached. Such pairs are not refined."""
TURNS, TOO_EXACT = (2.0, 3.0, 12.0), (0.0, 0.7, 1.25)
"""The misfit below which a signature of so many turns is taken for a copy. Plain marks fit closely by chance."""
TRACED, STANDS_OUT, LEAST_RIVALS = 1.55, 0.64, 5
"""A tracing strays more than a paste-up. It may misfit so many times as much, if that is under this share of the next
best misfit among so many signatures of one person."""


@dataclass(frozen=True, eq=False)
class Trace:
    """What fitting needs of one signature."""

    strokes: Strokes

    @cached_property
    def points(self) -> np.ndarray:
        line = self.strokes.centre_line
        return line[np.random.default_rng(0).permutation(len(line))[:POINTS]]

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The centre, and the square root of the covariance."""
        line = self.strokes.centre_line
        values, axes = np.linalg.eigh(np.cov(line.T) + np.eye(2))
        return line.mean(0), axes * np.sqrt(values) @ axes.T

    @cached_property
    def radii(self) -> np.ndarray:
        """Quantiles of the ink's distance from its centre, which no affine map changes. They pick likely copies."""
        centre, root = self._moments
        radii = np.linalg.norm((self.strokes.centre_line - centre) @ np.linalg.inv(root), axis=1)
        return np.asarray(np.quantile(radii, np.linspace(0.04, 0.96, 24)))

    def distances(self) -> np.ndarray:
        """From each pixel to the centre line. It is large, so it is not kept."""
        paper = np.ones(np.add(self.strokes.mask.shape, 2 * ROOM), np.uint8)
        x, y = self.strokes.centre_line.astype(int).T + ROOM
        paper[y, x] = 0
        return cv2.distanceTransform(paper, cv2.DIST_L2, 5)

    def starts(self, other: "Trace") -> np.ndarray:
        """(starts, 2, 3): maps from the other's points to these, at every turn, with and without a stretch."""
        (centre, root), (its_centre, its_root) = self._moments, other._moments
        cos, sin = np.cos(ANGLES), np.sin(ANGLES)
        turns = np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0)
        size = np.linalg.norm(root) / np.linalg.norm(its_root)
        linear = np.concatenate([size * turns, root @ turns @ np.linalg.inv(its_root)])
        return np.concatenate([linear, (centre - linear @ its_centre)[..., None]], 2)


@dataclass(frozen=True, eq=False)
class Fit:
    misfit: float
    """The mean distance between the two centre lines, in pixels at the standard size."""
    matrix: np.ndarray
    """2 by 3, from the other signature's own pixels to this one's."""

    @property
    def scale(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.matrix[:, :2]))))

    @property
    def turn(self) -> float:
        """Degrees anticlockwise."""
        (a, b, _), (c, d, _) = self.matrix
        return float(np.degrees(np.arctan2(b - c, a + d)))


def _at(distances: np.ndarray, points: np.ndarray) -> np.ndarray:
    places = (points + ROOM).astype(np.float32).reshape(-1, points.shape[-2], 2)
    found = cv2.remap(distances, places, None, cv2.INTER_LINEAR, borderValue=ROOM)  # type: ignore[call-overload]
    return np.asarray(found.reshape(points.shape[:-1]))


def fits(trace: Trace, others: list[Trace], *, thorough: bool = False) -> list[Fit]:
    """Each of the others laid over this one. Unless `thorough`, a pair that is plainly no copy is fitted roughly."""
    if not others:
        return []
    distances = trace.distances()
    return [_fit(trace, distances, other, thorough) for other in others]


def _fit(trace: Trace, distances: np.ndarray, other: Trace, thorough: bool) -> Fit:
    points, starts = np.column_stack([other.points, np.ones(len(other.points))]), trace.starts(other)
    costs = np.minimum(_at(distances, points[: POINTS // 3] @ starts.transpose(0, 2, 1)), 2 * FAR).mean(1)
    matrix, misfit = starts[costs.argmin()], float(costs.min())
    if thorough or misfit < HOPELESS:
        refined = [_refined(distances, points, starts[best]) for best in np.argsort(costs)[:2]]
        misfit, matrix = min(refined, key=lambda each: each[0])
        if misfit < TOO_EXACT[-1] * 2:  # a small signature fits inside any dense one, so the way back counts too
            back = cv2.transform(trace.points[None], cv2.invertAffineTransform(matrix))[0]
            misfit = (misfit + float(np.minimum(_at(other.distances(), back), FAR).mean())) / 2
    return Fit(misfit, matrix * [other.strokes.scale, other.strokes.scale, 1] / trace.strokes.scale)


def _refined(distances: np.ndarray, points: np.ndarray, matrix: np.ndarray) -> tuple[float, np.ndarray]:
    """Gauss-Newton steps, with less and less weight on the points that lie far off."""
    around = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])[:, None]
    damping = 0.02 * np.kron(np.eye(2), points.T @ points) + 1e-6 * np.eye(6)
    for reach in np.geomspace(FAR, 1.5, STEPS):
        here, right, left, below, above = _at(distances, points @ matrix.T + around)
        slopes = np.hstack([(right - left)[:, None] * points, (below - above)[:, None] * points])
        weighted = slopes.T / (1 + (here / reach) ** 2)
        matrix = matrix - np.linalg.solve(weighted @ slopes + damping, weighted @ here).reshape(2, 3)
    return float(np.minimum(_at(distances, points @ matrix.T), FAR).mean()), matrix


def copies_among(trace: Trace, others: list[Trace], *, one_signer: bool) -> dict[int, Fit]:
    """Those that fit too exactly, by position. Of one signer's, so does one that fits far better than the rest."""
    found, limit = fits(trace, others), float(np.interp(trace.strokes.turns, TURNS, TOO_EXACT))
    if one_signer and len(found) >= LEAST_RIVALS:
        second = sorted(each.misfit for each in found)[1]
        limit = max(limit, min(TRACED * limit, STANDS_OUT * second))
    return {index: fit for index, fit in enumerate(found) if fit.misfit < limit}
