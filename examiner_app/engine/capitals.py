"""Decides whether writing is in capitals, by recognising a small sample of its words."""

from collections.abc import Sequence

from ..layout.elements import MIN_SCRIPT_SHARE, PageLayout, Suitability
from .crops import WordCrop
from .line_image import join_words, normalize_lines
from .recognizer import capital_fraction, greedy_decode, shipped_recognizer

SAMPLE_RUNS, WORDS_PER_RUN = 3, 3
"""The sample is this many runs of this many words each, spread over the page."""
MIN_LETTERS = 8
"""A sample with fewer letters may be only a name or an abbreviation, so it decides nothing."""
IN_CAPITALS, IN_SMALL_LETTERS = 0.55, 0.3
"""Writing is in capitals above the first fraction of capitals, and in small letters below the second.

The fractions are far from 1 and 0 because many letters look alike in both cases.
"""


def read_text_sample(page: PageLayout, crops: Sequence[WordCrop], suitability: Suitability) -> str:
    """Return the machine text of a few words of the page, or "" if the recognizer does not know its script."""
    reader = shipped_recognizer()
    if suitability.share_of(*reader.card.scripts) < MIN_SCRIPT_SHARE / 2:
        return ""
    starts = (max(len(crops) - WORDS_PER_RUN, 0) * (2 * run + 1) // (2 * SAMPLE_RUNS) for run in range(SAMPLE_RUNS))
    chosen = {start + step for start in starts for step in range(WORDS_PER_RUN)}
    sample = [crop for index, crop in enumerate(crops) if index in chosen or len(crops) <= SAMPLE_RUNS * WORDS_PER_RUN]
    image, _ = join_words(word for line in normalize_lines(page, sample) for word in line)
    return greedy_decode(reader.predict(image), reader.card.alphabet)


def is_in_capitals(text: str) -> bool | None:
    """Return whether the text is mostly in capitals, or None if it is too short or mixed to tell."""
    share = capital_fraction(text)
    if sum(map(str.isalpha, text)) < MIN_LETTERS or IN_SMALL_LETTERS <= share <= IN_CAPITALS:
        return None
    return share > IN_CAPITALS
