"""Words in lines: marks are joined across the gaps that are small for this writer."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import order_of
from .gaps import gap_odds
from .lines import LineInk
from .runs import PartedLine, Run, numbered, parted
from .spans import Spans

BODY_IN_SIZES = 1.15
"""The usual body height of writing of size 1."""
LONGEST_WORD = 20
"""In sizes of the writing: about 16 letters. Anything longer is words that stand too close to be told apart."""
LONGEST_PIECE = 8
"""What such words are cut down to, at their likeliest gaps. Arabic words are hardly ever longer."""
DOT_REACH, LETTER_REACH = 0.6, 1.5
"""How far beyond a word's end its dot or accent may lie, and in Arabic a low letter that stands alone like a comma."""
WIDEST_SIGN, SIGN_FOOT = 0.9, -0.1
"""A lone mark no wider than this is punctuation if it stands over a dot, or does not come down to that height."""
LEAST_HEIGHT, LEAST_EXTENT, LEAST_LETTER = 0.42, 0.7, 0.27
"""Of a word, and of such a letter. Anything smaller is a dash, a stop or a speck."""


@dataclass(frozen=True, eq=False)
class WordInk:
    """A word's ink on the level page."""

    spans: Spans
    line: int

    @cached_property
    def bounds(self) -> tuple[int, int, int, int]:
        """Its leftmost, topmost, rightmost and lowest pixel."""
        spans = self.spans
        return int(spans.start.min()), int(spans.y[0]), int(spans.stop.max()) - 1, int(spans.y[-1])

    @property
    def area(self) -> int:
        return self.spans.area

    @property
    def corner(self) -> tuple[int, int]:
        """Where the top left of `image` lies."""
        return self.bounds[:2]

    @property
    def height(self) -> int:
        return self.bounds[3] - self.bounds[1]

    @property
    def extent(self) -> int:
        return max(self.height, self.bounds[2] - self.bounds[0])

    @cached_property
    def image(self) -> np.ndarray:
        """The word alone."""
        left, top, right, bottom = self.bounds
        return self.spans.drawn(left, top, right - left + 1, bottom - top + 1)


def find_words(lines: list[LineInk], size: float, *, by_shape: bool = False, reversed_: bool = False) -> list[WordInk]:
    """`by_shape` has the letters beside a doubtful gap looked at. They must be upright and run from the left.

    `reversed_` lines are a mirror image of writing that runs from the right.
    """
    if not lines:
        return []
    parts = parted(lines, size)
    words: list[WordInk] = []
    for part, odds in zip(parts, gap_odds(parts, size, by_shape=by_shape), strict=True):
        number, line = words[-1].line + 1 if words else 0, part.line
        grouped = _runs_of_words(part, _breaks(part, odds, size, LONGEST_PIECE if reversed_ else LONGEST_WORD))
        if by_shape:
            grouped[1:] = [word for word in grouped[1:] if len(word) > 1 or not _is_sign(word[0], part.floating, size)]
        word_of = numbered(line, _with_dots(grouped, part.floating, size, reversed_))[line.marks] + 1
        order, ends = order_of(word_of), np.cumsum(np.bincount(word_of)).tolist()
        spans = line.spans[order]
        found = (WordInk(spans[first:last], number) for first, last in pairwise(ends))
        words += [word for word in found if word.height > LEAST_HEIGHT * size and word.extent > LEAST_EXTENT * size]
    return words


def find_words_from_the_right(lines: list[LineInk], size: float) -> list[WordInk]:
    """As in a mirror, which gives the reading order and puts the stops after their words.

    Arabic leaves gaps inside its words as wide as those between them, so length has more of a say.
    """
    width = max((int(line.spans.stop.max()) for line in lines), default=0)
    mirrored = find_words([line.mirrored(width) for line in lines], size, reversed_=True)
    return [WordInk(word.spans.mirrored(width)[0], word.line) for word in mirrored]


def paint(image: np.ndarray, words: Iterable[WordInk], value: int) -> None:
    for word in words:
        left, top, right, bottom = word.bounds
        image[top : bottom + 1, left : right + 1][word.image.view(bool)] = value


def _breaks(part: PartedLine, odds: np.ndarray, size: float, longest: float) -> np.ndarray:
    """Which gaps part words, given the log odds that each does."""
    breaks = odds > 0
    waiting = [(*span, longest) for span in pairwise([0, *(np.flatnonzero(breaks) + 1), len(part.runs)])]
    while waiting:
        first, last, limit = waiting.pop()
        if last - first > 1 and part.runs[last - 1].end - part.runs[first].start > limit * size:
            gap = first + int(odds[first : last - 1].argmax())
            breaks[gap] = True
            waiting += [(first, gap + 1, LONGEST_PIECE), (gap + 1, last, LONGEST_PIECE)]
    return breaks


def _runs_of_words(part: PartedLine, breaks: np.ndarray) -> list[list[Run]]:
    return [part.runs[first:last] for first, last in pairwise([0, *(np.flatnonzero(breaks) + 1), len(part.runs)])]


def _with_dots(words: list[list[Run]], floating: list[Run], size: float, low_letters: bool) -> list[list[int]]:
    """The marks of each word, with its dots and accents. A stop or comma after it is not part of it."""
    marks = [[mark for run in word for mark in run.marks] for word in words]
    starts, ends = np.array([[word[0].start, word[-1].end] for word in words]).T
    lefts, rights = np.array([(each.start, each.end) for each in floating]).reshape(-1, 2, 1).swapaxes(0, 1)
    away = np.maximum(starts - rights, lefts - ends) / size
    for mark, nearest, distance in zip(floating, away.argmin(1), away.min(1), strict=True):
        is_letter = low_letters and max(mark.high - mark.low, (mark.end - mark.start) / size) > LEAST_LETTER
        if distance < (LETTER_REACH if is_letter else 0.0 if mark.high < 0 else DOT_REACH):
            marks[nearest] += mark.marks
    return marks


def _is_sign(run: Run, floating: list[Run], size: float) -> bool:
    reach = DOT_REACH * size / 2
    under = (each for each in floating if each.start < run.end + reach and each.end > run.start - reach)
    raised = run.low > SIGN_FOOT or any(each.high < min(run.low, 0) for each in under)
    return raised and run.end - run.start < WIDEST_SIGN * size
