"""A page's handwritten words, placed on the untouched original and redrawn for a network."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..scans.page import Page
from .geometry import apply, bounding_box, corners, scaling, warp
from .given import given_words
from .ink import pen_width
from .level import MOST_PIXELS, LooseInk, loose_ink
from .model import Box, LeftOut, PageEdits, PageLayout, Reason, Suitability, Word
from .pen import FINE, MARGIN, SIZE, at_fine_size, standard_pen
from .size import rough_size
from .suitability import runs_from_the_right, suitability_of
from .tint import tint_reader
from .upright import Upright, read_upright, sort_blots
from .words import Blot

WORKING_PIXELS = 4 * MOST_PIXELS
"""Pages may be read reduced to this many pixels: the layout would reduce them anyway."""
NO_EDITS = PageEdits()


@dataclass(frozen=True, eq=False)
class _Redrawn:
    words: tuple[Word, ...]
    masks: list[np.ndarray]
    suitability: Suitability | None


@dataclass(frozen=True, eq=False)
class _Reading:
    loose: LooseInk
    upright: Upright
    to_page: np.ndarray
    words: dict[Box, Blot]
    redrawn: _Redrawn


def lay_out(page: Page, edits: PageEdits = NO_EDITS) -> PageLayout:
    return lay_out_with_masks(page, edits)[0]


def lay_out_with_masks(page: Page, edits: PageEdits = NO_EDITS) -> tuple[PageLayout, list[np.ndarray]]:
    """Also each word as it was before the standard pen, which is what training varies."""
    reading = _read(page, edits)
    turn, redrawn = (reading.loose.turn + reading.upright.turn + 180) % 360 - 180, reading.redrawn
    left_out = _left_out(page, reading, edits)
    layout = PageLayout(
        page.index, page.width, page.height, page.dpi, turn, redrawn.words, left_out, redrawn.suitability
    )
    return layout, redrawn.masks


def cleaned_page(page: Page, edits: PageEdits = NO_EDITS) -> np.ndarray:
    """For each of `page.pixels`: 0 for paper, 1 for handwriting, or 2 plus the index of its `Reason`."""
    reading = _read(page, edits)
    code = {reason: 2 + index for index, reason in enumerate(Reason)}
    labels = reading.upright.mask * np.uint8(code[Reason.NOT_WRITING])
    for blot, reason in reading.upright.rejected:
        labels[blot.y, blot.x] = code[reason]
    if edits.words is not None:
        for blot in reading.upright.words:
            labels[blot.y, blot.x] = code[Reason.MASKED]
    for blot in reading.words.values():
        labels[blot.y, blot.x] = 1
    rows, columns = page.pixels.shape[:2]
    to_pixels = scaling(columns / page.width, rows / page.height)
    cleaned = warp(labels, to_pixels @ reading.to_page, (columns, rows), smooth=False)
    for reason, mask in reading.loose.removed.items():
        removed = warp(mask, to_pixels @ np.linalg.inv(reading.loose.from_page), (columns, rows), smooth=False)
        cleaned[(removed > 0) & (cleaned == 0)] = code[reason]
    return cleaned


def _read(page: Page, edits: PageEdits) -> _Reading:
    loose = loose_ink(page, edits)
    turn = None if edits.rotation is None else edits.rotation - loose.turn
    upright = read_upright(loose.mask, turn, tint_reader(page, loose.from_page))
    to_page = np.linalg.inv(upright.from_loose @ loose.from_page)
    words = {_box(blot, to_page, page): blot for blot in upright.words}
    redrawn = _redraw(words, upright, to_page)
    if from_the_right := runs_from_the_right(redrawn.suitability, upright.words):
        upright = upright.read_from_the_right()
        words = {_box(blot, to_page, page): blot for blot in upright.words}
    if edits.words is not None:
        words = given_words(upright, edits.words, words, to_page, from_the_right)
    if from_the_right or edits.words is not None:
        redrawn = _redraw(words, upright, to_page)
    return _Reading(loose, upright, to_page, words, redrawn)


def _redraw(blots: dict[Box, Blot], upright: Upright, to_page: np.ndarray) -> _Redrawn:
    """At the standard size and with the standard pen."""
    if not blots:
        return _Redrawn((), [], None)
    size, pen = upright.size, pen_width(upright.mask)
    if not size or not upright.words:
        size = sort_blots(list(blots.values()), rough_size(upright.mask) + 5).size()
    lines = {line: number for number, line in enumerate(dict.fromkeys(blot.line for blot in blots.values()))}
    words, masks = [], []
    for box, blot in blots.items():
        image, (left, top) = blot.image, blot.corner
        masks.append(at_fine_size(image, size, pen))
        ink = standard_pen(masks[-1])
        down, across = np.array(image.shape) / (np.array(masks[-1].shape) - 2 * MARGIN)
        place = left - MARGIN * across, top - MARGIN * down, ink.shape[1] * FINE * across, ink.shape[0] * FINE * down
        origin = round(left * SIZE / size), round(top * SIZE / size)
        words.append(Word(box, lines[blot.line], ink, apply(to_page, corners(place)), origin))
    return _Redrawn(tuple(words), masks, suitability_of([word.ink for word in words]))


def _box(blot: Blot, to_page: np.ndarray, page: Page) -> Box:
    contours, _ = cv2.findContours(blot.image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=blot.corner)
    outline = cv2.convexHull(np.concatenate(contours))
    return bounding_box(apply(to_page, outline + 0.5), page.width, page.height)


def _left_out(page: Page, reading: _Reading, edits: PageEdits) -> tuple[LeftOut, ...]:
    rejected = [LeftOut(_box(blot, reading.to_page, page), reason) for blot, reason in reading.upright.rejected]
    parts = [part for part in rejected if part.box not in reading.words]
    ruling = reading.loose.removed[Reason.RULING]
    if cv2.countNonZero(ruling) > 200:
        outline = apply(np.linalg.inv(reading.loose.from_page), corners(tuple(cv2.boundingRect(ruling))))  # type: ignore[arg-type]
        parts.append(LeftOut(bounding_box(outline, page.width, page.height), Reason.RULING))
    return (*parts, *(LeftOut(box, Reason.MASKED) for box in edits.masks))
