"""A page's handwritten words, placed on the untouched original each with the mask of its ink."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..scans.page import Page
from .geometry import apply, bounding_box, corners, overlaps, scaling, warp
from .given import given_words
from .ids import new_id
from .ink import grey_of
from .level import MOST_PIXELS, LooseInk, region
from .model import Box, LeftOut, Line, PageEdits, PageLayout, Reason, Region, Word
from .orientation import Oriented
from .regions import Regions, find_regions
from .size import rough_size
from .suitability import runs_from_the_right
from .upright import MOST_WORDS, Upright, classify_pixels
from .words import WordInk, paint

WORKING_PIXELS = 4 * MOST_PIXELS
"""Pages may be read reduced to this many pixels: the layout would reduce them anyway."""
NO_EDITS = PageEdits()
LEAST_RULING = 200
"""In pixels. Less is not worth a mention."""


@dataclass(frozen=True, eq=False)
class _Analysis:
    """Of one region."""

    loose: LooseInk
    upright: Upright
    to_page: np.ndarray
    words: dict[Box, WordInk]
    right_to_left: bool
    read_again: bool


def lay_out(page: Page, edits: PageEdits = NO_EDITS) -> PageLayout:
    found = find_regions(page, edits)
    first, *_ = analyses = _analyse(page, found, edits)
    turn = (first.loose.turn + first.loose.sense * first.upright.turn + 180) % 360 - 180
    regions = tuple(_region(page.index, each, found.dark is not None) for each in analyses if each.words)
    return PageLayout(page.index, page.width, page.height, page.dpi, turn, regions, _left_out(page, analyses, edits))


def cleaned_page(page: Page, edits: PageEdits = NO_EDITS) -> np.ndarray:
    """For each of `page.pixels`: 0 for paper, 1 for handwriting, or 2 plus the index of its `Reason`."""
    found, code = find_regions(page, edits), {reason: 2 + index for index, reason in enumerate(Reason)}
    rows, columns = page.pixels.shape[:2]
    cleaned, to_pixels = np.zeros((rows, columns), np.uint8), scaling(columns / page.width, rows / page.height)

    def lay_under(labels: np.ndarray, to_page: np.ndarray) -> None:
        np.copyto(cleaned, warp(labels, to_pixels @ to_page, (columns, rows), smooth=False), where=cleaned == 0)

    analyses = _analyse(page, found, edits)
    for analysis in reversed(analyses):
        labels = analysis.upright.mask * np.uint8(code[Reason.NOT_WRITING])
        for word, reason in analysis.upright.rejected:
            paint(labels, [word], code[reason])
        if edits.words is not None:
            paint(labels, analysis.upright.words, code[Reason.MASKED])
        paint(labels, analysis.words.values(), 1)
        lay_under(labels, analysis.to_page)
    for loose in filter(None, (analyses[0].loose, found.dark)):
        for reason, mask in (loose.removed | ({Reason.NOT_WRITING: loose.mask} if loose is found.dark else {})).items():
            lay_under(mask * np.uint8(code[reason]), np.linalg.inv(loose.from_page))
    for x, y, width, height in _typed(page, columns, rows):
        area = np.s_[y : y + height, x : x + width]
        grey = grey_of(page.pixels[area])
        cleaned[area][(cleaned[area] == 0) & (grey < (int(grey.min()) + int(grey.max())) / 2)] = code[Reason.PRINT]
    return cleaned


def _typed(page: Page, width: int, height: int) -> list[Box]:
    """The boxes of a PDF's own text, on a picture of this size."""
    areas = page.untyped.typed if page.untyped else ()
    return [bounding_box(corners(area) * (width, height), width, height) for area in areas]


def _analyse(page: Page, found: Regions, edits: PageEdits) -> list[_Analysis]:
    analyses = [_as_found(page, part) for part in found.parts]
    if edits.words is None:
        return analyses
    given: list[list[Box]] = [[] for _ in analyses]
    for box in filter(edits.counts, edits.words):
        given[_holder(analyses, box)].append(box)
    return [_as_given(each, tuple(boxes), found.dark) for each, boxes in zip(analyses, given, strict=True)]


