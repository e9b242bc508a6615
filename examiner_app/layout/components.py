"""Groups a line's connected components into candidates for words, and sets dots and punctuation aside."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from .lines import LineInk

_SHEARS = np.linspace(-0.7, 1.2, 14)
"""The tangents of the slants that are tried."""


@dataclass(frozen=True)
class GroupingParameters:
    """Thresholds for grouping connected components of ink.

    Lengths are multiples of the size of a small letter, and heights are measured upwards from the line's centre.
    """

    slant_lines: int = 4
    """The slant is measured on this many lines, those with most ink, for speed."""
    slant_pixel_step: int = 5
    """The slant is measured on one in this many of their pixels."""
    core_half_height: float = 0.85
    """Only ink this near the line's centre bounds a gap, because ascenders and descenders overhang gaps."""
    max_dot_height: float = 0.35
    """A component is a dot if it is less tall than this and narrower than `max_dot_width`."""
    max_dot_width: float = 0.45
    """The width below which a component can be a dot."""
    max_punctuation_top: float = -0.1
    """A component is a full stop or comma if its top is below this and it is narrower than `max_punctuation_width`."""
    max_punctuation_width: float = 0.6
    """The width below which a component can be a full stop or comma."""
    min_accent_bottom: float = 0.45
    """A component that lies wholly above this height is an accent or a bar."""
    max_small_mark_height: float = 2.5
    """A small mark that lies wholly above this height belongs to no word."""
    min_small_mark_height: float = -1.8
    """A small mark that lies wholly below this height belongs to no word."""


GROUPING = GroupingParameters()


class ComponentGroup(NamedTuple):
    """Components that overlap along the line, and so cannot belong to different words."""

    components: list[int]
    start: float
    end: float
    """`start` and `end` are positions along the line in pixels, after its slant has been removed."""
    low: float
    high: float
    """`low` and `high` are the group's bottom and top, in writing sizes above the line's centre."""


@dataclass(frozen=True, eq=False)
class GroupedLine:
    """A text line whose connected components of ink are sorted into groups of letters and small marks such as dots."""

    line: LineInk
    slant: float
    """The tangent of the strokes' lean to the right."""
    groups: list[ComponentGroup]
    """The groups of letters, from left to right."""
    small_marks: list[ComponentGroup]
    """Dots, accents, bars and punctuation, each as a group of one component."""


def group_components(lines: list[LineInk], size: float) -> list[GroupedLine]:
    """Group the connected components of each line that overlap along the line, and so must belong to one word.

    `size` is the writing size (about the height of a small letter) in pixels. Lines without letters are dropped.
    """
    slant = _slant(lines)
    return [part for line in lines if (part := _group_line(line, slant, size)).groups]


def group_indices(line: LineInk, members: list[list[int]]) -> np.ndarray:
    """Return, for each of the line's components, the index of the list in `members` that holds it, or -1."""
    group_of = np.full(len(line.areas), -1, np.int16)
    group_of[list(chain(*members))] = np.repeat(np.arange(len(members)), list(map(len, members)))
    return group_of


def _slant(lines: list[LineInk]) -> float:
    """Return the shear that makes the strokes most nearly vertical.

    It is used only to measure gaps. The words keep their slant.
    """
    fullest = sorted(lines, key=lambda line: -line.spans.area)[: GROUPING.slant_lines]
    scores = np.zeros(len(_SHEARS))
    for line in fullest:
        spans, x = line.spans.pixels(slice(None, None, GROUPING.slant_pixel_step))
        columns = (x / 2).astype(np.float32) - np.outer(_SHEARS / 2, line.rise[spans]).astype(np.float32)
        bins = (columns - columns.min(1, keepdims=True)).astype(int)
        scores += [np.square(np.bincount(row)).sum() for row in bins]
    return float(_SHEARS[scores.argmax()])


def _group_line(line: LineInk, slant: float, size: float) -> GroupedLine:
    rise, lean = line.rise / size, slant * line.rise
    lefts, rights = line.spans.start - lean, line.spans.stop - 1 - lean
    outside = np.where(abs(rise) < GROUPING.core_half_height, 0, np.inf)
    least, most = np.full((3, len(line.areas)), np.inf), np.full((3, len(line.areas)), -np.inf)
    for row, values in zip(least, (rise, lefts, lefts + outside), strict=True):
        np.minimum.at(row, line.components, values)
    for row, values in zip(most, (rise, rights, rights - outside), strict=True):
        np.maximum.at(row, line.components, values)
    solid, small_marks = [], []
    for component, (low, left, start, high, right, end) in enumerate(zip(*least.tolist(), *most.tolist(), strict=True)):
        width = (right - left) / size
        speck = high - low < GROUPING.max_dot_height and width < GROUPING.max_dot_width
        stop = high < GROUPING.max_punctuation_top and width < GROUPING.max_punctuation_width
        if not (start > end or low > GROUPING.min_accent_bottom or speck or stop):
            solid.append(ComponentGroup([component], start, end, low, high))
        elif low < GROUPING.max_small_mark_height and high > GROUPING.min_small_mark_height:
            small_marks.append(ComponentGroup([component], left, right, low, high))
    groups: list[ComponentGroup] = []
    for group in sorted(solid, key=lambda each: each.start):
        if groups and group.start <= groups[-1].end:
            last = groups.pop()
            extent = max(last.end, group.end), min(last.low, group.low), max(last.high, group.high)
            group = ComponentGroup(last.components + group.components, last.start, *extent)
        groups.append(group)
    return GroupedLine(line, slant, groups, small_marks)
