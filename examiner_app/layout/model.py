"""What the layout finds on a page, and what an examiner may overrule."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

LAYOUT_VERSION = 2
"""Raised whenever a change here alters the tiles enough that a model needs calibrating again."""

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
class PageEdits:
    masks: tuple[Box, ...] = ()
    """Regions to leave out."""
    keep: tuple[Box, ...] = ()
    """When not empty, everything outside these regions is left out."""
    rotation: float | None = None
    """Degrees anticlockwise that turn the page upright. None lets the layout decide."""
    words: tuple[Box, ...] | None = None
    """The complete list of word boxes. None lets the layout find them."""


class Reason(StrEnum):
    """Why ink was left out."""

    PRINT = "machine print"
    RULING = "ruling or border"
    NOT_WRITING = "not writing"
    MASKED = "masked"


@dataclass(frozen=True)
class LeftOut:
    box: Box
    reason: Reason


@dataclass(frozen=True, eq=False)
class Word:
    box: Box
    line: int
    ink: np.ndarray
    """The word as the network sees it: upright, at the standard size and pen. uint8, 255 is ink."""
    quad: np.ndarray
    """Where the corners of `ink` lie on the untouched page: (4, 2), clockwise from its top left."""
    origin: tuple[int, int] = (0, 0)
    """Where the top left of `ink` lies on the page once that is upright and at the standard size."""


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
    words: tuple[Word, ...]
    """In reading order."""
    left_out: tuple[LeftOut, ...]
    suitability: Suitability | None = None
    """None with no words, and in a stored layout: the document's profile keeps it."""
