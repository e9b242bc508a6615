"""One signature, cut out of its page, with what is known of how it was captured and cleaned."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..layout.elements import Box
from ..layout.ink import MIN_INK_DARKNESS
from ..scans.placed import Origin
from .capture import SIDES
from .grouping import MarkKind
from .strokes import SignatureStrokes

ASSUMED_DPI = 300
"""The resolution that is assumed for a small image that does not state one."""
MIN_CROSSED = 0.01
"""A removed line touches a signature if more than this fraction of the strokes lies beside it."""


@dataclass(frozen=True, eq=False)
class Cleaning:
    """The ink that was kept as part of a signature and the ink that was removed, as two uint8 images of one size."""

    kept: np.ndarray
    removed: np.ndarray
    may_have_cost_ink: bool
    """Whether removed marks, other than straight lines, touch the strokes or look like handwriting."""
    has_stray_lines: bool
    """Whether a frame or a machine-drawn line was removed."""


@dataclass(frozen=True, eq=False)
class Signature:
    """The ink of one signature, cut out of its page."""

    ink: np.ndarray
    """The darkness of the strokes as uint8, and 0 elsewhere. The pixels are square."""
    page: int = 0
    box: Box = (0, 0, 0, 0)
    """The signature's position on its page, in the page's pixels."""
    dpi: float | None = None
    """The resolution of `ink`, or None if the page has no scale."""
    crossed: float = 0.0
    """The fraction of the strokes that touch something that was removed, or that may not be handwriting."""
    kind: MarkKind = MarkKind.SIGNATURE
    origin: Origin = Origin.PAGE
    stretch: float = 1.0
    """How many times wider than its own proportions the file shows a picture. `ink` is not stretched."""
    cut: tuple[str, ...] = ()
    """The `SIDES` on which it is cut off."""
    cleaning: Cleaning | None = None
    """None if there is no other ink near it."""
    is_revealed: bool = False
    """Whether it is in white ink, which a viewer does not show."""

    @cached_property
    def strokes(self) -> SignatureStrokes:
        """The strokes at a standard size, with their measurements."""
        return SignatureStrokes.of(self.ink)

    @cached_property
    def is_bilevel(self) -> bool:
        """Whether this is a black-and-white copy, which has lost the grey levels that show pen pressure."""
        inked = self.ink[self.ink > MIN_INK_DARKNESS]
        return bool(np.mean(inked > 0.9 * inked.max()) > 0.8)

    @property
    def may_have_lost_ink(self) -> bool:
        """Whether a part of it may have been removed together with print or a stamp."""
        return self.cleaning is not None and self.cleaning.may_have_cost_ink

    @property
    def is_crossed_by_stray_lines(self) -> bool:
        """Whether a machine-drawn line was removed where it touches the strokes."""
        return self.cleaning is not None and self.cleaning.has_stray_lines and self.crossed > MIN_CROSSED

    def turned(self, quarters: int) -> "Signature":
        """Return the signature rotated anticlockwise by this many quarter turns."""
        cut = tuple(SIDES[(SIDES.index(each) - quarters) % 4] for each in self.cut)
        return replace(self, ink=np.ascontiguousarray(np.rot90(self.ink, quarters)), cut=cut)
