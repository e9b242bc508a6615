"""The ink of the word boxes that an examiner has drawn or accepted."""

import numpy as np

from .geometry import apply
from .lines import find_lines
from .model import Box
from .size import rough_size
from .spans import Spans
from .upright import SMALLEST_BODY, Upright
from .words import BODY_IN_SIZES, WordInk, paint

OF_THE_MARK, OF_THE_WORD = 0.3, 0.15
"""A mark belongs to a box that holds this share of it, or of whose ink it is this share."""
LEAST_PIXELS = 8


def given_words(
    page: Upright, boxes: tuple[Box, ...], found: dict[Box, WordInk], to_page: np.ndarray, from_the_right: bool
) -> dict[Box, WordInk]:
    """In reading order. A box that the layout found itself keeps its ink; a box with no ink is dropped."""
    words = {box: found[box] for box in boxes if box in found}
    drawn = [box for box in dict.fromkeys(boxes) if box not in found]
    free = page.mask.copy()
    paint(free, words.values(), 0)
    ink = Spans.of(free)
    spans, xs = ink.pixels()
    ys, marks = ink.y[spans], ink.marks()[spans]
    areas = np.bincount(marks)
    x, y = apply(to_page, np.stack([xs, ys], 1) + 0.5).T
    for box in drawn:
        inside = np.flatnonzero((x >= box[0]) & (x <= box[0] + box[2]) & (y >= box[1]) & (y <= box[1] + box[3]))
        within = np.bincount(marks[inside], minlength=len(areas))
        # The tip of a neighbour's stroke that pokes into the box is not part of the word.
        inside = inside[((within > OF_THE_MARK * areas) | (within > OF_THE_WORD * len(inside)))[marks[inside]]]
        if len(inside) > LEAST_PIXELS:
            words[box] = WordInk(Spans.of_pixels(xs[inside], ys[inside]), 0)
    return _in_reading_order(words, page, -1 if from_the_right else 1)


def _in_reading_order(words: dict[Box, WordInk], page: Upright, way: int) -> dict[Box, WordInk]:
    mask, line_of = np.zeros_like(page.mask), np.zeros(page.mask.shape, np.int16)
    paint(mask, words.values(), 1)
    body = max(BODY_IN_SIZES * page.size or rough_size(mask), SMALLEST_BODY)
    for number, line in enumerate(find_lines(Spans.of(mask), mask.shape, body)):
        line.spans.paint(line_of, number)

    def lined(spans: Spans) -> WordInk:
        return WordInk(spans, int(np.bincount(line_of[spans.y, spans.start], spans.lengths).argmax()))

    placed = [(box, lined(word.spans)) for box, word in words.items()]
    return dict(sorted(placed, key=lambda item: (item[1].line, min(way * x for x in item[1].bounds[::2]))))
