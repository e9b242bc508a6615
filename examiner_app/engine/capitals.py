"""How much of some writing is in capitals, from a quick reading of a few of its words."""

from collections.abc import Sequence

from ..layout.model import PLAIN_SHARE, PageLayout, Suitability
from .crops import WordCrop
from .line_image import joined, placed_lines
from .reader import share_of_capitals, shipped_reader, text_of

RUNS, WORDS = 3, 3
"""So many runs of so many words are read, from all over the page."""
LEAST_LETTERS = 8
"""Fewer may be a name or an abbreviation."""
IN_CAPITALS, IN_SMALL_LETTERS = 0.55, 0.3
"""The shares of capitals above and below which writing is plainly one or the other. Many letters look alike in both."""


def glimpse(page: PageLayout, crops: Sequence[WordCrop], suitability: Suitability) -> str:
    """Machine text. None of a script that the reader does not know."""
    reader = shipped_reader()
    if suitability.share_of(*reader.card.scripts) < PLAIN_SHARE / 2:
        return ""
    starts = (max(len(crops) - WORDS, 0) * (2 * run + 1) // (2 * RUNS) for run in range(RUNS))
    chosen = {start + step for start in starts for step in range(WORDS)}
    sample = [crop for index, crop in enumerate(crops) if index in chosen or len(crops) <= RUNS * WORDS]
    image, _ = joined(word for line in placed_lines(page, sample) for word in line)
    return text_of(reader.chances(image), reader.card.alphabet)


def is_in_capitals(text: str) -> bool | None:
    """None for too few letters, or a mixture."""
    share = share_of_capitals(text)
    if sum(map(str.isalpha, text)) < LEAST_LETTERS or IN_SMALL_LETTERS <= share <= IN_CAPITALS:
        return None
    return share > IN_CAPITALS
