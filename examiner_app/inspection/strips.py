"""Redraws each line of a page at the standard size and pen width, so that any two pieces of writing can be overlaid."""

from dataclasses import dataclass

import numpy as np

from ..engine.fingerprint import COLUMNS, MIN_WORD_WIDTH, ROWS, Fingerprint, framed_by_moments
from ..layout.elements import Box, Line, PageLayout, Region
from ..layout.geometry import (
    bounding_box,
    box_corners,
    enclosing_box,
    scaling_matrix,
    transform_points,
    translation_matrix,
)
from ..layout.pen import SUPERSAMPLING, WORD_BORDER, normalize_size, normalize_stroke_width


@dataclass(frozen=True, eq=False)
class Strip:
    """An image of one line of handwriting, redrawn at a fixed letter size and stroke width for comparison."""

    ink: np.ndarray
    """The line as uint8, with 255 for ink."""
    to_page: np.ndarray
    """The 3 by 3 transform from `ink` to the original page."""
    words: tuple[Box, ...]
    """The box of each word in `ink`."""


@dataclass(frozen=True, eq=False)
class PageStrips:
    """A page's handwriting, prepared for the search for copied words.

    It holds a normalised image (a strip) of each line, and a thumbnail of each longer word.
    """

    width: int
    height: int
    strips: tuple[Strip, ...]
    words: tuple[tuple[int, Box], ...]
    """For each thumbnail, the index of its strip and its box there, in reading order."""
    fingerprint: Fingerprint
    """The thumbnails. Their places are in the pixels of their strips."""

    @classmethod
    def of(cls, layout: PageLayout) -> "PageStrips":
        """Redraw the handwriting that the layout found."""
        strips = tuple(_strip(region, line) for region in layout.regions for line in region.lines)
        words = tuple(
            (index, box) for index, strip in enumerate(strips) for box in strip.words if box[2] >= MIN_WORD_WIDTH
        )
        thumbnails, places = np.zeros((len(words), ROWS * COLUMNS), np.uint8), np.zeros((len(words), 4), np.float32)
        for number, (index, (x, y, width, height)) in enumerate(words):
            thumbnail, place = framed_by_moments(strips[index].ink[y : y + height, x : x + width], ROWS, COLUMNS)
            thumbnails[number], places[number] = thumbnail.ravel(), np.add(place, (x, y, 0, 0))
        return cls(layout.width, layout.height, strips, words, Fingerprint(thumbnails, places))

    def box_on_page(self, strip: int, box: Box) -> Box:
        """Return the box on the original page that encloses a box of one strip."""
        return bounding_box(transform_points(self.strips[strip].to_page, box_corners(box)), self.width, self.height)


def _strip(region: Region, line: Line) -> Strip:
    boxes = [(*word.corner, word.mask.shape[1], word.mask.shape[0]) for word in line.words]
    left, top, width, height = enclosing_box(boxes)
    mask = np.zeros((height, width), np.uint8)
    for word, (x, y, across, down) in zip(line.words, boxes, strict=True):
        mask[y - top : y - top + down, x - left : x - left + across] |= word.mask
    fine = normalize_size(mask, region.size, region.pen)
    ink = normalize_stroke_width(fine)
    down, across = np.divide(mask.shape, np.subtract(fine.shape, 2 * WORD_BORDER)) * SUPERSAMPLING
    border = WORD_BORDER / SUPERSAMPLING
    to_region = translation_matrix(left, top) @ scaling_matrix(across, down) @ translation_matrix(-border, -border)
    to_strip, outwards = np.linalg.inv(to_region), box_corners((-1, -1, 2, 2))
    words = (bounding_box(transform_points(to_strip, box_corners(box)) + outwards, *ink.shape[::-1]) for box in boxes)
    return Strip(ink, region.to_page @ to_region, tuple(words))
