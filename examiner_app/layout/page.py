"""A page's handwritten words, placed on the untouched original each with the mask of its ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..scans.page import Page
from .geometry import apply, bounding_box, corners, scaling, warp
from .given import given_words
from .ids import new_id
from .ink import grey_of, pen_width
from .level import MOST_PIXELS, LooseInk
from .model import Box, LeftOut, Line, PageEdits, PageLayout, Reason, Region, Word
from .orientation import right_way_round
from .size import rough_size
from .suitability import runs_from_the_right
from .upright import MOST_WORDS, Upright, classify_pixels
from .words import WordPixels

WORKING_PIXELS = 4 * MOST_PIXELS
"""Pages may be read reduced to this many pixels: the layout would reduce them anyway."""
NO_EDITS = PageEdits()


@dataclass(frozen=True, eq=False)
class _Analysis:
    loose: LooseInk
    upright: Upright
    to_page: np.ndarray
    words: dict[Box, WordPixels]
    right_to_left: bool


def lay_out(page: Page, edits: PageEdits = NO_EDITS) -> PageLayout:
    analysis = _analyse(page, edits)
    turn = (analysis.loose.turn + analysis.loose.sense * analysis.upright.turn + 180) % 360 - 180
    regions = (_region(page.index, analysis),) if analysis.words else ()
    return PageLayout(page.index, page.width, page.height, page.dpi, turn, regions, _left_out(page, analysis, edits))


def cleaned_page(page: Page, edits: PageEdits = NO_EDITS) -> np.ndarray:
    """For each of `page.pixels`: 0 for paper, 1 for handwriting, or 2 plus the index of its `Reason`."""
    analysis = _analyse(page, edits)
    code = {reason: 2 + index for index, reason in enumerate(Reason)}
    labels = analysis.upright.mask * np.uint8(code[Reason.NOT_WRITING])
    for word, reason in analysis.upright.rejected:
        labels[word.y, word.x] = code[reason]
    if edits.words is not None:
        for word in analysis.upright.words:
            labels[word.y, word.x] = code[Reason.MASKED]
    for word in analysis.words.values():
        labels[word.y, word.x] = 1
    rows, columns = page.pixels.shape[:2]
    to_pixels = scaling(columns / page.width, rows / page.height)
    cleaned = warp(labels, to_pixels @ analysis.to_page, (columns, rows), smooth=False)
    for reason, mask in analysis.loose.removed.items():
        removed = warp(mask, to_pixels @ np.linalg.inv(analysis.loose.from_page), (columns, rows), smooth=False)
        cleaned[(removed > 0) & (cleaned == 0)] = code[reason]
    for x, y, width, height in _typed(page, columns, rows):
        area = np.s_[y : y + height, x : x + width]
        grey = grey_of(page.pixels[area])
        cleaned[area][(cleaned[area] == 0) & (grey < (int(grey.min()) + int(grey.max())) / 2)] = code[Reason.PRINT]
    return cleaned


def _typed(page: Page, width: int, height: int) -> list[Box]:
    """The boxes of a PDF's own text, on a picture of this size."""
    areas = page.untyped.typed if page.untyped else ()
    return [bounding_box(corners(area) * (width, height), width, height) for area in areas]


def _analyse(page: Page, edits: PageEdits) -> _Analysis:
    loose, upright, looks = right_way_round(page, edits)
    to_page = np.linalg.inv(upright.from_loose @ loose.from_page)
    if right_to_left := looks is not None and runs_from_the_right(upright.words, looks):
        upright = upright.read_from_the_right()
    words = {_box(word, to_page, page): word for word in upright.words}
    if edits.words is not None:
        words = given_words(upright, tuple(filter(edits.counts, edits.words)), words, to_page, right_to_left)
    return _Analysis(loose, upright, to_page, words, right_to_left)


def _region(page: int, analysis: _Analysis) -> Region:
    upright, size = analysis.upright, analysis.upright.size
    if not size or not upright.words:
        size = classify_pixels(list(analysis.words.values()), rough_size(upright.mask) + 5).size()
    by_line: dict[int, list[Word]] = {}
    for box, word in analysis.words.items():
        by_line.setdefault(word.line, []).append(Word(new_id("word", page, box), box, word.image, word.corner))
    lines = tuple(Line(new_id("line", page, words[0].box), tuple(words)) for words in by_line.values())
    key, pen = new_id("region", page, lines[0].words[0].box), pen_width(upright.mask)
    return Region(key, analysis.to_page, size, pen, analysis.right_to_left, lines)


def _box(word: WordPixels, to_page: np.ndarray, page: Page) -> Box:
    contours, _ = cv2.findContours(word.image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=word.corner)
    outline = cv2.convexHull(np.concatenate(contours))
    return bounding_box(apply(to_page, outline + 0.5), page.width, page.height)


def _left_out(page: Page, analysis: _Analysis, edits: PageEdits) -> tuple[LeftOut, ...]:
    rejected = [LeftOut(_box(word, analysis.to_page, page), reason) for word, reason in analysis.upright.rejected]
    parts = [part for part in rejected if part.box not in analysis.words]
    parts += [LeftOut(box, Reason.PRINT) for box in _typed(page, page.width, page.height)[:MOST_WORDS]]
    ruling = analysis.loose.removed[Reason.RULING]
    if cv2.countNonZero(ruling) > 200:
        outline = apply(np.linalg.inv(analysis.loose.from_page), corners(tuple(cv2.boundingRect(ruling))))  # type: ignore[arg-type]
        parts.append(LeftOut(bounding_box(outline, page.width, page.height), Reason.RULING))
    return (*parts, *(LeftOut(box, Reason.MASKED) for box in edits.masks))
