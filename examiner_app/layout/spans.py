"""Ink as run-length code: a span is the unbroken ink of one row. Writing has far fewer spans than pixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Spans:
    """Row by row, and from left to right."""

    y: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    """The first column of each, and the one after its last."""

    @classmethod
    def of(cls, mask: np.ndarray) -> "Spans":
        """`mask` holds 0 and 1."""
        flat = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT).ravel()
        starts, stops = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
        y = starts // (mask.shape[1] + 2)
        rows = y * (mask.shape[1] + 2)
        return cls(y, starts - rows, stops - rows)

    @classmethod
    def of_pixels(cls, x: np.ndarray, y: np.ndarray) -> "Spans":
        """The pixels too are row by row, and from left to right."""
        parted = np.flatnonzero((np.diff(x) != 1) | (np.diff(y) != 0))
        first, last = np.append(0, parted + 1), np.append(parted, len(x) - 1)
        return cls(y[first], x[first], x[last] + 1)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Spans":
        return Spans(self.y[chosen], self.start[chosen], self.stop[chosen])

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.asarray(self.stop - self.start)

    @cached_property
    def area(self) -> int:
        return int(self.lengths.sum())

    @property
    def middles(self) -> np.ndarray:
        return np.asarray((self.start + self.stop - 1) >> 1)

    def ends(self) -> np.ndarray:
        """x and y of each span's first pixel, and then of its last."""
        return np.stack([self.start, self.y, self.stop - 1, self.y], 1).reshape(-1, 2)

    def pixels(self, chosen: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The span and the column of each pixel, or of those with these numbers."""
        ends = np.cumsum(self.lengths)
        spans = np.repeat(np.arange(len(self)), self.lengths)[chosen]
        return spans, np.arange(self.area)[chosen] + (self.stop - ends)[spans]

    def points(self, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
        """x and y of those pixels."""
        spans, x = self.pixels(chosen)
        return np.stack([x, self.y[spans]], 1).astype(np.float32)

    def paint(self, image: np.ndarray, value: int) -> None:
        spans, x = self.pixels()
        image[self.y[spans], x] = value

    def drawn(self, left: int, top: int, width: int, height: int) -> np.ndarray:
        """The mask of a box that holds them all."""
        rows, changes = (self.y - top) * width - left, np.zeros(2 * len(self) + 2, int)
        changes[1:-1:2], changes[2:-1:2], changes[-1] = rows + self.start, rows + self.stop, width * height
        values = np.zeros(len(changes) - 1, np.uint8)
        values[1::2] = 1
        return np.repeat(values, changes[1:] - changes[:-1]).reshape(height, width)

    def mirrored(self, width: int) -> tuple["Spans", np.ndarray]:
        """Also which of these spans each of the new ones is."""
        order = np.argsort(self.y * width - self.start)
        return Spans(self.y, width - self.stop, width - self.start)[order], order

    def marks(self) -> np.ndarray:
        """For each span, the number of its connected mark. Several times as fast as labelling the pixels."""
        width = int(self.stop.max(initial=0)) + 2
        starts, stops = self.y * width + self.start, self.y * width + self.stop
        first, last = np.searchsorted(stops, starts - width), np.searchsorted(starts, stops - width, "right")
        # Each hangs on the first span that it touches in the row above. Where it touches more, their trees are joined.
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
