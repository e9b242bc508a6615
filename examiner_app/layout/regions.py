"""Finds a page's regions of writing, each with its own size and direction.

Ink is first separated from paper by thresholding, which is fast and exact on a plain page. If that leaves damaged words
or much that is not writing, the ink network is tried too, and the better result is used.
"""

from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from ..scans.page import Page
from .binarization import BinarizedPage, binarize, binarize_with_network
from .blocks import split_into_blocks
from .bright_ink import bright_writing
from .elements import ExclusionReason, PageEdits
from .geometry import box_gaps, warp_labels
from .orientation import OrientedRegion, orient
from .suitability import is_right_to_left, sample_suitability
from .upright import UprightPage
from .words import ink_area, paint_words


@dataclass(frozen=True)
class InkChoiceParameters:
    """Thresholds for choosing between two ways of binarizing a page: thresholding and the ink segmentation network.

    *Damage* is the estimated degradation of the strokes, from 0 to 1.
    """

    max_good_damage: float = 0.14
    """Words with no more damage than this are good enough without the network."""
    worthless_damage: float = 0.45
    """Words with this much damage count for nothing when two results are compared."""
    max_clutter_ratio: float = 0.1
    """The network is tried if other ink exceeds this share of the words' ink."""
    speck_area: float = 0.05
    """A component with less area than this, in squared writing sizes, is a speck."""
    max_specks_per_word: float = 3
    """The network is tried above this number of specks, which is more than the detached dots of any script."""
    ruled_page_ratio: float = 0.05
    """A page is ruled if its ruling exceeds this share of the words' ink. Its specks may be remains of the ruling."""
    max_overprinted_share: float = 0.04
    """The network is tried if print touches more than this share of the words."""
    max_print_ratio: float = 0.3
    """The network is tried if print among the lines exceeds this share of the words' ink. A stamp merges with the words
    that it covers, so they count as print. A letterhead trips neither this limit nor the previous one.
    """
    damage_increases: tuple[float, float, float] = (-0.015, 0, 0.02)
    """The x values of a curve: how much more damage the network's ink has than the thresholded ink."""
    required_writing_ratios: tuple[float, float, float] = (0.8, 0.97, 1.3)
    """The y values of that curve: the network's ink is used if it gives this multiple of the usable writing."""
    min_trusted_words: int = 25
    """Fewer words from the network may be scraps of print or a picture, so they need low damage and a clear script."""
    comparison_words: int = 40
    """The number of words that are sampled to compare the damage of two results."""
    best_size: float = 22
    """The writing size, in the network's pixels, at which the network works best."""
    size_range: tuple[float, float] = (13, 40)
    """If the writing size was outside this range, the network runs again at the best size."""
    grainy_size: float = 14
    """If the words are still damaged, the network runs again at this smaller size, where grain averages out."""


INK_CHOICE = InkChoiceParameters()


@dataclass(frozen=True)
class RegionParameters:
    """Thresholds for accepting further regions on a page, which keep clutter from becoming a region."""

    max_regions: int = 4
    """The most regions that are found by analysing leftover ink again."""
    min_words: int = 3
    """A further region needs this many words, in a clear script."""
    min_ink_ratio: float = 0.04
    """Leftover ink is analysed only if it amounts to this share of the first region's ink."""
    max_damage: float = 0.2
    """A further region must have less damage than this, on the scale from 0 to 1."""
    min_kept_share: float = 0.9
    """Blocks are analysed separately only if that keeps this share of the words' ink."""


REGIONS = RegionParameters()


@dataclass(frozen=True, eq=False)
class PageRegions:
    """The regions that were found on a page."""

    parts: list[OrientedRegion]
    """The regions in the order in which they were found. The first may have no words."""
    thresholded: BinarizedPage | None
    """The ink that thresholding found, if the regions use the ink network's ink instead. Otherwise it is None."""


