"""Blocks of writing that stand apart and must be read apart: columns, two sheets, or a note in another size."""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import combinations

import cv2
import numpy as np

from .direction import line_angle
from .geometry import scaling, warp
from .size import writing_size
from .upright import Upright
from .words import WordInk

GUTTER, LEADING = 5, 5
"""In sizes of the writing: the bare paper that parts two blocks, across and down."""
LEAST_WORDS, LEAST_LINES, MOST_BLOCKS = 8, 3, 8
BESIDE = 0.5
"""Two blocks are columns if this share of the shorter lies beside the other."""
OTHER_SIZE, OTHER_TILT = 1.5, 5.0
"""A ratio, and degrees. Paragraphs that differ less are one region."""


@dataclass(frozen=True, eq=False)
class _Block:
    label: int
    words: list[WordInk]
    low: np.ndarray
    high: np.ndarray
    """Its corners."""

    def shares(self, other: "_Block") -> np.ndarray:
        """Across and down: how much of the smaller one's extent is also the other's."""
        shared = np.minimum(self.high, other.high) - np.maximum(self.low, other.low)
        return np.asarray(shared / np.minimum(self.high - self.low, other.high - other.low))

    def size(self, guess: float) -> float:
        return writing_size([word.image for word in self.words], guess)

    def tilt(self, size: float) -> float:
        points = np.concatenate([word.spans.points(slice(None, None, 20)) for word in self.words])
        return line_angle(points, size)


def blocks_of(page: Upright, loose: np.ndarray, *, from_the_right: bool) -> list[np.ndarray]:
    """The `loose` ink, shared out among the blocks in reading order. Empty where the page is best read whole."""
    labels, blocks = _found(page)
    if len(blocks) > MOST_BLOCKS or not any(_differ(*pair, page.size) for pair in combinations(blocks, 2)):
        return []

    def order(first: _Block, second: _Block) -> int:
        across, down = first.low - second.low
        return int(down if first.shares(second)[0] > BESIDE else -across if from_the_right else across)

    inside = np.isin(labels, [block.label for block in blocks])
    seeds = cv2.distanceTransformWithLabels((~inside).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    nearest = labels[inside].astype(np.float32)[seeds.astype(int) - 1]
    to_loose = np.linalg.inv(page.from_loose) @ scaling(page.size, page.size)
    owners = warp(nearest, to_loose, (loose.shape[1], loose.shape[0]), smooth=False)
    return [loose & (owners == block.label) for block in sorted(blocks, key=cmp_to_key(order))]


def _found(page: Upright) -> tuple[np.ndarray, list[_Block]]:
    """On a grid whose cells are one size of the writing."""
    boxes = (np.array([word.bounds for word in page.words]) / page.size).astype(int)
    grid = np.zeros((np.array(page.mask.shape) / page.size).astype(int) + 1, np.uint8)
    for left, top, right, bottom in boxes.tolist():
        grid[top : bottom + 1, left : right + 1] = 1
    count, labels = cv2.connectedComponents(cv2.dilate(grid, np.ones((LEADING, GUTTER), np.uint8)))
    label_of, blocks = labels[boxes[:, 1], boxes[:, 0]], []
    for label in np.flatnonzero(np.bincount(label_of, minlength=count) >= LEAST_WORDS).tolist():
        own = np.flatnonzero(label_of == label)
        words = [page.words[index] for index in own]
        if len({word.line for word in words}) >= LEAST_LINES:
            blocks.append(_Block(label, words, boxes[own, :2].min(0), boxes[own, 2:].max(0) + 1))
    return labels, blocks


def _differ(first: _Block, second: _Block, size: float) -> bool:
    return bool(
        first.shares(second)[1] > BESIDE
        or abs(np.log(first.size(size) / second.size(size))) > np.log(OTHER_SIZE)
        or abs(first.tilt(size) - second.tilt(size)) > OTHER_TILT
    )
