"""Analyses a signature's strokes: their mask, centre line and outlines, and the measurements that examiners use."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..layout.geometry import resize_image
from ..layout.ink import pen_width

MIN_RELATIVE_DARKNESS = 0.12
"""A mark with less than this fraction of the pen's typical darkness is not a stroke."""
STANDARD_RADIUS = 110
"""At the standard size, the root mean square distance of the ink from its centroid is this many pixels."""
OUTLINE_SMOOTHING = 3.0
"""Outlines are smoothed over this many pixels, at the standard size, before their turns are counted."""
MIN_TURNS = 2.8
"""A mark with fewer turns is too simple. A ring has 1, a cross 2.6, and the plainest real signatures just over 3."""
FRAGMENT_OUTLINE = 24
"""An outline shorter than this many pixels, at the standard size, is a dot or a fragment."""


def typical_darkness(ink: np.ndarray) -> float:
    """Return the typical darkness of the middle of a firm stroke, from 20 to 255, in a uint8 image of ink."""
    counts = np.cumsum(cv2.calcHist([ink], [0], None, [256], [0, 256]).ravel()[20:])
    return 20.0 + float(np.searchsorted(counts, 0.9 * counts[-1]))


def stroke_mask(ink: np.ndarray) -> np.ndarray:
    """Return a 0/1 mask of the strokes. Each is thresholded at half its own darkness, so faint strokes are kept."""
    soft = cv2.GaussianBlur(ink, (3, 3), 0.7)
    peak = cv2.dilate(soft, np.ones((5, 5), np.uint8))
    is_dark = soft > MIN_RELATIVE_DARKNESS * typical_darkness(ink)
    return ((soft > cv2.convertScaleAbs(peak, alpha=0.5)) & is_dark).view(np.uint8)


def centre_and_spread(strokes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the centroid and the standard deviations of a mask, each as (x, y) in pixels."""
    moments = cv2.moments(strokes, binaryImage=True)
    mass = max(moments["m00"], 1)
    spread = np.sqrt(np.array([moments["mu20"], moments["mu02"]]) / mass)
    return np.array([moments["m10"], moments["m01"]]) / mass, np.maximum(spread, 1)


@dataclass(frozen=True, eq=False)
class SignatureStrokes:
    """A signature's stroke mask, scaled to a standard size so that its measurements do not depend on resolution."""

    mask: np.ndarray
    scale: float
    """The factor from the signature's original pixels to those of `mask`."""

    @classmethod
    def of(cls, ink: np.ndarray) -> "SignatureStrokes":
        """Find the strokes in a uint8 image of ink darkness, and scale them to the standard size."""
        mask = stroke_mask(ink)
        # The cap bounds the memory that a few marks far from a dense one can take.
        radius = float(np.hypot(*centre_and_spread(mask)[1]))
        scale = min(STANDARD_RADIUS / radius, 16 * STANDARD_RADIUS / max(ink.shape))
        return cls((resize_image(mask * np.uint8(255), scale, scale)[0] > 80).view(np.uint8), scale)

    @cached_property
    def pen(self) -> float:
        """The width of the strokes, in pixels at the standard size."""
        return pen_width(self.mask)

    @cached_property
    def centre_line(self) -> np.ndarray:
        """(points, 2): the x and y of the pixels along the middle of the strokes, whatever their width."""
        depth = cv2.GaussianBlur(cv2.distanceTransform(self.mask, cv2.DIST_L2, 3), (0, 0), 1.0)
        y, x = np.nonzero(self.mask[1:-1, 1:-1])
        here, crests = depth[y + 1, x + 1], np.zeros(len(y), int)
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            crests += (here >= depth[y + 1 + down, x + 1 + across]) & (here > depth[y + 1 - down, x + 1 - across])
        return np.column_stack([x, y])[crests >= 2].astype(np.float32) + 1

    @cached_property
    def outlines(self) -> list[np.ndarray]:
        """The (points, 2) contour of each mark and each hole."""
        return [each[:, 0] for each in cv2.findContours(self.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]

    @property
    def scraps(self) -> float:
        """The fraction of the outlines' length that is in tiny marks and holes, as in a dithered or broken copy."""
        lengths = np.array([len(each) for each in self.outlines])
        return float(lengths[lengths < FRAGMENT_OUTLINE].sum() / max(lengths.sum(), 1))

    @property
    def spread(self) -> np.ndarray:
        """The standard deviations of the ink across and down, in pixels at the standard size."""
        return centre_and_spread(self.mask)[1]

    @cached_property
    def turns(self) -> float:
        """The total turning of the outlines, in full turns. A dash has 1, a ring 2, and a cross about 3."""
        total, reach = 0.0, int(3 * OUTLINE_SMOOTHING)
        kernel = cv2.getGaussianKernel(2 * reach + 1, OUTLINE_SMOOTHING).ravel()
        for outline in (each for each in self.outlines if len(each) > 4 * reach):
            path = np.pad(outline[:, 0] + 1j * outline[:, 1], (reach, reach + 8), "wrap")
            steps = np.diff(np.convolve(path, kernel, "valid")[::4])
            bends = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
            total += float(np.maximum(bends - 0.08, 0).sum())  # less than that is the pixels' own steps
        return total / (2 * np.pi)

    @property
    def extent(self) -> tuple[float, float]:
        """The width and height, in the signature's original pixels."""
        width, height = cv2.boundingRect(self.mask)[2:]
        return width / self.scale, height / self.scale

    @property
    def proportion(self) -> float:
        """The width divided by the height."""
        return self.extent[0] / self.extent[1]

    @cached_property
    def slant(self) -> float:
        """The mean lean of the strokes' edges in degrees to the right of upright. Flat strokes count for little.

        The layout's method of finding the sharpest shear is not used, because a signature has few stems and one
        flourish can dominate it.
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
        """The angle at which the ink climbs from left to right, in degrees."""
        moments = cv2.moments(self.mask, binaryImage=True)
        return float(np.degrees(np.arctan2(-moments["mu11"], moments["mu20"])))
