"""An ink mask that caches the measurements that several steps need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .size import estimate_rough_size
from .skew import estimate_skew, sample_ink_points
from .spans import Spans


@dataclass(frozen=True, eq=False)
class InkMask:
    """A mask of shape (rows, columns). Each of its measurements is computed once, when it is first needed."""

    mask: np.ndarray

    @cached_property
    def spans(self) -> Spans:
        """The mask's run-length encoding."""
        return Spans.from_mask(self.mask)

    @cached_property
    def rough_size(self) -> float:
        """A first estimate of the letter size, in pixels."""
        return estimate_rough_size(self.mask)

    @cached_property
    def angle(self) -> float:
        """The anticlockwise rotation, in degrees, that makes the lines level."""
        return estimate_skew(sample_ink_points(self.spans), self.rough_size)
