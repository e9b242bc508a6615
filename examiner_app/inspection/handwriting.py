"""Narrows a layout to the words that are surely handwritten. Print has another ink, and repeats itself exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..layout.elements import Box, ExclusionReason, Line, PageLayout, Word
from ..layout.geometry import enclosing_box
from ..layout.ink import to_grey
from ..scans.page import Page


@dataclass(frozen=True)
class PrintParameters:
    """Thresholds for recognising machine-printed text that layout analysis mistook for handwriting."""

    row_tolerance: float = 0.4
    """A word stands in a printed row if it rises and falls beyond a printed word by less than this share of that."""
    max_gap: float = 3.0
    """It must also lie within this many heights of that word."""
    max_height: float = 2.0
    """A scrap of print is no taller than this many writing sizes."""
    min_ink_beside: float = 0.35
    """A phrase is such a scrap if other ink continues it on both sides, with this share of the phrase's own density."""


PRINT = PrintParameters()


def without_print(page: Page, layout: PageLayout) -> PageLayout:
    """Return the page layout without those words that are really part of a line of machine-printed text."""
    printed = np.array([each.box for each in layout.left_out if each.reason is ExclusionReason.PRINT]).reshape(-1, 4)
    written = np.array([word.box for word in layout.words]).reshape(-1, 4)

    def handwritten(line: Line, size: float) -> Iterator[Word]:
        for phrase in _phrases(line):
            box = enclosing_box([word.box for word in phrase])
            if box[3] > PRINT.max_height * size or not _is_continued(page, box, written):
                yield from (word for word in phrase if not _stands_in_row(word.box, printed))

    regions = []
    for region in layout.regions:
        lines = (replace(line, words=tuple(handwritten(line, region.size_on_page))) for line in region.lines)
        regions.append(replace(region, lines=tuple(line for line in lines if line.words)))
    return replace(layout, regions=tuple(region for region in regions if region.lines))


def _phrases(line: Line) -> list[list[Word]]:
    """Return the runs of words that lie no further apart than they are high."""
    phrases: list[list[Word]] = []
    for word in sorted(line.words, key=lambda word: word.box[0]):
        last = phrases[-1][-1].box if phrases else None
        if last is None or word.box[0] - last[0] - last[2] > min(last[3], word.box[3]):
            phrases.append([])
        phrases[-1].append(word)
    order = {word.id: index for index, word in enumerate(line.words)}
    return sorted(
        (sorted(each, key=lambda word: order[word.id]) for each in phrases), key=lambda each: order[each[0].id]
    )


def _stands_in_row(box: Box, printed: np.ndarray) -> bool:
    (x, y, across, down), (left, top, width, height) = box, printed.T
    in_row = np.maximum(top - y, y + down - top - height) < PRINT.row_tolerance * height
    return bool((in_row & (np.maximum(left - x - across, x - left - width) < PRINT.max_gap * height)).any())


def _is_continued(page: Page, box: Box, written: np.ndarray) -> bool:
    """Return whether ink that belongs to no word lies close to both ends of the box, and as densely."""
    scale = page.pixels.shape[1] / page.width
    x, y, width, height = (max(1, round(each * scale)) for each in box)
    start = x - 2 * height
    if start < 0 or x + width + 2 * height > page.pixels.shape[1] or y >= len(page.pixels):
        return False
    row = to_grey(page.pixels[y : y + height, start : x + width + 2 * height])
    ink = row < (int(row[:, 2 * height : -2 * height].min()) + int(row.max())) / 2
    own = ink[:, 2 * height : -2 * height].mean()
    for left, top, across, down in (
        np.rint(written * scale).astype(int)[abs(written[:, 1] - box[1]) < 4 * box[3]].tolist()
    ):
        ink[max(0, top - y) : max(0, top + down - y), max(0, left - start) : max(0, left + across - start)] = False
    return bool(min(ink[:, : 2 * height].mean(), ink[:, -2 * height :].mean()) > PRINT.min_ink_beside * own)
