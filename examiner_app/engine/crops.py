"""Words as the handwriting networks take them: cut from the layout's masks, at a standard size and pen."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..layout.elements import Box, PageLayout
from ..layout.geometry import box_corners, transform_points
from ..layout.pen import STANDARD_SIZE, SUPERSAMPLING, WORD_BORDER, normalize_size, normalize_stroke_width


@dataclass(frozen=True, eq=False)
class WordCrop:
    word: str
    """The id of the layout's word."""
    box: Box
    line: int
    """Its line's number on the page."""
    ink: np.ndarray
    """uint8, 255 is ink."""
    quad: np.ndarray
    """Where the corners of `ink` lie on the untouched page: (4, 2), clockwise from its top left."""
    origin: tuple[int, int] = (0, 0)
    """Where the top left of `ink` lies on the page once that is upright and at the standard size."""


def supersampled_masks(page: PageLayout) -> list[np.ndarray]:
    """Each word at the standard size but with its own pen, which is what training varies."""
    return [normalize_size(word.mask, region.size, region.pen) for _, region, word in page.numbered_words()]


def _tops(page: PageLayout) -> dict[str, int]:
    """Each region has a frame of its own. At the standard size they are set one below the other."""
    heights = (max(w.corner[1] + len(w.mask) for w in each.words) * STANDARD_SIZE / each.size for each in page.regions)
    return dict(zip((each.id for each in page.regions), map(round, accumulate(heights, initial=0.0)), strict=False))


def crop_words(page: PageLayout) -> tuple[WordCrop, ...]:
    crops, tops = [], _tops(page)
    for (line, region, word), fine in zip(page.numbered_words(), supersampled_masks(page), strict=True):
        ink, (left, top) = normalize_stroke_width(fine), word.corner
        down, across = np.array(word.mask.shape) / (np.array(fine.shape) - 2 * WORD_BORDER)
        place = (
            left - WORD_BORDER * across,
            top - WORD_BORDER * down,
            ink.shape[1] * SUPERSAMPLING * across,
            ink.shape[0] * SUPERSAMPLING * down,
        )
        origin = round(left * STANDARD_SIZE / region.size), tops[region.id] + round(top * STANDARD_SIZE / region.size)
        crops.append(
            WordCrop(word.id, word.box, line, ink, transform_points(region.to_page, box_corners(place)), origin)
        )
    return tuple(crops)
