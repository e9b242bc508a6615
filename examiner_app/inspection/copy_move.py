"""Finds words or parts of words that are too exact a copy of others, on one page or on two (copy-move detection).

Similar words and runs of similar letters propose a match, and `fit_overlay` tests it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..engine.patches import Patches
from ..layout.elements import Box
from ..layout.geometry import bounding_box, box_corners, scaling_matrix, transform_points, translation_matrix
from .overlay_fit import OverlayFit, fit_overlay
from .strips import PageStrips


@dataclass(frozen=True)
class CopyParameters:
    """Thresholds for detecting copied and pasted writing.

    Lengths are in pixels, after the writing's size is normalised.
    """

    min_word_correlation: float = 0.72
    """Two words are tested if their thumbnails correlate this well."""
    min_patch_correlation: float = 0.75
    """Two letter-sized patches are aligned if they correlate this well beforehand."""
    max_patch_misfit: float = 0.04
    """They propose a match if they then differ by no more than this, and a second such pair lies beside them."""
    neighbour_range: tuple[float, float] = (9, 50)
    """The least and the greatest horizontal distance of that second pair."""
    max_shift_change: tuple[float, float] = (1.0, 0.15)
    """The shifts of the two pairs may differ by the first number plus the second times their distance."""
    max_proposals: int = 300
    """Only this many of the best proposals are tested on one page, which bounds the time."""
    min_exact_letters: float = 1.25
    """The least `OverlayFit.exact_letters` of a copy on one page. People repeat their own writing up to about 1."""
    min_exact_letters_between: float = 1.75
    """The same between pages, where there are many more chances of a coincidence."""


COPIES = CopyParameters()
_PROBES_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class Copy:
    """Two pieces of handwriting whose strokes coincide when one is laid over the other."""

    first: Box
    second: Box
    """The two boxes, each on its own original page."""
    matrix: np.ndarray
    """The 3 by 3 transform from the first's page to the second's, which lays one piece over the other."""
    fit: OverlayFit


@dataclass(frozen=True, eq=False)
class _Proposal:
    first: int
    second: int
    """`first` and `second` are the indices of the two strips."""
    span: tuple[int, int]
    matrix: np.ndarray


def copies_within(page: PageStrips) -> list[Copy]:
    """Return the pairs of words, or parts of words, on one page that are too exact a copy of each other."""
    if not page.strips:
        return []
    proposals = [*_similar_words(page), *_similar_runs(page)][: COPIES.max_proposals]
    found: list[Copy] = []
    for proposal in proposals:
        if (copy := _tested(page, page, proposal)) and not boxes_overlap(copy.first, copy.second):
            found += [] if any(_is_same(copy, each) for each in found) else [copy]
    return found


def copy_between(first: PageStrips, word: int, second: PageStrips, other_word: int) -> Copy | None:
    """Check whether two words, given by index, are exact copies.

    Return the whole copied area, or None if they differ.
    """
    return _tested(first, second, _word_proposal(first, word, second, other_word))


def _tested(first: PageStrips, second: PageStrips, proposal: _Proposal) -> Copy | None:
    own, other = first.strips[proposal.first], second.strips[proposal.second]
    fit = fit_overlay(own.ink, other.ink, proposal.span, proposal.matrix)
    if fit is None or fit.exact_letters < (
        COPIES.min_exact_letters if first is second else COPIES.min_exact_letters_between
    ):
        return None
    there = bounding_box(transform_points(fit.matrix, box_corners(fit.box)), *other.ink.shape[::-1])
    matrix = other.to_page @ fit.matrix @ np.linalg.inv(own.to_page)
    return Copy(first.box_on_page(proposal.first, fit.box), second.box_on_page(proposal.second, there), matrix, fit)


def boxes_overlap(first: Box, second: Box) -> bool:
    """Return whether more than a quarter of the smaller box lies in the other."""
    sides = [min(first[i] + first[i + 2], second[i] + second[i + 2]) - max(first[i], second[i]) for i in (0, 1)]
    return min(sides) > 0 and 4 * sides[0] * sides[1] > min(first[2] * first[3], second[2] * second[3])


def _is_same(one: Copy, other: Copy) -> bool:
    orders = (other.first, other.second), (other.second, other.first)
    return any(boxes_overlap(one.first, first) and boxes_overlap(one.second, second) for first, second in orders)


def _word_proposal(first: PageStrips, word: int, second: PageStrips, other_word: int) -> _Proposal:
    (strip, box), here, there = first.words[word], first.fingerprint.places[word], second.fingerprint.places[other_word]
    scale = float(there[2] / here[2])
    matrix = translation_matrix(*there[:2]) @ scaling_matrix(scale, scale) @ translation_matrix(*-here[:2])
    return _Proposal(strip, second.words[other_word][0], (box[0], box[0] + box[2]), matrix)


def _similar_words(page: PageStrips) -> Iterator[_Proposal]:
    """Propose each word with the later word that is most like it, the most similar pairs first."""
    if len(page.words) < 2:
        return
    likeness = np.triu(page.fingerprint.patterns @ page.fingerprint.patterns.T, 1)
    best = likeness.max(1)
    for word in np.argsort(-best)[: (best > COPIES.min_word_correlation).sum()].tolist():
        yield _word_proposal(page, word, page, int(likeness[word].argmax()))


def _similar_runs(page: PageStrips) -> Iterator[_Proposal]:
    """Propose the places where neighbouring patches all match patches that lie at the same shift."""
    patches = Patches.of([strip.ink for strip in page.strips])
    if len(patches.keypoints) < 4:
        return
    every = np.arange(len(patches.keypoints))
    blocks = np.split(every, every[_PROBES_AT_ONCE::_PROBES_AT_ONCE])
    pairs = np.column_stack([every.repeat(2), np.concatenate([patches.nearest(each, 2) for each in blocks]).ravel()])
    pairs = pairs[pairs[:, 1] >= 0]
    # Each pair is kept once, and runs from the earlier strip, or from the left.
    order = patches.owners * patches.atlas.shape[1] + patches.keypoints[:, 0]
    pairs = np.unique(np.where(np.diff(order[pairs]) > 0, pairs, pairs[:, ::-1]), axis=0)
    first, second = pairs[patches.descriptors[pairs].prod(1).sum(1) > COPIES.min_patch_correlation].T
    misfits, targets = patches.misfits(first, second)
    close = misfits < COPIES.max_patch_misfit
    strips = patches.owners[np.column_stack([first, second])[close]]
    here = patches.keypoints[first[close]] - patches.places[strips[:, 0], :2]
    there = targets[close] - patches.places[strips[:, 1], :2]
    runs = []
    for pair in np.unique(strips, axis=0).tolist():
        own = (strips == pair).all(1)
        runs += [(pair, *run) for run in _runs(here[own], there[own])]
    for (own, other), points, moved in sorted(runs, key=lambda run: -len(run[1])):
        span = round(points[:, 0].min()) - 6, round(points[:, 0].max()) + 6
        yield _Proposal(own, other, span, _similarity_transform(points, moved))


def _runs(here: np.ndarray, there: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the groups of matched points that lie side by side and share a shift."""
    apart, shifts = np.abs(here[:, None, 0] - here[:, 0]), there - here
    allowed = COPIES.max_shift_change[0] + COPIES.max_shift_change[1] * apart
    agree = (np.linalg.norm(shifts[:, None] - shifts, axis=2) < allowed) & (apart < COPIES.neighbour_range[1])
    free = np.ones(len(here), bool)
    for index in np.argsort(-agree.sum(1)).tolist():
        if free[index] and apart[index, group := agree[index] & free].max() > COPIES.neighbour_range[0]:
            free &= ~group
            yield here[group], there[group]


def _similarity_transform(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """Return the rotation, scaling and shift that map one set of points onto another with least squared error."""
    start, end = (points @ (1, 1j) for points in (here, there))
    change = np.vdot(start - start.mean(), end - end.mean()) / np.vdot(start - start.mean(), start - start.mean())
    shift = end.mean() - change * start.mean()
    return np.array([[change.real, -change.imag, shift.real], [change.imag, change.real, shift.imag], [0, 0, 1]])
