"""The results of layout analysis, and the edits with which an examiner can overrule them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import cv2
import numpy as np

LAYOUT_VERSION = 3
"""Raise this when a change alters the words so much that models must be calibrated again.

`tests/layout/test_version.py` fails when that is needed. The version does not decide whether stored results are out of
date.
"""

Box = tuple[int, int, int, int]
"""The x, y, width and height of a rectangle, in the pixels of the original page."""

MIRRORED = "mirrored"
"""The suitability class of writing that is a mirror image."""
TURNED = "turned"
"""The suitability class of writing that is upside down."""
SCRIPTS = (
    *("Latin", "Greek", "Arabic", "Cyrillic", "Armenian", "Georgian", "Syriac", "Ethiopic", "Devanagari", "Bengali"),
    *("Gujarati", "Tamil", "Kannada", "Malayalam", "Thai", "Khmer", "Myanmar", "Chinese", "Japanese", "Korean"),
    *(MIRRORED, TURNED),
)
"""The classes of the suitability network. Any other script appears as a mixture of these."""
MIN_SCRIPT_SHARE = 0.6
"""Writing is assigned to a script when at least this share of it looks like that script."""


@dataclass(frozen=True)
class FreehandShape:
    """An area drawn freehand, in the pixels of the original page."""

    points: tuple[tuple[int, int], ...]
    brush: int = 0
    """The width of the brush that followed the points. If it is 0, the area is the polygon that they enclose."""

    @property
    def box(self) -> Box:
        """The bounding box of the area, including the brush's width."""
        x, y, width, height = cv2.boundingRect(np.array(self.points, np.int32))
        reach = (self.brush + 1) // 2
        return x - reach, y - reach, width + 2 * reach, height + 2 * reach

    def encloses(self, x: float, y: float) -> bool:
        """Return whether the shape is a lasso that contains the point. A brush stroke contains no points."""
        return not self.brush and cv2.pointPolygonTest(np.array(self.points, np.int32), (x, y), False) >= 0


@dataclass(frozen=True)
class PageEdits:
    """An examiner's corrections to the layout of one page."""

    masks: tuple[Box, ...] = ()
    """Rectangles to leave out."""
    keep: tuple[Box, ...] = ()
    """If there are any of these rectangles, everything outside them is left out."""
    rotation: float | None = None
    """The anticlockwise rotation, in degrees, that makes the page upright. With None it is detected."""
    words: tuple[Box, ...] | None = None
    """The complete list of word boxes. With None they are detected."""
    shapes: tuple[FreehandShape, ...] = ()
    """Freehand areas to leave out."""

    def counts(self, box: Box) -> bool:
        """Return whether the word in this box is examined, given the examiner's edits to the page.

        It is not if its centre lies in a masking box or lasso, or outside all the regions that the examiner chose to
        keep. Painting with the masking brush removes only the painted ink, and leaves the word.
        """
        x, y = box[0] + box[2] / 2, box[1] + box[3] / 2

        def holds(regions: tuple[Box, ...]) -> bool:
            return any(0 <= x - left <= width and 0 <= y - top <= height for left, top, width, height in regions)

        masked = holds(self.masks) or any(each.encloses(x, y) for each in self.shapes)
        return not masked and (not self.keep or holds(self.keep))


class ExclusionReason(StrEnum):
    """The reason why some ink was left out. Stored layouts hold the names, and JSON output shows the values."""

    PRINT = "machine print"
    RULING = "ruling or border"
    NOT_WRITING = "not writing"
    MASKED = "masked"
    REPEATED = "repeated page"


@dataclass(frozen=True)
class ExcludedArea:
    """An area of the page whose ink was left out, with the reason."""

    box: Box
    reason: ExclusionReason


