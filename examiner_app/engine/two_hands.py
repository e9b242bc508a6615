"""Finds a second writer in a document, by comparing the document's passages with one another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import argsort_labels
from ..layout.elements import Box
from ..layout.geometry import enclosing_box
from ..layout.tiles import AVERAGE_WORD_WIDTH
from .crops import WordCrop

LONGEST_PASSAGE, SHORTEST_PASSAGE = 6, 2
"""The limits of a passage's length, in average words. A longer line is cut at its widest gaps."""
WIDEST_GAP = AVERAGE_WORD_WIDTH
"""The widest gap within a passage, in pixels at the standard size."""
LEAST_PART = 9
"""A second writer who wrote fewer average words than this cannot be told from ordinary variation."""
LEAST_LIKENESS = 0.05
"""The lower limit that is put on the mean similarity of the passages within one part."""
STRADDLING = 0.1
"""The share of a page's passages that may cross the gap between two columns, as a heading does."""


@dataclass(frozen=True)
class HandRegion:
    """The words that one of a document's two writers wrote on successive lines of a page."""

    hand: int
    """1 for the writer who wrote more, and 2 for the other."""
    page: int
    box: Box
    words: tuple[Box, ...]


@dataclass(frozen=True, eq=False)
class Passages:
    """A document's passages, in reading order. A passage is a few words of one line."""

    vectors: np.ndarray
    amounts: np.ndarray
    """Each passage's unit vector, and its amount of writing in average words."""
    places: np.ndarray
    """(passages, 4): the page, the line, and the left and right edges on the upright page."""


def passages_of(page: int, crops: Sequence[WordCrop], amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Divide a page's words into passages, each of which is a few words of one line.

    Return the index of each word's passage, and a (passages, 4) array of page, line, left edge and right edge.
    """
    lines, lefts, rights = np.array([(c.line, c.origin[0], c.origin[0] + c.ink.shape[1]) for c in crops]).T
    gaps = np.maximum(lefts[1:] - rights[:-1], lefts[:-1] - rights[1:])
    starts = [0, *(np.flatnonzero((np.diff(lines) != 0) | (gaps > WIDEST_GAP)) + 1).tolist()]
    waiting = list(zip(starts, [*starts[1:], len(crops)], strict=True))
    while waiting:
        first, last = waiting.pop()
        before, total = np.cumsum(amounts[first : last - 1]), amounts[first:last].sum()
        allowed = np.minimum(before, total - before) >= SHORTEST_PASSAGE
        if total > LONGEST_PASSAGE and allowed.any():
            starts.append(cut := first + 1 + int(np.where(allowed, gaps[first : last - 1], -np.inf).argmax()))
            waiting += [(first, cut), (cut, last)]
    starts.sort()
    edges = np.minimum.reduceat(lefts, starts), np.maximum.reduceat(rights, starts)
    places = np.stack([np.full(len(starts), page), lines[starts], *edges], 1)
    return np.searchsorted(starts, np.arange(len(crops)), "right") - 1, places


def least_coherent_split(passages: Passages) -> tuple[float, np.ndarray]:
    """Find the split of a document into two parts that most suggests two writers.

    Return the split's coherence, and a mask of the runs of words (passages) in one part. Coherence is the mean
    similarity of passages across the two parts, divided by that within them. It is near 1 for one writer and near 0 for
    two, however distinctive the writing. It is infinite if the document is too short to split.
    """
    amounts = passages.amounts
    rows = np.column_stack([amounts, amounts**2, passages.vectors * amounts[:, None]])
    total, lowest, part = rows.sum(0), np.inf, np.zeros(0, int)
    for members, groups in _groupings(passages):
        order = argsort_labels(groups)
        running = np.cumsum(np.vstack([np.zeros_like(total), rows[members[order]]]), 0)
        coherence = _of_stretches(running[np.searchsorted(groups[order], np.arange(groups.max() + 2))], total)
        first, last = np.unravel_index(coherence.argmin(), coherence.shape)
        if coherence[first, last] < lowest:
            lowest, part = float(coherence[first, last]), members[(groups >= first) & (groups < last)]
    return lowest, np.isin(np.arange(len(amounts)), part)


def _groupings(passages: Passages) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the indices of some passages, with a group for each. Every run of successive groups is tried as a part."""
    pages = np.unique(passages.places[:, 0], return_inverse=True)[1]
    yield np.arange(len(pages)), pages
    for members in np.split(np.arange(len(pages)), np.flatnonzero(np.diff(pages)) + 1):
        _, lines, lefts, rights = passages.places[members].T
        lines = np.unique(lines, return_inverse=True)[1]
        yield members, lines
        edges = np.unique(rights)
        crossing = ((lefts < edges[:, None]) & (edges[:, None] < rights)).mean(1)
        yield members, np.searchsorted(edges[crossing <= STRADDLING], (lefts + rights) / 2)
        # Hands that take turns, as in questions and answers, lie at the two ends of the lines' main axis.
        means = np.add.reduceat(passages.vectors[members], np.flatnonzero(np.diff(lines, prepend=-1)))
        spread = means - np.outer(np.bincount(lines), passages.vectors[members].mean(0))
        yield members, (np.linalg.eigh(spread @ spread.T)[1][:, -1] > 0).astype(int)[lines]


def _of_stretches(running: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Return the coherence of the groups from each row up to each column, given running sums of the passages."""
    gram, along = running[:, 2:] @ running[:, 2:].T, running[:, 2:] @ total[2:]
    amount, squares, along = (each - each[:, None] for each in (running[:, 0], running[:, 1], along))
    own = np.add.outer(gram.diagonal(), gram.diagonal()) - 2 * gram
    rest, rest_squares, rest_own = total[0] - amount, total[1] - squares, total[2:] @ total[2:] - 2 * along + own
    pairs, rest_pairs = amount**2 - squares, rest**2 - rest_squares
    valid = (np.minimum(amount, rest) >= LEAST_PART) & (np.minimum(pairs, rest_pairs) > 1)
    with np.errstate(all="ignore"):
        within = np.maximum((own - squares) / pairs, LEAST_LIKENESS)
        within_rest = np.maximum((rest_own - rest_squares) / rest_pairs, LEAST_LIKENESS)
        return np.where(valid, (along - own) / (amount * rest) / np.sqrt(within * within_rest), np.inf)


def regions_of(words: Sequence[tuple[int, WordCrop]], second: np.ndarray) -> tuple[HandRegion, ...]:
    """Return the regions of both writers, given each word's page and crop, and a mask of the second writer's words."""
    blocks: list[tuple[int, int, list[WordCrop]]] = []
    latest: dict[tuple[int, int], list[WordCrop]] = {}
    for (page, crop), hand in zip(words, (second + 1).tolist(), strict=True):
        if (hand, page) not in latest or crop.line > latest[hand, page][-1].line + 1:
            blocks.append((hand, page, []))
            latest[hand, page] = blocks[-1][2]
        latest[hand, page].append(crop)
    boxes = ((hand, page, tuple(crop.box for crop in crops)) for hand, page, crops in blocks)
    return tuple(HandRegion(hand, page, enclosing_box(own), own) for hand, page, own in boxes)