def find_regions(page: Page, edits: PageEdits) -> PageRegions:
    """Find the page's blocks of handwriting, binarizing it by a threshold or by a network, whichever works better."""
    thresholded = binarize(page, edits)
    parts = _regions_in(thresholded, edits)
    overruled = edits.words is not None and _is_all_print(parts[0].upright)
    if not overruled and _needs_ink_network(parts):
        learned = _regions_from_network(page, edits, bright_writing(page, parts))
        if _is_better(learned, parts):
            return PageRegions(_split_blocks(learned, edits), thresholded)
    return PageRegions(_split_blocks(parts, edits), None)


def _is_all_print(page: UprightPage) -> bool:
    """Return whether nearly all the ink was taken for print.

    That can happen to very regular lettering. Its thresholded ink is good, so the examiner's word boxes use that ink.
    """
    printed = ink_area(page.rejected_as(ExclusionReason.PRINT))
    return not page.words and printed > (1 - INK_CHOICE.max_clutter_ratio) * cv2.countNonZero(page.mask)


def _split_blocks(parts: list[OrientedRegion], edits: PageEdits) -> list[OrientedRegion]:
    binarized, upright, suitability, *_ = parts[0]
    if suitability is None:
        return parts
    blocks = split_into_blocks(upright, binarized.mask, right_to_left=is_right_to_left(upright.words, suitability))
    apart = [part for mask in blocks for part in _regions_in(binarized.with_mask(mask), edits)]
    return apart if _word_area(*apart) >= REGIONS.min_kept_share * _word_area(*parts) else parts


def _is_better(learned: list[OrientedRegion], parts: list[OrientedRegion]) -> bool:
    if (suitability := learned[0].suitability) is None:
        return False
    many = len(learned[0].upright.words) >= INK_CHOICE.min_trusted_words
    trusted = many and _word_area(*learned) > _clutter_area(learned[-1])
    if not trusted and not (learned[0].has_clear_script and suitability.damage < INK_CHOICE.max_good_damage):
        return False
    if parts[0].suitability is None:
        return True
    (more, damage), (before, earlier_damage) = _usable_writing(learned), _usable_writing(parts)
    required = np.interp(damage - earlier_damage, INK_CHOICE.damage_increases, INK_CHOICE.required_writing_ratios)
    return bool(more > required * before)


def _regions_in(binarized: BinarizedPage, edits: PageEdits) -> list[OrientedRegion]:
    """Find the main region, and then further ones in the leftover ink, which may be writing in another direction."""
    parts = [orient(binarized, edits.rotation)]
    while len(parts) < REGIONS.max_regions and parts[-1].upright.words and edits.rotation is None:
        if _clutter_area(parts[-1]) < REGIONS.min_ink_ratio * _word_area(parts[0]):
            break
        more = orient(parts[-1].binarized.with_mask(_leftover_ink(parts[-1])), None)
        if not (more.suitability and more.has_clear_script and more.suitability.damage < REGIONS.max_damage):
            break
        if len(more.upright.words) < REGIONS.min_words or more.binarized.mirror_sign != parts[0].binarized.mirror_sign:
            break
        parts[-1:] = parts[-1]._replace(leftover_reanalysed=True), more
    return parts


def _word_area(*parts: OrientedRegion) -> int:
    return sum(ink_area(part.upright.words) for part in parts)


def _clutter_area(part: OrientedRegion) -> int:
    return ink_area(part.upright.rejected_as(ExclusionReason.NOT_WRITING))


def _leftover_ink(part: OrientedRegion) -> np.ndarray:
    taken = np.zeros_like(part.upright.mask)
    paint_words(taken, [*part.upright.words, *part.upright.rejected_as(ExclusionReason.PRINT)], 1)
    taken = cv2.dilate(taken, np.ones((5, 5), np.uint8))
    back = warp_labels(taken, np.linalg.inv(part.upright.from_binarized), part.binarized.mask)
    return cv2.subtract(part.binarized.mask, back)


