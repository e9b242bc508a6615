"""Words in lines: marks are joined across the gaps that are small for this writer."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from .gaps import WEIGHTS, PartedLine, gap_features, parted
from .lines import LinePixels

BODY_IN_SIZES = 1.15
"""The usual body height of writing of size 1."""
LONGEST_WORD = 20
"""In sizes of the writing: about 16 letters. Anything longer is words that stand too close to be told apart."""
LONGEST_PIECE = 8
"""What such words are cut down to, at their likeliest gaps. Arabic words are hardly ever longer."""


@dataclass(frozen=True, eq=False)
class WordPixels:
    """A word's ink on the level page."""

    x: np.ndarray
    y: np.ndarray
    line: int

    @cached_property
    def corner(self) -> tuple[int, int]:
        """Where the top left of `image` lies."""
        return int(self.x.min()), int(self.y.min())

    @cached_property
    def image(self) -> np.ndarray:
        """The word alone."""
        left, top = self.corner
        image = np.zeros((self.y.max() - top + 1, self.x.max() - left + 1), np.uint8)
        image.ravel()[(self.y - top) * image.shape[1] + self.x - left] = 1
        return image


def find_words(lines: list[LinePixels], size: float, longest: float = LONGEST_WORD) -> list[WordPixels]:
    if not lines:
        return []
    parts = parted(lines, size)
    words: list[WordPixels] = []
    for part, features in zip(parts, gap_features(parts, size), strict=True):
        number = words[-1].line + 1 if words else 0
        for pixels in _grouped(part, _breaks(part, features @ WEIGHTS, size, longest), size):
            word = WordPixels(part.line.x[pixels], part.line.y[pixels], number)
            if _is_word(word.x, word.y, size):
                words.append(word)
    return words


def find_words_from_the_right(lines: list[LinePixels], size: float) -> list[WordPixels]:
    """As in a mirror, which gives the reading order and puts the stops after their words.

    Arabic leaves gaps inside its words as wide as those between them, so length has more of a say.
    """
    edge = max((int(line.x.max()) for line in lines), default=0)
    mirrored = find_words([replace(line, x=edge - line.x) for line in lines], size, LONGEST_PIECE)
    return [replace(word, x=edge - word.x) for word in mirrored]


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


def _grouped(part: PartedLine, breaks: np.ndarray, size: float) -> list[np.ndarray]:
    """The pixels of each word, with its dots and accents. A stop or comma after it is not part of it."""
    words = [part.runs[first:last] for first, last in pairwise([0, *(np.flatnonzero(breaks) + 1), len(part.runs)])]
    pixels = [[run.pixels for run in word] for word in words]
    starts, ends = np.array([[word[0].start, word[-1].end] for word in words]).T
    for mark in part.floating:
        away = np.maximum(starts - mark.end, mark.start - ends)
        reach = 0.0 if part.line.rise[mark.pixels].max() < 0 else 0.6 * size
        if away.min() < reach:
            pixels[int(away.argmin())].append(mark.pixels)
    return [np.concatenate(parts) for parts in pixels]


def _is_word(x: np.ndarray, y: np.ndarray, size: float) -> bool:
    """Whether the ink is more than a dash, a stop or a speck."""
    height, width = np.ptp(y) / size, np.ptp(x) / size
    return bool(height > 0.42 and max(height, width) > 0.7)
