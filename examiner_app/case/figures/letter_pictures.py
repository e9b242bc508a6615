"""Prepares the picture of one occurrence of some letters: its size, its height on the line, and faded neighbours."""

import cv2
import numpy as np

from examiner_app.case.figures.pictures import CROP_MARGIN, pixel_aspect
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import Occurrence

USUAL_WRITING_INCHES = 0.1
"""The usual size of handwriting, in inches. It is assumed for a page whose resolution is unknown."""
NEIGHBOUR_STRENGTH = 0.3
"""The strength, from 0 to 1, at which neighbouring strokes are shown."""
OVERHANG = 0.15
"""How far beyond its boundaries a letter is still shown at full strength, as a fraction of the writing's size."""
OWN_STROKE_SHARE = 0.75
"""A separate stroke with this fraction of its ink between the boundaries is shown whole, such as the bar of a T."""
INTRUSION = 0.2
"""A stroke that enters the picture from outside, and crosses a boundary by less than this, belongs to a neighbour.

It is a fraction of the writing's size.
"""


def pixels_per_inch(contents: Contents, occurrence: Occurrence) -> tuple[float, bool]:
    """Return the horizontal dpi of the scan at one occurrence of some letters, and whether that dpi is known.

    If the page has no resolution, the dpi is estimated from the size of the writing, and the flag is False.
    """
    place = occurrence.place
    dpi = contents.page_size(place.document, place.page).resolution if place.document in contents.documents else None
    return (dpi[0], True) if dpi else (occurrence.size / USUAL_WRITING_INCHES, False)


def crop_inches(contents: Contents, occurrence: Occurrence) -> tuple[float, float]:
    """Return the width and height on paper, in inches, of the picture of one occurrence of some letters."""
    place, across = occurrence.place, pixels_per_inch(contents, occurrence)[0]
    dpi = contents.page_size(place.document, place.page).dpi if place.document in contents.documents else None
    margin = 2 * max(CROP_MARGIN * min(place.box[2:]), 3)
    size = (place.box[2] + margin) / across, (place.box[3] + margin) * pixel_aspect(dpi) / across
    (left, top), (right, bottom) = place.quad[:2]
    return size if abs(right - left) >= abs(bottom - top) else (size[1], size[0])


def share_above_middle(place: WordPlace) -> float:
    """Return the vertical position of the middle of a word's lower-case letters in the upright picture of the word.

    The position is a fraction of the picture's height, from 0 at the top to 1 at the bottom.
    """
    (x, y, width, height), quad = place.box, np.array(place.quad)
    down = quad[3] - quad[0]
    axis = int(np.abs(down).argmax())
    offset = (quad.mean(0) - (x + width / 2, y + height / 2))[axis] * np.sign(down[axis])
    return float(np.clip(0.5 + offset / (place.box[2 + axis] + 2 * CROP_MARGIN * min(width, height)), 0, 1))


def fade_neighbours(pixels: np.ndarray, occurrence: Occurrence) -> np.ndarray:
    """Return the upright picture of some letters in a word, with the neighbouring letters' strokes made paler."""
    (x, y, width, height), quad = occurrence.place.box, np.array(occurrence.place.quad)
    along, down = (side / (np.linalg.norm(side) + 1e-9) for side in (quad[1] - quad[0], quad[3] - quad[0]))
    turns, margin = round(np.arctan2(-down[0], down[1]) / (np.pi / 2)), max(CROP_MARGIN * min(width, height), 3)
    rows, columns = np.rot90(pixels, -turns).shape[:2]
    xs = np.linspace(max(x - margin, 0), x + width + margin, columns) - quad[:, 0].mean()
    ys = np.linspace(max(y - margin, 0), y + height + margin, rows)[:, None] - quad[:, 1].mean()
    way = along + occurrence.shear * down
    beyond = np.rot90(np.abs(xs * way[0] + ys * way[1]) - np.linalg.norm(quad[1] - quad[0]) / 2, turns)
    strength = np.clip(1 - (beyond - OVERHANG * occurrence.size) / 2, NEIGHBOUR_STRENGTH, 1).astype(np.float32)
    own, foreign = _separate_strokes(pixels, beyond / max(occurrence.size, 1))
    strength[foreign], strength[own] = NEIGHBOUR_STRENGTH, 1
    paper = np.full_like(pixels, np.median(pixels[::2, ::2], (0, 1)))
    return cv2.blendLinear(pixels, paper, strength, 1 - strength)


def _separate_strokes(pixels: np.ndarray, beyond: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the connected strokes that clearly belong to the letters, and of those that clearly do not.

    `beyond` is each pixel's distance outside the letters' boundaries, in units of the writing's size. A stroke that
    joins the letters to a neighbour is in neither mask.
    """
    grey = np.ascontiguousarray(pixels if pixels.ndim == 2 else pixels.min(2))
    ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    count, labels = cv2.connectedComponents(ink)
    area, inside, deep = (
        np.bincount(labels[where], minlength=count) for where in (ink > 0, beyond <= 0, beyond < -INTRUSION)
    )
    enters = np.isin(np.arange(count), np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()]))
    is_mostly_inside = inside >= OWN_STROKE_SHARE * area
    own, foreign = is_mostly_inside & ~enters, enters & (deep == 0) & (2 * inside < area)
    own[0] = foreign[0] = False
    # The masks are widened to take in the pale edges of the strokes.
    wide = [
        cv2.dilate(each[np.asarray(labels, int)].view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        for each in (own, foreign)
    ]
    return wide[0], wide[1]