@dataclass(frozen=True, eq=False)
class Word:
    """One handwritten word. Model outputs for it, such as its text, are stored separately under its id."""

    id: str
    box: Box
    mask: np.ndarray
    """The word's own ink as a mask of shape (rows, columns), in the orientation of the upright region."""
    corner: tuple[int, int]
    """The x and y of the top left corner of `mask` in the upright region."""


@dataclass(frozen=True, eq=False)
class Line:
    """One line of handwriting."""

    id: str
    words: tuple[Word, ...]
    """The words in reading order."""


@dataclass(frozen=True, eq=False)
class Region:
    """Lines of writing that share a size and a direction. Stored layouts use the field names as keys."""

    id: str
    to_page: np.ndarray
    """The 3 by 3 transform from the upright region to the original page."""
    size: float
    """The writing size, in the upright region's pixels."""
    pen: float
    """The mean stroke width, in the upright region's pixels."""
    right_to_left: bool
    lines: tuple[Line, ...]
    learned: bool = False
    """Whether the word masks come from the ink network and not from thresholding."""
    blur: float = 0.0
    """The width of the strokes' edges in the original page's pixels. It is 0 unless `learned` is true."""

    @property
    def size_on_page(self) -> float:
        """The writing size, in the original page's pixels."""
        return self.size * float(np.sqrt(abs(np.linalg.det(self.to_page / self.to_page[2, 2]))))

    @property
    def words(self) -> tuple[Word, ...]:
        """The words of all lines, in reading order."""
        return tuple(word for line in self.lines for word in line.words)

    @property
    def mirrored(self) -> bool:
        """Whether the writing is a mirror image on the page. The word masks are always the right way round."""
        return bool(np.linalg.det(self.to_page) < 0)


@dataclass(frozen=True, eq=False)
class Suitability:
    """The script of some writing and the quality of its copy, which decide whether it can be compared."""

    scripts: np.ndarray
    """The share of the writing that looks like each of `SCRIPTS`."""
    damage: float
    """The estimated difference between the detected ink and the strokes as written, from 0 (none) to 1 (total)."""

    @property
    def script(self) -> str | None:
        """The script that most of the writing is in, or None if no script has a large enough share."""
        return SCRIPTS[self.scripts.argmax()] if self.scripts.max() >= MIN_SCRIPT_SHARE else None

    def share_of(self, *scripts: str) -> float:
        """Return the share of the writing, from 0 to 1, that looks like any of the named scripts."""
        return float(sum(self.scripts[SCRIPTS.index(name)] for name in scripts))


@dataclass(frozen=True, eq=False)
class PageLayout:
    """The handwriting that was found on one page, and the areas that were left out.

    `index`, `width`, `height` and `dpi` are those of the original page.
    """

    index: int
    width: int
    height: int
    dpi: tuple[float, float] | None
    rotation: float
    """The degrees by which the page was rotated anticlockwise to make it upright."""
    regions: tuple[Region, ...]
    left_out: tuple[ExcludedArea, ...]
    revealed_ink: bool = False
    """Whether the writing is in white ink that a viewer does not show."""

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The lines of all regions, in reading order."""
        return tuple(line for region in self.regions for line in region.lines)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """The words of all regions, in reading order."""
        return tuple(word for line in self.lines for word in line.words)

    @property
    def is_duplicate_page(self) -> bool:
        """Whether the page was left out because it duplicates another page of its document."""
        return any(part.reason is ExclusionReason.REPEATED for part in self.left_out)

    def as_duplicate_page(self) -> "PageLayout":
        """Return the layout with no words, and with the whole page marked as a duplicate."""
        whole_page = ExcludedArea((0, 0, self.width, self.height), ExclusionReason.REPEATED)
        return replace(self, regions=(), left_out=(whole_page,))

    def numbered_words(self) -> Iterator[tuple[int, Region, Word]]:
        """Yield the line number on the page, the region and the word, for each word in reading order."""
        lines = ((region, line) for region in self.regions for line in region.lines)
        return ((number, region, word) for number, (region, line) in enumerate(lines) for word in line.words)
