"""A picture, a drawing or text that is a separate object in a file, and not a part of the scanned page."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from examiner_app.scans.page import RelativeBox


class Origin(StrEnum):
    """How an item on a page is stored in its file: in the page's image, or as a separate picture, drawing or text."""

    PAGE = "page"
    """It is a part of the image of the page."""
    PICTURE = "picture"
    DRAWING = "drawing"
    """It is made of vector shapes."""
    TEXT = "text"


@dataclass(frozen=True, eq=False)
class PlacedObject:
    """A picture, a drawing, some text or an annotation that lies on a page."""

    area: RelativeBox
    origin: Origin = Origin.PICTURE
    pixels: np.ndarray | None = None
    """The object alone, at its own resolution and in its own proportions, if it may be a signature."""
    stretch: float = 1.0
    """How many times wider than its own proportions the page shows it."""
    over_scan: bool = False
    """Whether scanned ink may lie in the same area."""
