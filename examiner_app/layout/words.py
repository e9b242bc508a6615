"""Segments lines into words, by joining components across the gaps that are narrow for this writer."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import argsort_labels
from .components import ComponentGroup, GroupedLine, group_components, group_indices
from .gaps import gap_log_odds
from .lines import LineInk
from .spans import Spans

X_HEIGHT_PER_SIZE = 1.15
"""The usual x-height, in writing sizes."""


@dataclass(frozen=True)
class WordParameters:
    """Thresholds for dividing a line into words.

    Lengths are multiples of the size of a small letter, and heights are measured upwards from the line's centre.
    """

    max_word_length: float = 20
    """Anything longer than this, about 16 letters, is several words that stand too close to be told apart."""
    max_piece_length: float = 8
    """Such words are cut at their likeliest gaps to at most this length. Arabic words are hardly ever longer."""
    dot_distance: float = 0.6
    """A dot or accent belongs to a word if it lies within this distance of the word's end."""
    low_letter_distance: float = 1.5
    """The same distance for a low Arabic letter that stands alone and looks like a comma."""
    min_low_letter_extent: float = 0.27
    """A small mark can be such a letter only if it is longer or taller than this."""
    max_punctuation_width: float = 0.9
    """A lone group that is narrower than this is punctuation if it stands over a dot or is raised."""
    raised_bottom: float = -0.1
    """A group is raised if its bottom is above this height."""
    min_word_height: float = 0.42
    """A word is taller than this. Anything lower is a dash, a full stop or a speck."""
    min_word_extent: float = 0.7
    """A word is also longer or taller than this."""


WORDS = WordParameters()


@dataclass(frozen=True, eq=False)
class WordInk:
    """A word's ink on the upright page, with the number of its line. All its measurements are in pixels."""

    spans: Spans
    line: int

    @cached_property
    def bounds(self) -> tuple[int, int, int, int]:
        """The leftmost column, top row, rightmost column and bottom row that hold ink."""
        spans = self.spans
        return int(spans.start.min()), int(spans.y[0]), int(spans.stop.max()) - 1, int(spans.y[-1])

    @property
    def area(self) -> int:
        """The number of ink pixels."""
        return self.spans.area

    @property
    def corner(self) -> tuple[int, int]:
        """The x and y of the top left corner of `image` on the upright page."""
        return self.bounds[:2]

    @property
    def height(self) -> int:
        """The distance from the top row to the bottom row."""
        return self.bounds[3] - self.bounds[1]

    @property
    def extent(self) -> int:
        """The height or the width, whichever is greater."""
        return max(self.height, self.bounds[2] - self.bounds[0])

    @cached_property
    def image(self) -> np.ndarray:
        """The mask of this word alone, cropped to its ink."""
        left, top, right, bottom = self.bounds
        return self.spans.to_mask(left, top, right - left + 1, bottom - top + 1)


def find_words(
    lines: list[LineInk], size: float, *, use_gap_network: bool = False, right_to_left: bool = False
) -> list[WordInk]:
    """Split text lines into words, and return them line by line from left to right.

    `size` is the writing size in pixels. With `use_gap_network`, a network judges each uncertain gap from the letters
    beside it, which requires upright, left-to-right writing. Set `right_to_left` for a script that is read from the
    right, and pass its lines already mirrored.
    """
    if not lines:
        return []
    parts, longest = group_components(lines, size), WORDS.max_piece_length if right_to_left else WORDS.max_word_length
    min_height, min_extent = WORDS.min_word_height * size, WORDS.min_word_extent * size
    words: list[WordInk] = []
    for part, log_odds in zip(parts, gap_log_odds(parts, size, use_gap_network=use_gap_network), strict=True):
        number, line = words[-1].line + 1 if words else 0, part.line
        grouped = _split_into_words(part, log_odds, size, longest)
        if use_gap_network:
            grouped[1:] = [
                word for word in grouped[1:] if len(word) > 1 or not _is_punctuation(word[0], part.small_marks, size)
            ]
        word_of = (
            group_indices(line, _with_small_marks(grouped, part.small_marks, size, right_to_left))[line.components] + 1
        )
        order, ends = argsort_labels(word_of), np.cumsum(np.bincount(word_of)).tolist()
        spans = line.spans[order]
        found = (WordInk(spans[first:last], number) for first, last in pairwise(ends))
        words += [word for word in found if word.height > min_height and word.extent > min_extent]
    return words


