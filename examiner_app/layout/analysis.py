"""The entry point of layout analysis, which finds a page's words and places them on the original page."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scans.page import Page
from .binarization import MAX_LAYOUT_PIXELS, BinarizedPage, rasterize_boxes
from .elements import Box, ExcludedArea, ExclusionReason, Line, PageEdits, PageLayout, Region, Word
from .geometry import bounding_box, box_corners, pairwise_iou, scaling_matrix, transform_points, warp_labels
from .ids import layout_element_id
from .ink import to_grey
from .manual_words import words_in_boxes
from .orientation import OrientedRegion
from .regions import PageRegions, find_regions
from .size import estimate_rough_size
from .suitability import is_right_to_left
from .upright import UPRIGHT, UprightPage, classify_word_ink
from .words import WordInk, paint_words

MAX_DECODED_PIXELS = 4 * MAX_LAYOUT_PIXELS
"""A page may be decoded at this reduced number of pixels, because layout analysis would reduce it anyway."""
NO_EDITS = PageEdits()
"""The edits of a page that the examiner has not corrected."""
_MIN_RULING_PIXELS = 200
"""Ruling with no more pixels than this is not listed among the excluded areas."""


@dataclass(frozen=True, eq=False)
class _RegionAnalysis:
    """One region with its final words, which are keyed by their boxes on the original page."""

    binarized: BinarizedPage
    upright: UprightPage
    to_page: np.ndarray
    words: dict[Box, WordInk]
    right_to_left: bool
    leftover_reanalysed: bool


def analyse_layout(page: Page, edits: PageEdits = NO_EDITS) -> PageLayout:
    """Find the handwritten regions, lines and words on a page, following the examiner's edits."""
    found = find_regions(page, edits)
    first, *_ = analyses = _analyse(page, found, edits)
    rotation = (first.binarized.rotation + first.binarized.mirror_sign * first.upright.rotation + 180) % 360 - 180
    regions = tuple(_region(page.index, each, found.thresholded is not None) for each in analyses if each.words)
    excluded = _excluded_areas(page, analyses, edits)
    return PageLayout(page.index, page.width, page.height, page.dpi, rotation, regions, excluded, page.revealed_ink)


def label_pixels(page: Page, edits: PageEdits = NO_EDITS) -> np.ndarray:
    """Return a label for each of `page.pixels`, as uint8 with shape (rows, columns).

    The label is 0 for paper and 1 for handwriting. For excluded ink it is 2 plus the index of its `ExclusionReason`.
    """
    found, code = find_regions(page, edits), {reason: 2 + index for index, reason in enumerate(ExclusionReason)}
    rows, columns = page.pixels.shape[:2]
    cleaned, to_pixels = np.zeros((rows, columns), np.uint8), scaling_matrix(columns / page.width, rows / page.height)

    def lay_under(labels: np.ndarray, to_page: np.ndarray) -> None:
        np.copyto(cleaned, warp_labels(labels, to_pixels @ to_page, cleaned), where=cleaned == 0)

    analyses = _analyse(page, found, edits)
    for analysis in reversed(analyses):
        labels = analysis.upright.mask * np.uint8(code[ExclusionReason.NOT_WRITING])
        for word, reason in analysis.upright.rejected:
            paint_words(labels, [word], code[reason])
        if edits.words is not None:
            paint_words(labels, analysis.upright.words, code[ExclusionReason.MASKED])
        paint_words(labels, analysis.words.values(), 1)
        lay_under(labels, analysis.to_page)
    for binarized in filter(None, (analyses[0].binarized, found.thresholded)):
        for reason, mask in (
            binarized.removed
            | ({ExclusionReason.NOT_WRITING: binarized.mask} if binarized is found.thresholded else {})
        ).items():
            lay_under(mask * np.uint8(code[reason]), np.linalg.inv(binarized.from_page))
    for x, y, width, height in _pdf_text_boxes(page, columns, rows):
        area = np.s_[y : y + height, x : x + width]
        grey = to_grey(page.pixels[area])
        is_text = (cleaned[area] == 0) & (grey < (int(grey.min()) + int(grey.max())) / 2)
        cleaned[area][is_text] = code[ExclusionReason.PRINT]
    return cleaned


def _pdf_text_boxes(page: Page, width: int, height: int) -> list[Box]:
    """Return the boxes of a PDF's own text, on a picture of the page with this width and height."""
    areas = page.handwriting_layer.text_areas if page.handwriting_layer else ()
    return [bounding_box(box_corners(area) * (width, height), width, height) for area in areas]


def _analyse(page: Page, found: PageRegions, edits: PageEdits) -> list[_RegionAnalysis]:
    analyses = [_with_detected_words(page, part) for part in found.parts]
    if edits.words is None:
        return analyses
    given: list[list[Box]] = [[] for _ in analyses]
    for box in filter(edits.counts, edits.words):
        given[_region_holding(analyses, box)].append(box)
    return [
        _with_manual_words(each, tuple(boxes), found.thresholded) for each, boxes in zip(analyses, given, strict=True)
    ]


