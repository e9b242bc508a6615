"""Finds the ink inside the word boxes that an examiner has drawn or accepted."""

from dataclasses import dataclass

import numpy as np

from .elements import Box
from .geometry import transform_points
from .lines import find_lines
from .size import estimate_rough_size
from .spans import Spans
from .upright import UPRIGHT, UprightPage
from .words import X_HEIGHT_PER_SIZE, WordInk, paint_words


@dataclass(frozen=True)
class ManualWordParameters:
    """Thresholds that keep the tip of a neighbouring word's stroke out of a drawn box."""

    min_component_share: float = 0.3
    """A component belongs to a box that contains more than this share of it."""
    min_box_share: float = 0.15
    """A component also belongs to a box if it makes up more than this share of the ink in the box."""
    max_empty_pixels: int = 8
    """A box with no more ink pixels than this counts as empty."""


MANUAL_WORDS = ManualWordParameters()


def words_in_boxes(
    page: UprightPage, boxes: tuple[Box, ...], found: dict[Box, WordInk], to_page: np.ndarray, right_to_left: bool
) -> dict[Box, WordInk]:
    """Return the ink of each word box that the examiner set, in reading order. Boxes without ink are dropped.

    `found` maps the box of each automatically detected word to its ink, which is reused if the examiner kept that box.
    Any other box takes the remaining ink inside it. All boxes are in the pixels of the original page, and `to_page` is
    the transform from `page.mask` to that page.
    """
    words = {box: found[box] for box in boxes if box in found}
    drawn = [box for box in dict.fromkeys(boxes) if box not in found]
    free = page.mask.copy()
    paint_words(free, words.values(), 0)
    ink = Spans.from_mask(free)
    spans, xs = ink.pixels()
    ys, components = ink.y[spans], ink.label_components()[spans]
    areas = np.bincount(components)
    x, y = transform_points(to_page, np.stack([xs, ys], 1) + 0.5).T
    for box in drawn:
        inside = np.flatnonzero((x >= box[0]) & (x <= box[0] + box[2]) & (y >= box[1]) & (y <= box[1] + box[3]))
        within = np.bincount(components[inside], minlength=len(areas))
        belongs = within > MANUAL_WORDS.min_component_share * areas
        belongs |= within > MANUAL_WORDS.min_box_share * len(inside)
        inside = inside[belongs[components[inside]]]
        if len(inside) > MANUAL_WORDS.max_empty_pixels:
            words[box] = WordInk(Spans.from_pixels(xs[inside], ys[inside]), 0)
    return _in_reading_order(words, page, -1 if right_to_left else 1)


def _in_reading_order(words: dict[Box, WordInk], page: UprightPage, direction: int) -> dict[Box, WordInk]:
    mask, line_of = np.zeros_like(page.mask), np.zeros(page.mask.shape, np.int16)
    paint_words(mask, words.values(), 1)
    x_height = max(X_HEIGHT_PER_SIZE * page.size or estimate_rough_size(mask), UPRIGHT.min_x_height)
    for number, line in enumerate(find_lines(Spans.from_mask(mask), mask.shape, x_height)):
        line.spans.paint(line_of, number)

    def with_line(spans: Spans) -> WordInk:
        return WordInk(spans, int(np.bincount(line_of[spans.y, spans.start], spans.lengths).argmax()))

    placed = [(box, with_line(word.spans)) for box, word in words.items()]
    return dict(sorted(placed, key=lambda item: (item[1].line, min(direction * x for x in item[1].bounds[::2]))))
