"""A mask of ink with what several steps ask of it, so that each thing is measured once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .direction import ink_points, line_angle
from .size import rough_size
from .spans import Spans


@dataclass(frozen=True, eq=False)
class Measured:
    mask: np.ndarray

    @cached_property
    def spans(self) -> Spans:
        return Spans.of(self.mask)

    @cached_property
    def rough(self) -> float:
        return rough_size(self.mask)

    @cached_property
    def angle(self) -> float:
        """The turn that makes its lines level."""
        return line_angle(ink_points(self.spans), self.rough)
