"""Detects that one signature is a copy of another. Nobody signs exactly alike twice, so a close fit means a copy.

One centre line is laid over the other by the best-fitting affine transform (chamfer matching), so pen width, size,
rotation and stretching make no difference. Distances are in pixels at the standard size of `SignatureStrokes`.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .strokes import SignatureStrokes

SAMPLED_POINTS = 240
"""The number of points that are sampled from a centre line for fitting."""
MAP_MARGIN = 30
"""The margin of the distance map around the strokes, in pixels."""
START_ANGLES = np.radians(np.arange(0, 360, 4))
"""The rotations from which a fit is started, in radians."""
REFINEMENT_STEPS = 12
"""The number of Gauss-Newton steps in a refinement."""
MAX_DISTANCE = 6.0
"""A point's distance from the other signature is capped at this many pixels."""
MAX_START_MISFIT = 4.6
"""A pair whose starting misfit is above this is not refined. No copy was seen to start so far off."""
LIMIT_TURNS, MISFIT_LIMITS = (2.0, 3.0, 12.0), (0.0, 0.7, 1.25)
"""A signature with these numbers of turns is taken for a copy below these misfits, with interpolation between.

The limit is lower for a simple mark, because simple marks fit closely by chance.
"""
TRACING_FACTOR = 1.55
"""A tracing strays more than a pasted copy, so it may have this multiple of the misfit limit."""
TRACING_CONTRAST = 0.64
"""That applies only if its misfit is below this fraction of the second best among one person's references."""
MIN_TRACING_REFERENCES = 5
"""It also requires at least this many references of that person."""


@dataclass(frozen=True, eq=False)
class CentreLine:
    """A signature's centre line, prepared for fitting to another."""

    strokes: SignatureStrokes

    @cached_property
    def points(self) -> np.ndarray:
        """(points, 2): a repeatable random sample of the centre line."""
        line = self.strokes.centre_line
        return line[np.random.default_rng(0).permutation(len(line))[:SAMPLED_POINTS]]

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The centroid of the centre line, and the square root of its covariance."""
        line = self.strokes.centre_line
        values, axes = np.linalg.eigh(np.cov(line.T) + np.eye(2))
        return line.mean(0), axes * np.sqrt(values) @ axes.T

    @cached_property
    def radii(self) -> np.ndarray:
        """Quantiles of the ink's whitened distance from its centroid. No affine transform changes them."""
        centre, root = self._moments
        radii = np.linalg.norm((self.strokes.centre_line - centre) @ np.linalg.inv(root), axis=1)
        return np.asarray(np.quantile(radii, np.linspace(0.04, 0.96, 24)))

    def distances(self) -> np.ndarray:
        """Return each pixel's distance to the centre line, with a margin. The map is large, so it is not cached."""
        paper = np.ones(np.add(self.strokes.mask.shape, 2 * MAP_MARGIN), np.uint8)
        x, y = self.strokes.centre_line.astype(int).T + MAP_MARGIN
        paper[y, x] = 0
        return cv2.distanceTransform(paper, cv2.DIST_L2, 5)

    def starts(self, other: "CentreLine") -> np.ndarray:
        """Return initial guesses for the affine fit of `other` onto this centre line, with shape (guesses, 2, 3).

        Each of the `START_ANGLES` is tried with and without stretching.
        """
        (centre, root), (its_centre, its_root) = self._moments, other._moments
        cos, sin = np.cos(START_ANGLES), np.sin(START_ANGLES)
        turns = np.moveaxis(np.array([[cos, -sin], [sin, cos]]), 2, 0)
        size = np.linalg.norm(root) / np.linalg.norm(its_root)
        linear = np.concatenate([size * turns, root @ turns @ np.linalg.inv(its_root)])
        return np.concatenate([linear, (centre - linear @ its_centre)[..., None]], 2)