def _needs_ink_network(parts: list[OrientedRegion]) -> bool:
    suitability = parts[0].suitability
    if suitability is None:
        return bool(parts[0].binarized.mask.any()) and not parts[0].shows_through
    clutter = _clutter_area(parts[-1]) + parts[0].binarized.ink_off_sheet
    return (
        suitability.damage > INK_CHOICE.max_good_damage
        or clutter > INK_CHOICE.max_clutter_ratio * _word_area(*parts)
        or _is_speckled(parts[0])
        or _is_overprinted(parts[0].upright)
    )


def _is_speckled(part: OrientedRegion) -> bool:
    """Return whether the words have many specks, which change how the writing looks although they add little ink.

    Specks beside a stroke are ignored as the crumbs of a dry pen, unless they may be remains of ruling.
    """
    page, ruling = part.upright, part.binarized.removed[ExclusionReason.RULING]
    ruled = cv2.countNonZero(ruling) > INK_CHOICE.ruled_page_ratio * _word_area(part)
    firsts = accumulate((len(line.areas) for line in page.lines), initial=0)
    numbers = [line.components + first for line, first in zip(page.lines, firsts, strict=False)]
    components = np.concatenate(numbers).repeat(2)  # One entry for each end of each span.
    specks = np.concatenate([line.areas for line in page.lines])[components] < INK_CHOICE.speck_area * page.size**2
    if not ruled:
        columns, rows = (np.concatenate([line.spans.ends() for line in page.lines]).T * 3 / page.size).astype(int)
        solid = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
        solid[rows[~specks], columns[~specks]] = 1
        specks &= cv2.dilate(solid, np.ones((3, 3), np.uint8))[rows, columns] == 0
    return len(np.unique(components[specks])) > INK_CHOICE.max_specks_per_word * len(page.words)


def _is_overprinted(page: UprightPage) -> bool:
    printed, written = page.rejected_as(ExclusionReason.PRINT), page.words
    apart = box_gaps([word.bounds for word in written], [word.bounds for word in printed])
    top, bottom = min(word.bounds[1] for word in written), max(word.bounds[3] for word in written)
    among = sum(word.area for word in printed if word.bounds[3] > top and word.bounds[1] < bottom)
    touched = float(np.any(apart.max(2) < page.size / 2, 1).mean())
    return touched > INK_CHOICE.max_overprinted_share or among > INK_CHOICE.max_print_ratio * ink_area(written)


def _regions_from_network(page: Page, edits: PageEdits, bright: np.ndarray | None) -> list[OrientedRegion]:
    binarized, scale = binarize_with_network(page, edits, known_ink=bright)
    parts = _regions_in(binarized, edits)
    first = parts[0]
    size = first.upright.size * np.sqrt(abs(np.linalg.det(first.to_page))) * scale if first.suitability else 0
    fitting = INK_CHOICE.size_range[0] <= size <= INK_CHOICE.size_range[1]
    damaged = first.suitability and first.suitability.damage > INK_CHOICE.max_good_damage
    grainy = fitting and damaged and size > (INK_CHOICE.grainy_size + INK_CHOICE.best_size) / 2
    if (fitting and not grainy) or not binarized.mask.any():
        return parts
    wanted = INK_CHOICE.grainy_size if grainy else INK_CHOICE.best_size
    again = _regions_in(binarize_with_network(page, edits, scale * (wanted / size if size else 2), bright)[0], edits)
    return max(parts, again, key=lambda each: _usable_writing(each)[0])


def _usable_writing(parts: list[OrientedRegion]) -> tuple[float, float]:
    """Return the length of the writing in writing sizes, discounted for damage, and the first region's damage."""
    written = [part.upright for part in parts if part.suitability]
    count = INK_CHOICE.comparison_words
    damage = [sample_suitability(each.words, each.size, each.pen, count).damage for each in written]
    lengths = [sum(word.image.shape[1] for word in each.words) / each.size for each in written]
    worth = np.maximum(0, 1 - np.array(damage) / INK_CHOICE.worthless_damage)
    return float(np.dot(lengths, worth)), next(iter(damage), 1.0)
