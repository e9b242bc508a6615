"""Says how well the recognizer read a page, so that the program can ask for a transcript where it read badly."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..grouping import group_by
from .transcript import Transcript

SURE_WORD = 0.5
"""The recognizer is unsure of a word whose letters are all right with less than this probability."""
POOR_SHARE, MIN_UNSURE_WORDS = 0.2, 3
"""A page is poorly read if the recognizer is unsure of this fraction of its words, and of at least this many."""


@dataclass(frozen=True)
class ReadingQuality:
    """How well the text recognizer read some pages, as counts of all, uncertain and corrected words."""

    words: int = 0
    unsure: int = 0
    """The words without typed text that the recognizer did not read, or is unsure of."""
    typed: int = 0
    """The words whose text the examiner supplied."""
    misread: int = 0
    """The typed words that the recognizer had read differently, or not at all."""
    poor_pages: int = 0
    """The number of pages that are poorly read, and so need a transcript."""


def is_unsure(transcript: Transcript, word: int) -> bool:
    """Return whether the word with this index has neither typed text nor machine text that is probably right."""
    return not transcript.words[word].corrected and transcript.confidences[word] < SURE_WORD


def poorly_read_pages(transcript: Transcript) -> list[int]:
    """Return the indices of the pages on which so many words are unsure that the page needs a transcript."""
    pages = group_by(range(len(transcript.words)), lambda index: transcript.words[index].page)
    return [
        page
        for page, words in pages.items()
        if sum(is_unsure(transcript, each) for each in words) >= max(POOR_SHARE * len(words), MIN_UNSURE_WORDS)
    ]


def reading_quality(transcripts: Iterable[Transcript]) -> ReadingQuality:
    """Count the unsure, typed and misread words of some transcripts, and their poorly read pages."""
    own = list(transcripts)
    return ReadingQuality(
        words=sum(len(each.words) for each in own),
        unsure=sum(is_unsure(each, index) for each in own for index in range(len(each.words))),
        typed=sum(len(each.typed) for each in own),
        misread=sum(word.misread for each in own for word in each.typed.values()),
        poor_pages=sum(len(poorly_read_pages(each)) for each in own),
    )
