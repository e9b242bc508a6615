"""A picture or a drawing that is a separate object in a file, and not a part of the scanned page."""

from dataclasses import dataclass

import numpy as np

from examiner_app.scans.page import RelativeBox


@dataclass(frozen=True, eq=False)
class PlacedObject:
    """A picture, a drawing or an annotation that lies on a page."""

    area: RelativeBox
    is_drawing: bool = False
    """Whether it is made of vector strokes."""
    pixels: np.ndarray | None = None
    """The object alone, at its own resolution and in its own proportions, if it may be a signature."""
    stretch: float = 1.0
    """How many times wider than its own proportions the page shows it."""
    over_scan: bool = False
    """Whether scanned ink may lie in the same area."""
