"""Groups a page's handwritten marks into signatures, initials and other writing.

Throughout this module, `inch` is the length of one inch of paper in pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from ..layout.elements import Box
from ..layout.geometry import enclosing_box

MAX_INCHES, MIN_INCHES = (6.5, 4.0), (0.2, 0.12)
"""The largest and smallest (width, height) of a signature or a set of initials, in inches."""
MAX_INITIALS = (0.75, 0.55)
"""A group that is narrower and lower than this, in inches, is taken for initials."""
MAX_GAP_INCHES = (0.4, 0.13)
"""Parts closer than this (across, down), in inches, belong to one signature. Taller parts may be further apart."""
FRAGMENT_INCHES = (1.0, 0.25)
"""A part narrower or lower than this (width, height), in inches, may be a detached piece of a signature."""
MAX_FRAGMENT_MARKS = 4
"""A detached piece above or below a signature has at most this many marks. One with more is a date or a name."""
MAX_LINE_HEIGHT = 0.42
"""A date or an entry in a form is at most this many inches high."""
MIN_ENTRY_WIDTH, MIN_ENTRY_PROPORTION, MIN_FLAT_PROPORTION = 2.8, 8.5, 5.0
"""A line of writing is this many inches wide and has this proportion. Beside one, any flat group is an entry too."""
MIN_PARAGRAPH_WIDTH = 5.0
"""A group that is wider than this many inches is running text, whatever its height."""
LINE_GAP = 0.15
"""The lines of a paragraph are at most this many inches apart."""
MIN_DATE_MARKS = 6
RULE_REACH = 0.3
"""Writing belongs to a ruled line that lies at most this many inches below it."""
MAX_PARTS, MAX_GROUPS = 400, 40


class MarkKind(StrEnum):
    """What a group of handwritten marks seems to be, from its size and shape alone."""

    SIGNATURE = "signature"
    INITIALS = "initials"
    OTHER = "other writing"


@dataclass(frozen=True, eq=False)
class MarkGroup:
    """Neighbouring handwritten marks on a page that seem to form one item, such as a signature or a date."""

    box: Box
    strokes: np.ndarray
    """A mask of its own marks within `box`, without those of its neighbours."""
    kind: MarkKind = MarkKind.SIGNATURE


@dataclass(frozen=True)
class _Part:
    box: Box
    labels: frozenset[int]
    marks: int
    rules: frozenset[int]
    """The ruled lines on which it is written."""


def group_marks(strokes: np.ndarray, ruling: np.ndarray, inch: float) -> list[MarkGroup]:
    """Group the handwritten marks of a page into items such as signatures and dates, the most prominent first.

    `strokes` is a mask of the handwriting, `ruling` is a mask of the printed lines, and `inch` is the number of pixels
    per inch.
    """
    near = cv2.dilate(strokes, np.ones((max(1, round(0.04 * inch)), max(1, round(0.1 * inch))), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(near)
    rules, parts = _rule_boxes(ruling, inch), []
    for label in (1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MAX_PARTS]).tolist():
        x, y, width, height = stats[label, :4].tolist()
        own = strokes[y : y + height, x : x + width] & (labels[y : y + height, x : x + width] == label)
        box, marks = (x, y, width, height), len(_mark_sizes(own, inch))
        parts.append(_Part(box, frozenset([label]), marks, _rules_under(box, rules, inch)))
    groups, joined = [], _joined(_joined(parts, inch, stacked=False), inch, stacked=True)
    text = [each.box for each in joined if _is_running_text(each.box, inch)]
    for part in joined:
        x, y, width, height = part.box
        area = np.s_[y : y + height, x : x + width]
        own = strokes[area] & np.isin(labels[area], list(part.labels))
        left, top, width, height = cv2.boundingRect(own)
        inches = width / inch, height / inch
        if np.all(np.greater(inches, MIN_INCHES) & np.less(inches, MAX_INCHES)):
            groups.append(MarkGroup((x + left, y + top, width, height), own[top : top + height, left : left + width]))
    groups.sort(key=lambda each: -np.sqrt(each.strokes.sum()) * each.box[3] * (1 + each.box[1] / len(strokes)))
    return [replace(each, kind=mark_kind(each, inch, text)) for each in groups[:MAX_GROUPS]]


def mark_kind(group: MarkGroup, inch: float, text: Sequence[Box] = ()) -> MarkKind:
    """Classify a group of handwritten marks as a signature, initials or other writing.

    `inch` is the number of pixels per inch. `text` holds the boxes of the lines and paragraphs of handwriting on the
    same page.
    """
    _, _, width, height = group.box
    if _is_running_text(group.box, inch) or _is_inside_text(group.box, text, inch):
        return MarkKind.OTHER
    if height < MAX_LINE_HEIGHT * inch and (
        (text and width > MIN_FLAT_PROPORTION * height) or _is_date(_mark_sizes(group.strokes, inch), height)
    ):
        return MarkKind.OTHER
    is_small = width < MAX_INITIALS[0] * inch and height < MAX_INITIALS[1] * inch
    return MarkKind.INITIALS if is_small else MarkKind.SIGNATURE


def _is_running_text(box: Box, inch: float) -> bool:
    is_flat = box[2] > MIN_ENTRY_WIDTH * inch and box[2] > MIN_ENTRY_PROPORTION * box[3]
    return is_flat or box[2] > MIN_PARAGRAPH_WIDTH * inch


def _is_inside_text(box: Box, text: Sequence[Box], inch: float) -> bool:
    """Return whether running text continues directly below the box. A signature follows the text that it signs."""
    x, y, width, height = box
    return any(
        left < x + width / 2 < left + across and y + height / 2 < top + down and top < y + height + LINE_GAP * inch
        for left, top, across, down in text
    )


def _is_date(sizes: np.ndarray, height: int) -> bool:
    """Return whether the marks are a row of separate figures, each about as high as the row and no wider."""
    figures = (sizes[:, 1] > 0.55 * height) & (sizes[:, 0] < 1.1 * sizes[:, 1])
    return bool(figures.sum() >= MIN_DATE_MARKS and sizes[figures, 0].sum() > 0.75 * sizes[:, 0].sum())


def _mark_sizes(strokes: np.ndarray, inch: float) -> np.ndarray:
    """Return the (marks, 2) width and height of each separate mark that is larger than a dot."""
    sizes = cv2.connectedComponentsWithStats(strokes)[2][1:, 2:4]
    return np.asarray(sizes[sizes.max(1, initial=0) > 0.06 * inch])


def _rule_boxes(ruling: np.ndarray, inch: float) -> np.ndarray:
    level = cv2.morphologyEx(cv2.dilate(ruling, np.ones((3, 1), np.uint8)), cv2.MORPH_OPEN, np.ones((1, 25), np.uint8))
    stats = cv2.connectedComponentsWithStats(cv2.dilate(level, np.ones((1, int(0.12 * inch) | 1), np.uint8)))[2][1:, :4]
    return np.asarray(stats[(stats[:, 2] > 0.7 * inch) & (stats[:, 3] < 0.2 * inch)])


def _rules_under(box: Box, rules: np.ndarray, inch: float) -> frozenset[int]:
    x, y, width, height = box
    shared = np.minimum(x + width, rules[:, 0] + rules[:, 2]) - np.maximum(x, rules[:, 0])
    rows = rules[:, 1] + rules[:, 3] / 2
    below = (shared > 0.3 * width) & (rows > y + 0.3 * height)
    crossed = below & (rows < y + height)
    return frozenset(np.flatnonzero(crossed if crossed.any() else below & (rows < y + height + RULE_REACH * inch)))


def _joined(parts: list[_Part], inch: float, *, stacked: bool) -> list[_Part]:
    groups: list[_Part] = []
    for part in parts:
        while other := next((each for each in groups if _belong_together(each, part, inch, stacked)), None):
            groups.remove(other)
            box = enclosing_box([part.box, other.box])
            part = _Part(box, part.labels | other.labels, part.marks + other.marks, part.rules | other.rules)
        groups.append(part)
    return groups


def _belong_together(one: _Part, other: _Part, inch: float, stacked: bool) -> bool:
    """Return whether two parts stand side by side or, if `stacked`, one is a small piece above or below the other."""
    first, second = one.box, other.box
    across, down = (max(first[i] - second[i] - second[i + 2], second[i] - first[i] - first[i + 2]) for i in (0, 1))
    tall, low = min(max(first[3], second[3]), 1.5 * inch), min(first[3], second[3])
    if across >= max(MAX_GAP_INCHES[0] * inch, min(0.5 * tall, 1.5 * low)):
        return False
    if across < 0 and down < -0.7 * low:
        return True
    if one.rules and other.rules and not one.rules & other.rules:
        return False
    is_piece = stacked and any(
        (each.box[2] < FRAGMENT_INCHES[0] * inch or each.box[3] < FRAGMENT_INCHES[1] * inch)
        and each.marks <= MAX_FRAGMENT_MARKS
        for each in (one, other)
    )
    return down < (max(MAX_GAP_INCHES[1] * inch, 0.25 * tall) - 0.04 * inch if is_piece else -0.3 * low)
