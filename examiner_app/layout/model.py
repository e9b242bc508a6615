"""What the layout finds on a page, and what an examiner may overrule."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import cv2
import numpy as np

LAYOUT_VERSION = 3
"""Raised when a change alters the words enough that a model needs calibrating again. A test says when that is.

It decides nothing about stored results, whose provenance is computed.
"""

Box = tuple[int, int, int, int]
"""x, y, width, height, in the pixels of the untouched page."""

MIRRORED, TURNED = "mirrored", "turned"
SCRIPTS = (
    *("Latin", "Greek", "Arabic", "Cyrillic", "Armenian", "Georgian", "Syriac", "Ethiopic", "Devanagari", "Bengali"),
    *("Gujarati", "Tamil", "Kannada", "Malayalam", "Thai", "Khmer", "Myanmar", "Chinese", "Japanese", "Korean"),
    *(MIRRORED, TURNED),
)
"""What the suitability network tells apart. Any other script shows as a mixture of these."""
PLAIN_SHARE = 0.6
"""Writing is plainly in one of the scripts when that has this share of it."""


@dataclass(frozen=True)
class Shape:
    """A region drawn freehand, in the pixels of the untouched page."""

    points: tuple[tuple[int, int], ...]
    brush: int = 0
    """The width of the brush that followed the points. With 0 they are a lasso, and the region is what they enclose."""

    @property
    def box(self) -> Box:
        x, y, width, height = cv2.boundingRect(np.array(self.points, np.int32))
        reach = (self.brush + 1) // 2
        return x - reach, y - reach, width + 2 * reach, height + 2 * reach

    def encloses(self, x: float, y: float) -> bool:
        return not self.brush and cv2.pointPolygonTest(np.array(self.points, np.int32), (x, y), False) >= 0


@dataclass(frozen=True)
class PageEdits:
    masks: tuple[Box, ...] = ()
    """Regions to leave out."""
    keep: tuple[Box, ...] = ()
    """When not empty, everything outside these regions is left out."""
    rotation: float | None = None
    """Degrees anticlockwise that turn the page upright. None lets the layout decide."""
    words: tuple[Box, ...] | None = None
    """The complete list of word boxes. None lets the layout find them."""
    shapes: tuple[Shape, ...] = ()
    """Further regions to leave out."""

    def counts(self, box: Box) -> bool:
        """Whether a word box is in use: its middle is not masked, and is kept. A brush takes ink, and no word."""
        x, y = box[0] + box[2] / 2, box[1] + box[3] / 2

        def holds(regions: tuple[Box, ...]) -> bool:
            return any(0 <= x - left <= width and 0 <= y - top <= height for left, top, width, height in regions)

        masked = holds(self.masks) or any(each.encloses(x, y) for each in self.shapes)
        return not masked and (not self.keep or holds(self.keep))


class Reason(StrEnum):
    """Why ink was left out."""

    PRINT = "machine print"
    RULING = "ruling or border"
    NOT_WRITING = "not writing"
    MASKED = "masked"
    REPEATED = "repeated page"


@dataclass(frozen=True)
class LeftOut:
    box: Box
    reason: Reason


@dataclass(frozen=True, eq=False)
class Word:
    """What a model makes of a word, such as its crop or its text, is kept apart under the word's id."""

    id: str
    box: Box
    mask: np.ndarray
    """1 for the word's own ink, with its region upright."""
    corner: tuple[int, int]
    """Where the top left of `mask` lies in the upright region."""


@dataclass(frozen=True, eq=False)
class Line:
    id: str
    words: tuple[Word, ...]
    """In reading order."""


@dataclass(frozen=True, eq=False)
class Region:
    """Lines of writing that share a size and a direction."""

    id: str
    to_page: np.ndarray
    """The transform from the upright region to the untouched page."""
    size: float
    pen: float
    """The size of the writing and the width of its strokes, in the upright region's pixels."""
    right_to_left: bool
    lines: tuple[Line, ...]
    learned: bool = False
    """Whether the masks are the ink network's."""
    blur: float = 0.0
    """If so, how wide the edges of the strokes are on the untouched page, in its pixels."""

    @property
    def size_on_page(self) -> float:
        return self.size * float(np.sqrt(abs(np.linalg.det(self.to_page / self.to_page[2, 2]))))

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def mirrored(self) -> bool:
        """Whether the writing is a mirror image on the page. Its masks are the right way round."""
        return bool(np.linalg.det(self.to_page) < 0)


@dataclass(frozen=True, eq=False)
class Suitability:
    """The script of some writing, and the state of its copy."""

    scripts: np.ndarray
    """The share of the writing that looks like each of `SCRIPTS`."""
    damage: float
    """The estimated difference between the ink as found and the strokes as written: 0 is none, and 1 is total."""

    @property
    def script(self) -> str | None:
        return SCRIPTS[self.scripts.argmax()] if self.scripts.max() >= PLAIN_SHARE else None

    def share_of(self, *scripts: str) -> float:
        return float(sum(self.scripts[SCRIPTS.index(name)] for name in scripts))


@dataclass(frozen=True, eq=False)
class PageLayout:
    index: int
    width: int
    height: int
    dpi: tuple[float, float] | None
    rotation: float
    """Degrees anticlockwise by which the page was turned."""
    regions: tuple[Region, ...]
    left_out: tuple[LeftOut, ...]

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for region in self.regions for line in region.lines)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """In reading order."""
        return tuple(word for line in self.lines for word in line.words)

    @property
    def is_repeat(self) -> bool:
        return any(part.reason is Reason.REPEATED for part in self.left_out)

    def as_repeat(self) -> "PageLayout":
        return replace(self, regions=(), left_out=(LeftOut((0, 0, self.width, self.height), Reason.REPEATED),))

    def numbered_words(self) -> Iterator[tuple[int, Region, Word]]:
        """Each with its line's number on the page, and its region."""
        lines = ((region, line) for region in self.regions for line in region.lines)
        return ((number, region, word) for number, (region, line) in enumerate(lines) for word in line.words)
