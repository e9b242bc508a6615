"""Cuts words from the layout's masks, and scales them to the size and pen width that the networks take."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..layout.elements import Box, PageLayout
from ..layout.geometry import box_corners, transform_points
from ..layout.pen import STANDARD_SIZE, SUPERSAMPLING, WORD_BORDER, normalize_size, normalize_stroke_width


@dataclass(frozen=True, eq=False)
class WordCrop:
    """One word's image at the standard size and pen width, with its position on the page."""

    word: str
    """The id of the layout's word."""
    box: Box
    line: int
    """The number of its line on the page."""
    ink: np.ndarray
    """The word's image as uint8, with 255 for ink."""
    quad: np.ndarray
    """The (4, 2) positions of the corners of `ink` on the original page, clockwise from its top left."""
    origin: tuple[int, int] = (0, 0)
    """Where the top left of `ink` lies on the page once that is upright and at the standard size."""


def supersampled_masks(page: PageLayout) -> list[np.ndarray]:
    """Return each word's ink mask at twice the resolution that the network takes.

    The stroke width is not normalised, so that data augmentation can vary it during training.
    """
    return [normalize_size(word.mask, region.size, region.pen) for _, region, word in page.numbered_words()]


def _tops(page: PageLayout) -> dict[str, int]:
    """Return the top of each region, by id, when the regions are stacked at the standard size."""
    heights = (max(w.corner[1] + len(w.mask) for w in each.words) * STANDARD_SIZE / each.size for each in page.regions)
    return dict(zip((each.id for each in page.regions), map(round, accumulate(heights, initial=0.0)), strict=False))


def crop_words(page: PageLayout) -> tuple[WordCrop, ...]:
    """Return the crop of every word on a page, in reading order."""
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