@dataclass(frozen=True, eq=False)
class AffineFit:
    """The affine transform that lays one signature over another, and how well they then coincide."""

    misfit: float
    """The mean distance between the two centre lines, in pixels at the standard size."""
    matrix: np.ndarray
    """The 2 by 3 transform from the original pixels of the moved signature to those of the fixed one."""

    @property
    def scale(self) -> float:
        """The factor by which the transform enlarges the moved signature."""
        return float(np.sqrt(abs(np.linalg.det(self.matrix[:, :2]))))

    @property
    def turn(self) -> float:
        """The transform's rotation, in degrees anticlockwise."""
        (a, b, _), (c, d, _) = self.matrix
        return float(np.degrees(np.arctan2(b - c, a + d)))


def _sample(distances: np.ndarray, points: np.ndarray) -> np.ndarray:
    places = (points + MAP_MARGIN).astype(np.float32).reshape(-1, points.shape[-2], 2)
    found = cv2.remap(distances, places, None, cv2.INTER_LINEAR, borderValue=MAP_MARGIN)  # type: ignore[call-overload]
    return np.asarray(found.reshape(points.shape[:-1]))


def fit_all(line: CentreLine, others: list[CentreLine], *, thorough: bool = False) -> list[AffineFit]:
    """Return the affine fit of each signature's centre line in `others` onto the centre line `line`.

    Unless `thorough` is true, a signature that is clearly not a copy is fitted only roughly.
    """
    if not others:
        return []
    distances = line.distances()
    return [_fit(line, distances, other, thorough) for other in others]


def _fit(line: CentreLine, distances: np.ndarray, other: CentreLine, thorough: bool) -> AffineFit:
    points, starts = np.column_stack([other.points, np.ones(len(other.points))]), line.starts(other)
    moved = points[: SAMPLED_POINTS // 3] @ starts.transpose(0, 2, 1)
    costs = np.minimum(_sample(distances, moved), 2 * MAX_DISTANCE).mean(1)
    matrix, misfit = starts[costs.argmin()], float(costs.min())
    if thorough or misfit < MAX_START_MISFIT:
        refined = [_refined(distances, points, starts[best]) for best in np.argsort(costs)[:2]]
        misfit, matrix = min(refined, key=lambda each: each[0])
        if misfit < MISFIT_LIMITS[-1] * 2:  # a small signature fits inside any dense one, so measure both ways
            back = cv2.transform(line.points[None], cv2.invertAffineTransform(matrix))[0]
            misfit = (misfit + float(np.minimum(_sample(other.distances(), back), MAX_DISTANCE).mean())) / 2
    return AffineFit(misfit, matrix * [other.strokes.scale, other.strokes.scale, 1] / line.strokes.scale)


def _refined(distances: np.ndarray, points: np.ndarray, matrix: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the misfit and the transform after Gauss-Newton steps that give distant points less and less weight."""
    around = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])[:, None]
    damping = 0.02 * np.kron(np.eye(2), points.T @ points) + 1e-6 * np.eye(6)
    for reach in np.geomspace(MAX_DISTANCE, 1.5, REFINEMENT_STEPS):
        here, right, left, below, above = _sample(distances, points @ matrix.T + around)
        slopes = np.hstack([(right - left)[:, None] * points, (below - above)[:, None] * points])
        weighted = slopes.T / (1 + (here / reach) ** 2)
        matrix = matrix - np.linalg.solve(weighted @ slopes + damping, weighted @ here).reshape(2, 3)
    return float(np.minimum(_sample(distances, points @ matrix.T), MAX_DISTANCE).mean()), matrix


def find_copies(line: CentreLine, others: list[CentreLine], *, one_signer: bool) -> dict[int, AffineFit]:
    """Find the signatures in `others` that coincide so exactly with `line` that one may be a copy of the other.

    The result maps the index of each such signature to its affine fit. `one_signer` says that all of `others` are by
    one person. In that case, a signature that fits far better than the rest is also returned, as a possible tracing.
    """
    found, limit = fit_all(line, others), float(np.interp(line.strokes.turns, LIMIT_TURNS, MISFIT_LIMITS))
    if one_signer and len(found) >= MIN_TRACING_REFERENCES:
        second = sorted(each.misfit for each in found)[1]
        limit = max(limit, min(TRACING_FACTOR * limit, TRACING_CONTRAST * second))
    return {index: fit for index, fit in enumerate(found) if fit.misfit < limit}
