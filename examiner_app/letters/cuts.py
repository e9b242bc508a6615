"""Finds the cuts for a row of a letter chart, and marks those that are doubtful so that the chart can hold them back.

A cut is the part of a line of writing that is taken to hold some letters. It is never doubted for looking unlike the
other cuts of its row, because a writer's unusual forms are what an examiner most needs to see.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np

from ..engine.recognizer import TextRecognizer
from .forms import letter_descriptors
from .quality import poorly_read_pages
from .search import LIKELY_SCORE, SearchHit, TextQuery, TranscriptIndex
from .transcript import SPACE, Transcript, fold_text


class Doubt(StrEnum):
    """The reason why the program may have located some letters wrongly within a word."""

    READING = "reading"
    """The recognizer is unsure of the letters themselves."""
    NEIGHBOURS = "neighbours"
    """It is unsure of the letters on either side, and so of where the cut begins and ends."""
    SIZE = "size"
    """The cut has too little ink or width to hold its letters, or a typed word does not fit its box."""
    ESTIMATED = "estimated"
    """The text was typed, and the recognizer did not find these letters, so their place in the word is an estimate."""


@dataclass(frozen=True)
class CutLimits:
    """The thresholds beyond which the location of some letters within a word is treated as doubtful.

    They were set on writers whom the text recognizer was not trained on.
    """

    usual_probability: float = 0.9
    """The least probability of the letters, and of the letters together with their two neighbours."""
    strict_probability: float = 0.99
    """The same for a capital or digit, a word that the recognizer's training text lacks, or a poorly read page."""
    min_ink: float = 15
    """The least ink for each letter, in full pixels of the line image. A typical letter has about 60."""
    min_width: float = 0.5
    """The least width, as a fraction of the usual width of those letters in this document."""
    max_typed_width: float = 2.0
    """The greatest width of typed letters, in the same unit. Beyond it, a pasted word is probably on the wrong box."""


CUT_LIMITS = CutLimits()


@dataclass(frozen=True)
class Cut:
    """One probable occurrence of some searched-for letters in handwriting, which can be cut out for a letter chart.

    `doubt` is the reason why the letters may have been located wrongly, or None if their location is reliable.
    """

    hit: SearchHit
    doubt: Doubt | None


@lru_cache(2)
def _vocabulary(recognizer: TextRecognizer) -> frozenset[str]:
    """Return the words of the recognizer's training text, in small letters without accents."""
    text = recognizer.arrays.get("text")
    return frozenset(() if text is None else fold_text(text.tobytes().decode()).split())


