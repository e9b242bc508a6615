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
    """Return how far down a word's upright picture the middle of its small letters lies, from 0 (top) to 1 (bottom)."""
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
    beyond = np.abs(xs * way[0] + ys * way[1]) - np.linalg.norm(quad[1] - quad[0]) / 2 - OVERHANG * occurrence.size
    strength = np.rot90(np.clip(1 - beyond / 2, NEIGHBOUR_STRENGTH, 1), turns).astype(np.float32)
    paper = np.full_like(pixels, np.median(pixels[::2, ::2], (0, 1)))
    return cv2.blendLinear(pixels, paper, strength, 1 - strength)
