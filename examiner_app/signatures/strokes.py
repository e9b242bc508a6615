"""A signature's ink as strokes: where they are, their centre lines, and what an examiner would measure."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..layout.geometry import resize
from ..layout.ink import pen_width

FAINT = 0.12
"""A mark with less than this share of the pen's usual darkness is not a stroke."""
RADIUS = 110
"""Strokes are studied at the size at which the ink lies this many pixels from its centre, as a root mean square."""
BEND = 3.0
"""At that size, outlines are smoothed over so many pixels before their turns are counted."""
SCRAP = 24
"""At that size, the length of a dot's outline."""


def usual_darkness(ink: np.ndarray) -> float:
    """Of the middle of a firm stroke."""
    counts = np.cumsum(cv2.calcHist([ink], [0], None, [256], [0, 256]).ravel()[20:])
    return 20.0 + float(np.searchsorted(counts, 0.9 * counts[-1]))


def strokes_in(ink: np.ndarray) -> np.ndarray:
    """1 on the strokes, each cut at about half its own darkness so that faint ones are kept."""
    soft = cv2.GaussianBlur(ink, (3, 3), 0.7)
    peak = cv2.dilate(soft, np.ones((5, 5), np.uint8))
    return ((soft > cv2.convertScaleAbs(peak, alpha=0.5)) & (soft > FAINT * usual_darkness(ink))).view(np.uint8)


def centre_and_spread(strokes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ink's centre of mass and its standard deviations, as (x, y)."""
    moments = cv2.moments(strokes, binaryImage=True)
    mass = max(moments["m00"], 1)
    spread = np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / mass)
    return np.array([moments["m10"], moments["m01"]]) / mass, np.maximum(spread, 1)


@dataclass(frozen=True, eq=False)
class Strokes:
    """At the standard size."""

    mask: np.ndarray
    scale: float
    """From the signature's own pixels to these."""

    @classmethod
    def of(cls, ink: np.ndarray) -> "Strokes":
        mask = strokes_in(ink)
        # The cap bounds the memory that a few marks far from a dense one can take.
        scale = min(RADIUS / float(np.hypot(*centre_and_spread(mask)[1])), 16 * RADIUS / max(ink.shape))
        return cls((resize(mask * np.uint8(255), scale, scale)[0] > 80).view(np.uint8), scale)

    @cached_property
    def pen(self) -> float:
        return pen_width(self.mask)

    @cached_property
    def centre_line(self) -> np.ndarray:
        """(points, 2): x and y along the middle of the strokes, whatever the pen's width."""
        depth = cv2.GaussianBlur(cv2.distanceTransform(self.mask, cv2.DIST_L2, 3), (0, 0), 1.0)
        y, x = np.nonzero(self.mask[1:-1, 1:-1])
        here, crests = depth[y + 1, x + 1], np.zeros(len(y), int)
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            crests += (here >= depth[y + 1 + down, x + 1 + across]) & (here > depth[y + 1 - down, x + 1 - across])
        return np.column_stack([x, y])[crests >= 2].astype(np.float32) + 1

    @cached_property
    def outlines(self) -> list[np.ndarray]:
        return [each[:, 0] for each in cv2.findContours(self.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]

    @property
    def scraps(self) -> float:
        """The share of all outline that belongs to tiny marks and holes, as in a dithered or broken copy."""
        lengths = np.array([len(each) for each in self.outlines])
        return float(lengths[lengths < SCRAP].sum() / max(lengths.sum(), 1))

    @property
    def spread(self) -> np.ndarray:
        return centre_and_spread(self.mask)[1]

    @cached_property
    def turns(self) -> float:
        """How many full turns the outlines make: 1 for a dash, 2 for a ring, about 3 for a cross."""
        total, reach = 0.0, int(3 * BEND)
        kernel = cv2.getGaussianKernel(2 * reach + 1, BEND).ravel()
        for outline in (each for each in self.outlines if len(each) > 4 * reach):
            path = np.pad(outline[:, 0] + 1j * outline[:, 1], (reach, reach + 8), "wrap")
            steps = np.diff(np.convolve(path, kernel, "valid")[::4])
            bends = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
            total += float(np.maximum(bends - 0.08, 0).sum())  # less than that is the pixels' own steps
        return total / (2 * np.pi)

    @property
    def extent(self) -> tuple[float, float]:
        """Width and height, in the signature's own pixels."""
        width, height = cv2.boundingRect(self.mask)[2:]
        return width / self.scale, height / self.scale

    @cached_property
    def slant(self) -> float:
        """Degrees to the right of upright: the mean lean of the strokes' edges, in which flat strokes count for little.

        A signature has too few stems for the layout's sharpest shear, which one flourish can capture.
        """
        soft = cv2.GaussianBlur(self.mask.astype(np.float32), (0, 0), 2)
        across, down = (cv2.Sobel(soft, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        strength = np.hypot(across, down)
        lean, slant = np.arctan2(down * np.sign(across), np.abs(across))[strength > 0.1], 0.0
        for _ in range(3):  # the window follows the slant, or it would draw that toward upright
            weights = strength[strength > 0.1] * np.maximum(np.cos(1.5 * np.minimum(np.abs(lean - slant), 2)), 0)
            slant = float(weights @ lean / max(weights.sum(), 1e-9))
        return float(np.degrees(slant))

    @property
    def rise(self) -> float:
        """Degrees by which the ink climbs from left to right."""
        moments = cv2.moments(self.mask, binaryImage=True)
        return float(np.degrees(np.arctan2(-moments["mu11"], moments["mu20"])))