def _holder(analyses: list[_Analysis], box: Box) -> int:
    """The region that found such a word or, failing that, the first with most of the ink there."""
    shared = [overlaps([box], list(each.words)).max(initial=0) for each in analyses]
    if any(shared) or len(analyses) == 1:
        return int(np.argmax(shared))
    masks = ((each.loose.mask, each.loose.from_page) for each in analyses)
    return int(np.argmax([cv2.countNonZero(mask & region((box,), from_page, mask)) for mask, from_page in masks]))


def _as_found(page: Page, part: Oriented) -> _Analysis:
    upright, to_page = part.upright, part.to_page
    if right_to_left := part.looks is not None and runs_from_the_right(upright.words, part.looks):
        upright = upright.read_from_the_right()
    words = {_box(word, to_page, page): word for word in upright.words}
    return _Analysis(part.loose, upright, to_page, words, right_to_left, part.read_again)


def _as_given(analysis: _Analysis, boxes: tuple[Box, ...], dark: LooseInk | None) -> _Analysis:
    """A box drawn where the ink network saw no writing brings back whatever is dark there."""
    upright, from_page = analysis.upright, np.linalg.inv(analysis.to_page)
    if dark and (new := tuple(box for box in boxes if not overlaps([box], list(analysis.words)).any())):
        darker = warp(dark.mask, from_page @ np.linalg.inv(dark.from_page), upright.mask.shape[::-1], smooth=False)  # type: ignore[arg-type]
        upright = replace(upright, mask=upright.mask | (darker & region(new, from_page, darker)))
    words = given_words(upright, boxes, analysis.words, analysis.to_page, analysis.right_to_left)
    return replace(analysis, words=words)


def _region(page: int, analysis: _Analysis, learned: bool) -> Region:
    upright, size = analysis.upright, analysis.upright.size
    if not size or not upright.words:
        size = classify_pixels(list(analysis.words.values()), rough_size(upright.mask) + 5).size()
    by_line: dict[int, list[Word]] = {}
    for box, word in analysis.words.items():
        by_line.setdefault(word.line, []).append(Word(new_id("word", page, box), box, word.image, word.corner))
    lines = tuple(Line(new_id("line", page, words[0].box), tuple(words)) for words in by_line.values())
    key, pen = new_id("region", page, lines[0].words[0].box), upright.pen
    return Region(key, analysis.to_page, size, pen, analysis.right_to_left, lines, learned, analysis.loose.blur)


def _box(word: WordInk, to_page: np.ndarray, page: Page) -> Box:
    outline = np.reshape(word.bounds, (2, 2))
    if to_page[0, 1] or to_page[1, 0] or to_page[2, :2].any():
        outline = cv2.convexHull(word.spans.ends().astype(np.int32))
    return bounding_box(apply(to_page, outline + 0.5), page.width, page.height)


def _left_out(page: Page, analyses: list[_Analysis], edits: PageEdits) -> tuple[LeftOut, ...]:
    analysis, words = analyses[0], {box for each in analyses for box in each.words}
    rejected = [
        LeftOut(_box(word, each.to_page, page), reason)
        for each in analyses
        for word, reason in each.upright.rejected
        if reason is Reason.PRINT or not each.read_again
    ]
    parts = [part for part in rejected if part.box not in words]
    parts += [LeftOut(box, Reason.PRINT) for box in _typed(page, page.width, page.height)[:MOST_WORDS]]
    ruling = analysis.loose.removed[Reason.RULING]
    if cv2.countNonZero(ruling) > LEAST_RULING:
        outline = apply(np.linalg.inv(analysis.loose.from_page), corners(tuple(cv2.boundingRect(ruling))))  # type: ignore[arg-type]
        parts.append(LeftOut(bounding_box(outline, page.width, page.height), Reason.RULING))
    masks = (*edits.masks, *(each.box for each in edits.shapes))
    return (*parts, *(LeftOut(box, Reason.MASKED) for box in masks))
