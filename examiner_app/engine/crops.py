"""Words as the handwriting networks take them: cut from the layout's masks, at a standard size and pen."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..layout.geometry import apply, corners
from ..layout.model import Box, PageLayout
from ..layout.pen import FINE, MARGIN, SIZE, at_fine_size, standard_pen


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


def fine_masks(page: PageLayout) -> list[np.ndarray]:
    """Each word at the standard size but with its own pen, which is what training varies."""
    return [at_fine_size(word.mask, region.size, region.pen) for _, region, word in page.numbered_words()]


def _tops(page: PageLayout) -> dict[str, int]:
    """Each region has a frame of its own. At the standard size they are set one below the other."""
    heights = (max(w.corner[1] + len(w.mask) for w in each.words) * SIZE / each.size for each in page.regions)
    return dict(zip((each.id for each in page.regions), map(round, accumulate(heights, initial=0.0)), strict=False))


def crops_of(page: PageLayout) -> tuple[WordCrop, ...]:
    crops, tops = [], _tops(page)
    for (line, region, word), fine in zip(page.numbered_words(), fine_masks(page), strict=True):
        ink, (left, top) = standard_pen(fine), word.corner
        down, across = np.array(word.mask.shape) / (np.array(fine.shape) - 2 * MARGIN)
        place = left - MARGIN * across, top - MARGIN * down, ink.shape[1] * FINE * across, ink.shape[0] * FINE * down
        origin = round(left * SIZE / region.size), tops[region.id] + round(top * SIZE / region.size)
        crops.append(WordCrop(word.id, word.box, line, ink, apply(region.to_page, corners(place)), origin))
    return tuple(crops)