def find_words_right_to_left(lines: list[LineInk], size: float) -> list[WordInk]:
    """Return the words of lines that are read from the right, in reading order.

    The lines are segmented in mirror image, which also puts punctuation after its word. Arabic leaves gaps inside words
    that are as wide as those between them, so a stricter limit on a word's length applies.
    """
    width = max((int(line.spans.stop.max()) for line in lines), default=0)
    mirrored = find_words([line.mirrored(width) for line in lines], size, right_to_left=True)
    return [WordInk(word.spans.mirrored(width)[0], word.line) for word in mirrored]


def ink_area(words: Iterable[WordInk]) -> int:
    """Return the total number of ink pixels in the words."""
    return sum(word.area for word in words)


def paint_words(image: np.ndarray, words: Iterable[WordInk], value: int) -> None:
    """Set the pixels of the words' ink in `image` to `value`."""
    for word in words:
        left, top, right, bottom = word.bounds
        image[top : bottom + 1, left : right + 1][word.image.view(bool)] = value


def _split_into_words(
    part: GroupedLine, log_odds: np.ndarray, size: float, longest: float
) -> list[list[ComponentGroup]]:
    """Return the groups of each word, given the log odds that each gap separates two words."""
    breaks = log_odds > 0
    waiting = [(*span, longest) for span in pairwise([0, *(np.flatnonzero(breaks) + 1), len(part.groups)])]
    while waiting:
        first, last, limit = waiting.pop()
        if last - first > 1 and part.groups[last - 1].end - part.groups[first].start > limit * size:
            gap = first + int(log_odds[first : last - 1].argmax())
            breaks[gap] = True
            waiting += [(first, gap + 1, WORDS.max_piece_length), (gap + 1, last, WORDS.max_piece_length)]
    return [part.groups[first:last] for first, last in pairwise([0, *(np.flatnonzero(breaks) + 1), len(part.groups)])]


def _with_small_marks(
    words: list[list[ComponentGroup]], small_marks: list[ComponentGroup], size: float, low_letters: bool
) -> list[list[int]]:
    """Return the components of each word, with its dots and accents but without the punctuation that follows it."""
    components = [[component for group in word for component in group.components] for word in words]
    starts, ends = np.array([[word[0].start, word[-1].end] for word in words]).T
    lefts, rights = np.array([(each.start, each.end) for each in small_marks]).reshape(-1, 2, 1).swapaxes(0, 1)
    away = np.maximum(starts - rights, lefts - ends) / size
    for component, nearest, distance in zip(small_marks, away.argmin(1), away.min(1), strict=True):
        extent = max(component.high - component.low, (component.end - component.start) / size)
        is_letter = low_letters and extent > WORDS.min_low_letter_extent
        if distance < (WORDS.low_letter_distance if is_letter else 0.0 if component.high < 0 else WORDS.dot_distance):
            components[nearest] += component.components
    return components


def _is_punctuation(group: ComponentGroup, small_marks: list[ComponentGroup], size: float) -> bool:
    reach = WORDS.dot_distance * size / 2
    under = (each for each in small_marks if each.start < group.end + reach and each.end > group.start - reach)
    raised = group.low > WORDS.raised_bottom or any(each.high < min(group.low, 0) for each in under)
    return raised and group.end - group.start < WORDS.max_punctuation_width * size
