"""Run-length encoding of ink. It speeds up layout analysis, because writing has far fewer spans than pixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Spans:
    """The spans of a mask, ordered by row and then from left to right. A span is an unbroken run of ink in one row."""

    y: np.ndarray
    """The row of each span."""
    start: np.ndarray
    """The first column of each span."""
    stop: np.ndarray
    """The column after the last one of each span."""

    @classmethod
    def from_mask(cls, mask: np.ndarray) -> "Spans":
        """Encode a uint8 mask of shape (rows, columns) that holds only 0 and 1."""
        flat = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
        starts, stops = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
        y = starts // (mask.shape[1] + 2)
        rows = y * (mask.shape[1] + 2)
        return cls(y, starts - rows, stops - rows)

    @classmethod
    def from_pixels(cls, x: np.ndarray, y: np.ndarray) -> "Spans":
        """Encode the pixels at these coordinates, which must be ordered by row and then from left to right."""
        breaks = np.flatnonzero((np.diff(x) != 1) | (np.diff(y) != 0))
        first, last = np.append(0, breaks + 1), np.append(breaks, len(x) - 1)
        return cls(y[first], x[first], x[last] + 1)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Spans":
        return Spans(self.y[chosen], self.start[chosen], self.stop[chosen])

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of pixels in each span."""
        return np.asarray(self.stop - self.start)

    @cached_property
    def area(self) -> int:
        """The total number of ink pixels."""
        return int(self.lengths.sum())

    @property
    def middles(self) -> np.ndarray:
        """The middle column of each span."""
        return np.asarray((self.start + self.stop - 1) >> 1)

    def ends(self) -> np.ndarray:
        """Return the x and y of each span's first pixel followed by its last, with shape (2 * spans, 2)."""
        return np.stack([self.start, self.y, self.stop - 1, self.y], 1).reshape(-1, 2)

    def pixels(self, chosen: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """Return the span index and the column of every ink pixel, or of the pixels with the `chosen` indices."""
        ends = np.cumsum(self.lengths)
        spans = np.repeat(np.arange(len(self)), self.lengths)[chosen]
        return spans, np.arange(self.area)[chosen] + (self.stop - ends)[spans]

    def points(self, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the x and y of every ink pixel, or of the `chosen` ones, as float32 with shape (pixels, 2)."""
        spans, x = self.pixels(chosen)
        return np.stack([x, self.y[spans]], 1).astype(np.float32)

    def paint(self, image: np.ndarray, value: int) -> None:
        """Set the ink pixels in `image` to `value`."""
        spans, x = self.pixels()
        image[self.y[spans], x] = value

    def to_mask(self, left: int, top: int, width: int, height: int) -> np.ndarray:
        """Return the mask of a box, which must contain all the spans, with shape (height, width)."""
        rows, changes = (self.y - top) * width - left, np.zeros(2 * len(self) + 2, int)
        changes[1:-1:2], changes[2:-1:2], changes[-1] = rows + self.start, rows + self.stop, width * height
        values = np.zeros(len(changes) - 1, np.uint8)
        values[1::2] = 1
        return np.repeat(values, changes[1:] - changes[:-1]).reshape(height, width)

    def mirrored(self, width: int) -> tuple["Spans", np.ndarray]:
        """Return the spans flipped in an image of this width, and the original index of each flipped span."""
        order = np.argsort(self.y * width - self.start)
        return Spans(self.y, width - self.stop, width - self.start)[order], order

    def label_components(self) -> np.ndarray:
        """Return the number of each span's 8-connected component. This is several times faster than
        labelling pixels.
        """
        width = int(self.stop.max(initial=0)) + 2
        starts, stops = self.y * width + self.start, self.y * width + self.stop
        first, last = np.searchsorted(stops, starts - width), np.searchsorted(starts, stops - width, "right")
        # Union-find: a span's parent is the first span that it touches in the row above. If it touches several, their
        # trees are merged.
        own = np.arange(len(self))
        parents = _roots(np.where(first < last, first, own))
        several = last > first + 1
        opened, closed = (np.bincount(each[several], None, len(self)) for each in (first, last - 1))
        pairs = parents[np.flatnonzero(np.cumsum(opened - closed)) + np.array([[0], [1]])]
        while (pairs := pairs[:, pairs[0] != pairs[1]]).size:
            np.minimum.at(parents, pairs.max(0), pairs.min(0))
            parents = _roots(parents)
            pairs = parents[pairs]
        return np.asarray((np.cumsum(parents == own) - 1)[parents])


def _roots(parents: np.ndarray) -> np.ndarray:
    while not np.array_equal(further := parents.take(parents), parents):
        parents = further
    return parents