def _region_holding(analyses: list[_RegionAnalysis], box: Box) -> int:
    """Return the index of the region that detected a word at this box, or else of the one with most ink in it."""
    shared = [pairwise_iou([box], list(each.words)).max(initial=0) for each in analyses]
    if any(shared) or len(analyses) == 1:
        return int(np.argmax(shared))
    masks = ((each.binarized.mask, each.binarized.from_page) for each in analyses)
    return int(
        np.argmax([cv2.countNonZero(mask & rasterize_boxes((box,), from_page, mask)) for mask, from_page in masks])
    )


def _with_detected_words(page: Page, part: OrientedRegion) -> _RegionAnalysis:
    upright, to_page = part.upright, part.to_page
    if right_to_left := part.suitability is not None and is_right_to_left(upright.words, part.suitability):
        upright = upright.as_right_to_left()
    words = {_box(word, to_page, page): word for word in upright.words if _is_on_page(word, to_page, page)}
    return _RegionAnalysis(part.binarized, upright, to_page, words, right_to_left, part.leftover_reanalysed)


def _is_on_page(word: WordInk, to_page: np.ndarray, page: Page) -> bool:
    """Return whether the word's middle is on the page. A word that a page break cuts belongs to one of the pages."""
    if page.handwriting_layer is None:
        return True
    return bool(0 <= transform_points(to_page, np.reshape(word.bounds, (2, 2)).mean(0))[0, 1] < page.height)


def _with_manual_words(
    analysis: _RegionAnalysis, boxes: tuple[Box, ...], thresholded: BinarizedPage | None
) -> _RegionAnalysis:
    """Replace the region's words with the examiner's boxes.

    A box drawn where the ink network saw no writing gets the ink that thresholding found there.
    """
    upright, from_page = analysis.upright, np.linalg.inv(analysis.to_page)
    if thresholded and (new := tuple(box for box in boxes if not pairwise_iou([box], list(analysis.words)).any())):
        darker = warp_labels(thresholded.mask, from_page @ np.linalg.inv(thresholded.from_page), upright.mask)
        upright = replace(upright, mask=upright.mask | (darker & rasterize_boxes(new, from_page, darker)))
    words = words_in_boxes(upright, boxes, analysis.words, analysis.to_page, analysis.right_to_left)
    return replace(analysis, words=words)


def _region(page: int, analysis: _RegionAnalysis, learned: bool) -> Region:
    upright, size = analysis.upright, analysis.upright.size
    if not size or not upright.words:
        size = classify_word_ink(list(analysis.words.values()), estimate_rough_size(upright.mask) + 5).size()
    by_line: dict[int, list[Word]] = {}
    for box, word in analysis.words.items():
        by_line.setdefault(word.line, []).append(
            Word(layout_element_id("word", page, box), box, word.image, word.corner)
        )
    lines = tuple(Line(layout_element_id("line", page, words[0].box), tuple(words)) for words in by_line.values())
    key, pen = layout_element_id("region", page, lines[0].words[0].box), upright.pen
    return Region(key, analysis.to_page, size, pen, analysis.right_to_left, lines, learned, analysis.binarized.blur)


def _box(word: WordInk, to_page: np.ndarray, page: Page) -> Box:
    outline = np.reshape(word.bounds, (2, 2))
    if to_page[0, 1] or to_page[1, 0] or to_page[2, :2].any():
        outline = cv2.convexHull(word.spans.ends().astype(np.int32))
    return bounding_box(transform_points(to_page, outline + 0.5), page.width, page.height)


def _excluded_areas(page: Page, analyses: list[_RegionAnalysis], edits: PageEdits) -> tuple[ExcludedArea, ...]:
    analysis, words = analyses[0], {box for each in analyses for box in each.words}
    rejected = [
        ExcludedArea(_box(word, each.to_page, page), reason)
        for each in analyses
        for word, reason in each.upright.rejected
        if reason is ExclusionReason.PRINT or not each.leftover_reanalysed
    ]
    parts = [part for part in rejected if part.box not in words]
    text_boxes = _pdf_text_boxes(page, page.width, page.height)
    parts += [ExcludedArea(box, ExclusionReason.PRINT) for box in text_boxes[: UPRIGHT.max_words]]
    ruling = analysis.binarized.removed[ExclusionReason.RULING]
    if cv2.countNonZero(ruling) > _MIN_RULING_PIXELS:
        outline = transform_points(np.linalg.inv(analysis.binarized.from_page), box_corners(cv2.boundingRect(ruling)))
        parts.append(ExcludedArea(bounding_box(outline, page.width, page.height), ExclusionReason.RULING))
    masks = (*edits.masks, *(each.box for each in edits.shapes))
    return (*parts, *(ExcludedArea(box, ExclusionReason.MASKED) for box in masks))
