"""Cuts one group of marks out of a cleaned page, and records what was removed from it and whether it is cut off."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..layout.elements import Box
from .background_removal import LIKELY
from .capture import SIDES, cut_sides
from .grouping import MarkGroup
from .signature import Cleaning, Signature
from .stray_lines import stray_lines

MARGIN = 6
"""The blank margin around a signature that is cut out, in pixels."""
DUST_PIXELS = 40
"""A cluster of marks with fewer pixels than this is dust."""
DUST_FRACTION = 0.01
"""A cluster with less than this fraction of the largest cluster's ink is dust too."""
DUST_DISTANCE = 25
"""Marks within this many pixels of one another form one cluster."""
SURROUNDINGS = 0.2
"""The marks that were removed within this many inches of a signature are shown with it."""
MIN_LOST_INK = 0.02
"""Cleaning may have cost a stroke if the removed marks that may belong to the signature have this share of its ink."""
MIN_STRAY_INK = 0.05
"""Removed lines are reported if they have this share of the signature's ink. Less is the remains of a printed line."""
_NEAR = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, eq=False)
class CleanedImage:
    """A page image whose ink has been separated into handwriting and other marks. All its arrays have one shape."""

    darkness: np.ndarray
    marks: np.ndarray
    """A mask of all the ink that the examiner has not masked."""
    written: np.ndarray
    lines: np.ndarray
    """`written` is a mask of the handwritten marks, and this is a mask of the printed lines."""
    handwriting: np.ndarray
    """Each pixel's probability of being handwriting."""
    inch: float
    """The length of one inch of paper, in pixels."""


def cut_out(image: CleanedImage, group: MarkGroup) -> Signature | None:
    """Extract one group of handwritten marks from a page as a signature, leaving out ruled lines and frames.

    The result is None if no ink is left. Its box is in the pixels of the cleaned image.
    """
    (x, y, width, height), room = group.box, round(SURROUNDINGS * image.inch)
    left, top = max(0, x - room), max(0, y - room)
    area = np.s_[top : y + height + room, left : x + width + room]
    darkness, own, lines = image.darkness[area], np.zeros_like(image.marks[area]), image.lines[area]
    own[y - top : y - top + height, x - left : x - left + width] = group.strokes
    if (stray := stray_lines(darkness, own, lines)).any():
        own = without_dust(_without_specks(own & ~stray, stray))
    if not own.any():
        return None
    rest = (image.marks[area] & ~image.written[area]) | stray
    x, y, width, height = mask_box(own)
    ink, near_rest = crop_ink(darkness * (1 - rest), own, (x, y, width, height)), cv2.dilate(rest, _NEAR)
    rows, columns = image.marks.shape
    at_edge = top + y == 0, left + x + width == columns, top + y + height == rows, left + x == 0
    inner = np.s_[y : y + height, x : x + width]
    # Strokes that end at a removed line were not cut off by the capture.
    touching = [not at_edge[n] and np.rot90(own[inner] & near_rest[inner], n)[0].any() for n in range(4)]
    cut = tuple(each for each in cut_sides((darkness * own)[inner], at_edge) if not touching[SIDES.index(each)])
    crossed = float(((near_rest > 0) | (image.handwriting[area] < 0.5))[own > 0].mean())
    cleaning = None
    if (left_out := image.marks[area] & ~own).sum() > DUST_PIXELS:
        lost = _possibly_lost(own, rest & (cv2.dilate(lines | stray, _NEAR) == 0), image.handwriting[area])
        cleaning = Cleaning(
            darkness * (cv2.dilate(own, _NEAR) & ~left_out),
            darkness * left_out,
            bool(lost.sum() > MIN_LOST_INK * own.sum()),
            bool(stray.sum() > MIN_STRAY_INK * own.sum()),
        )
    box = left + x, top + y, width, height
    signature = Signature(ink, 0, box, None, crossed, group.kind, cut=cut, cleaning=cleaning)
    return signature if len(signature.strokes.centre_line) > DUST_PIXELS else None


def _possibly_lost(own: np.ndarray, removed: np.ndarray, handwriting: np.ndarray) -> np.ndarray:
    """Return a mask of the `removed` ink that touches the signature's `own` strokes, or that looks like handwriting."""
    labels = cv2.connectedComponents(cv2.dilate(removed, _NEAR))[1]
    touching = np.isin(labels, labels[(cv2.dilate(own, _NEAR) > 0) & (labels > 0)])
    return np.asarray(removed & (touching | (handwriting > LIKELY)))


def _without_specks(strokes: np.ndarray, removed: np.ndarray) -> np.ndarray:
    """Return the strokes without the marks that lie wholly along something that was removed."""
    labels = cv2.connectedComponents(strokes)[1]
    apart = np.unique(labels[(strokes > 0) & (cv2.dilate(removed, np.ones((11, 11), np.uint8)) == 0)])
    return np.asarray(strokes & np.isin(labels, apart))


def mask_box(mask: np.ndarray) -> Box:
    """Return the smallest box that holds a mask."""
    x, y, width, height = cv2.boundingRect(mask)
    return x, y, width, height


def without_dust(strokes: np.ndarray) -> np.ndarray:
    """Return a mask of strokes without its tiny, isolated clusters of marks."""
    count, labels = cv2.connectedComponents(cv2.dilate(strokes, np.ones((DUST_DISTANCE, DUST_DISTANCE), np.uint8)))
    mass = np.bincount(labels[strokes > 0], minlength=count)
    is_kept = mass > max(DUST_PIXELS, DUST_FRACTION * mass.max())
    return np.asarray(strokes & is_kept.take(labels.astype(np.int32, copy=False)))


def crop_ink(darkness: np.ndarray, strokes: np.ndarray, box: Box) -> np.ndarray:
    """Return the darkness of the strokes in `box`, with their soft edges, on a blank background with a margin."""
    x, y, width, height = box
    area = np.s_[y : y + height, x : x + width]
    return np.pad(darkness[area] * cv2.dilate(strokes[area], np.ones((5, 5), np.uint8)), MARGIN)