class _CutChecker:
    """Checks the cuts of one transcript."""

    def __init__(self, transcript: Transcript, recognizer: TextRecognizer) -> None:
        self._transcript, self._vocabulary = transcript, _vocabulary(recognizer)
        self._poor_pages, letters = set(poorly_read_pages(transcript)), transcript.letters
        is_space = letters.codes[:, 0] == SPACE
        self._written = letters.present[~is_space[letters.present]]
        self._breaks = np.concatenate([[-1], letters.present[is_space[letters.present]], [len(letters)]])
        # A doubt about a neighbour's case or accent does not move the cut.
        same_letter = (letters.probabilities * (letters.folded_codes == letters.folded_codes[:, :1])).sum(1)
        self._certainty = np.where(is_space, 1, np.maximum(same_letter, letters.absent))
        widths = recognizer.arrays["extents"][1:].sum(1)
        usual, typical = dict(zip(map(ord, recognizer.card.alphabet), widths, strict=True)), np.median(widths)
        self._widths = np.array([usual.get(code, typical) for code in letters.codes[:, 0].tolist()])
        if len(self._written):
            self._widths *= np.median((np.diff(letters.columns).ravel() / self._widths)[self._written])

    def doubt(self, text: str, hit: SearchHit) -> Doubt | None:
        transcript, limits, rows = self._transcript, CUT_LIMITS, list(hit.rows)
        words = transcript.letters.word[rows].tolist()
        is_poor = transcript.words[words[0]].page in self._poor_pages
        is_strict = is_poor or not text.islower()
        if hit.score < (limits.strict_probability if is_strict else limits.usual_probability):
            return Doubt.READING
        typed = [transcript.typed[each] for each in words if each in transcript.typed]
        if not (self._is_located(rows[0], after=False) and self._is_located(rows[-1], after=True)):
            return Doubt.ESTIMATED
        if len(typed) == len(rows) and all(each.placed_by_examiner for each in typed):
            return None
        certainty, word = self._context(rows[0], rows[-1])
        is_strict = is_poor or fold_text(word) not in self._vocabulary
        if certainty < (limits.strict_probability if is_strict else limits.usual_probability):
            return Doubt.NEIGHBOURS
        ink = transcript.image[:, round(hit.left) : round(hit.right)].sum() / 255
        width = (hit.right - hit.left) / max(self._widths[rows].sum(), 1)
        if ink < limits.min_ink * len(rows) or width < limits.min_width or (typed and width > limits.max_typed_width):
            return Doubt.SIZE
        return None

    def _is_located(self, row: int, *, after: bool) -> bool:
        """Return whether the edge before or after a letter was found on the page, and is not merely an estimate."""
        word = int(self._transcript.letters.word[row])
        if (typed := self._transcript.typed.get(word)) is None:
            return True
        from_the_end = self._transcript.rows_of(word).stop - row
        return typed.located[len(typed.located) - 1 - from_the_end + after]

    def _context(self, first: int, last: int) -> tuple[float, str]:
        """Return the probability of these rows together with the letter on either side, and the word around them."""
        start = int(self._breaks[np.searchsorted(self._breaks, first) - 1]) + 1
        stop = int(self._breaks[np.searchsorted(self._breaks, last, "right")])
        written = self._written[slice(*np.searchsorted(self._written, [start, stop]))]
        before, after = written[written < first], written[written > last]
        around = slice(before[-1] if len(before) else first, (after[0] if len(after) else last) + 1)
        return float(self._certainty[around].prod()), "".join(map(chr, self._transcript.letters.codes[written, 0]))


class CutFinder:
    """Finds where given letters are written in some transcribed documents, and judges how reliable each place is."""

    def __init__(self, transcripts: Sequence[Transcript], recognizer: TextRecognizer) -> None:
        self.transcripts = list(transcripts)
        self._index = TranscriptIndex(transcripts)
        self._checkers = [_CutChecker(each, recognizer) for each in transcripts]
        self._found: dict[TextQuery, list[Cut]] = {}

    @property
    def text(self) -> str:
        """The most probable text of all the transcripts."""
        return " ".join(each.letters.text for each in self.transcripts)

    def cuts(self, query: TextQuery) -> list[Cut]:
        """Return every place that more probably holds the query's letters than not, in the order of writing."""
        if query not in self._found:
            hits = [each for each in self._index.find(query) if each.score >= LIKELY_SCORE]
            hits.sort(key=lambda each: (each.source, each.left))
            self._found[query] = [Cut(hit, self._checkers[hit.source].doubt(query.text, hit)) for hit in hits]
        return self._found[query]

    def sure_count(self, query: TextQuery) -> int:
        """Return how many of the query's cuts are not doubtful."""
        return sum(each.doubt is None for each in self.cuts(query))

    def descriptors(self, cuts: Sequence[Cut]) -> np.ndarray:
        """Return a descriptor of the form of each letter of each of these cuts, which are in the order of writing."""
        parts = [letter_descriptors(np.zeros(0), np.zeros(0))]
        for source, transcript in enumerate(self.transcripts):
            rows = [row for each in cuts if each.hit.source == source for row in each.hit.rows]
            parts.append(letter_descriptors(transcript.image, transcript.letters.columns[rows]))
        return np.vstack(parts)
