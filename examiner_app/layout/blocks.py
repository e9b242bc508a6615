"""Finds blocks of writing that must be analysed separately, such as columns, two sheets or a note in another size."""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import combinations

import cv2
import numpy as np

from .geometry import scaling_matrix, warp_labels
from .size import writing_size
from .skew import estimate_skew
from .upright import UprightPage
from .words import WordInk


@dataclass(frozen=True)
class BlockParameters:
    """Thresholds for splitting a page into blocks of writing that are analysed separately, such as columns."""

    min_horizontal_gap: int = 5
    """The blank width that separates two blocks, in writing sizes. It must exceed any gap between words."""
    min_vertical_gap: int = 5
    """The blank height that separates two blocks, in writing sizes. It must exceed any gap between lines."""
    min_words: int = 8
    """A group with fewer words is too small to be measured alone, and joins the nearest block."""
    min_lines: int = 3
    """A group with fewer lines also joins the nearest block."""
    max_blocks: int = 8
    """A page with more blocks is analysed whole."""
    column_overlap: float = 0.5
    """Two blocks are columns if this share of the shorter one lies beside the other."""
    max_size_ratio: float = 1.5
    """Paragraphs whose writing sizes differ by no more than this factor stay in one region."""
    max_skew_difference: float = 5.0
    """Paragraphs whose line angles differ by no more than this many degrees stay in one region."""


BLOCKS = BlockParameters()


@dataclass(frozen=True, eq=False)
class _Block:
    label: int
    words: list[WordInk]
    low: np.ndarray
    high: np.ndarray
    """`low` and `high` are the x and y of the top left and bottom right corners, in grid cells."""

    def overlap_shares(self, other: "_Block") -> np.ndarray:
        """Return the share of the smaller block's extent that the other block also covers, in x and in y."""
        shared = np.minimum(self.high, other.high) - np.maximum(self.low, other.low)
        return np.asarray(shared / np.minimum(self.high - self.low, other.high - other.low))

    def size(self, guess: float) -> float:
        return writing_size([word.image for word in self.words], guess)

    def skew(self, size: float) -> float:
        points = np.concatenate([word.spans.points(slice(None, None, 20)) for word in self.words])
        return estimate_skew(points, size)


def split_into_blocks(page: UprightPage, binarized: np.ndarray, *, right_to_left: bool) -> list[np.ndarray]:
    """Split a page's ink mask into separate blocks of writing, such as columns or marginal notes.

    Return one mask for each block in reading order, or an empty list if the page is best analysed whole.
    """
    labels, blocks = _find_blocks(page)
    if len(blocks) > BLOCKS.max_blocks or not any(_differ(*pair, page.size) for pair in combinations(blocks, 2)):
        return []

    def order(first: _Block, second: _Block) -> int:
        across, down = first.low - second.low
        stacked = first.overlap_shares(second)[0] > BLOCKS.column_overlap
        return int(down if stacked else -across if right_to_left else across)

    inside = np.isin(labels, [block.label for block in blocks])
    seeds = cv2.distanceTransformWithLabels((~inside).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    nearest = labels[inside].astype(np.float32)[seeds.astype(int) - 1]
    to_binarized = np.linalg.inv(page.from_binarized) @ scaling_matrix(page.size, page.size)
    owners = warp_labels(nearest, to_binarized, binarized)
    return [binarized & (owners == block.label) for block in sorted(blocks, key=cmp_to_key(order))]


def _find_blocks(page: UprightPage) -> tuple[np.ndarray, list[_Block]]:
    """Return a grid of block labels, whose cells are one writing size wide, and the blocks that are large enough."""
    boxes = (np.array([word.bounds for word in page.words]) / page.size).astype(int)
    grid = np.zeros((np.array(page.mask.shape) / page.size).astype(int) + 1, np.uint8)
    for left, top, right, bottom in boxes.tolist():
        grid[top : bottom + 1, left : right + 1] = 1
    kernel = np.ones((BLOCKS.min_vertical_gap, BLOCKS.min_horizontal_gap), np.uint8)
    count, labels = cv2.connectedComponents(cv2.dilate(grid, kernel))
    label_of, blocks = labels[boxes[:, 1], boxes[:, 0]], []
    for label in np.flatnonzero(np.bincount(label_of, minlength=count) >= BLOCKS.min_words).tolist():
        own = np.flatnonzero(label_of == label)
        words = [page.words[index] for index in own]
        if len({word.line for word in words}) >= BLOCKS.min_lines:
            blocks.append(_Block(label, words, boxes[own, :2].min(0), boxes[own, 2:].max(0) + 1))
    return labels, blocks


def _differ(first: _Block, second: _Block, size: float) -> bool:
    return bool(
        first.overlap_shares(second)[1] > BLOCKS.column_overlap
        or abs(np.log(first.size(size) / second.size(size))) > np.log(BLOCKS.max_size_ratio)
        or abs(first.skew(size) - second.skew(size)) > BLOCKS.max_skew_difference
    )
