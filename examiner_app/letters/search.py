"""Keyword search over the recognizer's letter probabilities, which also finds words that were misread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .transcript import SPACE, Letters, Transcript, fold_text, strip_punctuation

LetterCase = Literal["any", "capital", "small"]
WordPosition = Literal["anywhere", "start", "middle", "end", "word"]
MAX_QUERY_LENGTH = 60
UNLISTED_PROBABILITY = 1.5e-3
"""The probability given to a letter that is not among the alternatives."""
UNLISTED_SHARE = 0.05
"""Such a letter also gets this fraction of the probability that the best alternative does not have."""
DELETION_PROBABILITY, INSERTION_PROBABILITY = 1e-3, 2e-3
"""The probability that the recognizer missed a letter, and that it inserted one that is not there."""
FALSE_SPACE_PROBABILITY = 0.1
"""The probability that a recognised space is only a gap inside a word."""
MAX_SKIPPED = 2
"""The most rows of `Letters` that a match may skip between two of its letters."""
MIN_SCORE = 0.05
"""Every hit with at least this score is returned."""
EXTRA_HITS = 25
"""For queries of three letters or more, up to this many lower-scoring hits are returned too."""
EXTRA_HIT_DECAY, MIN_EXTRA_SCORE = 0.03, 1e-9
"""The lowest score of those extra hits is multiplied by the first for each letter after two, down to the second."""
INSIDE_WORD_PENALTY = 0.2
"""A doubtful hit's score is multiplied by this for each of its ends that lies inside a longer word."""
LIKELY_SCORE = 0.5
"""A hit with at least this score is more likely to be right than wrong."""


class SearchError(ValueError):
    """A search cannot be made. The message tells the examiner why."""


@dataclass(frozen=True)
class TextQuery:
    """The text to search for, and the conditions on its case and its position in a word."""

    text: str
    case: LetterCase = "any"
    """The case that the first letter must have. A capital in `text` does not by itself require one."""
    position: WordPosition = "anywhere"
    exact: bool = False
    """Whether every letter must have the case and accent that it has in `text`. If not, only typed accents count."""


@dataclass(frozen=True)
class SearchHit:
    """One place that matches a search, with a score from 0 to 1."""

    source: int
    """The index of the transcript among those that were searched."""
    score: float
    left: float
    right: float
    """The hit lies between the columns `left` and `right` of the transcript's line image."""
    rows: tuple[int, ...] = ()
    """The matched rows of the transcript's `Letters`. A letter that the recognizer missed has no row."""


def validate_query(text: str) -> str:
    """Return a query's text without the punctuation around words. Raises SearchError if it is empty or too long."""
    if len(text) > 2 * MAX_QUERY_LENGTH or len(text := strip_punctuation(text)) > MAX_QUERY_LENGTH:
        raise SearchError(f"The search text may have at most {MAX_QUERY_LENGTH} characters.")
    if not text:
        raise SearchError("The search text must contain a letter or a digit.")
    return text


class TranscriptIndex:
    """An index that searches several transcripts at once."""

    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        end = Letters.certain(" ", np.zeros((1, 2)), 0)
        parts = [part for each in transcripts for part in (each.letters, end)]
        self._letters = letters = Letters.joined(parts or [end])
        self._starts = np.cumsum([0, *(len(each.letters) + 1 for each in transcripts)])
        arrays = letters.codes, letters.folded_codes, letters.probabilities
        self._codes, self._folded, self._probabilities = (np.ascontiguousarray(each.T) for each in arrays)
        kinds = np.unique(self._codes).tolist()
        self._capitals = np.isin(self._codes, [code for code in kinds if chr(code).isupper()])
        self._boundary = self._probability_of(np.isin(self._codes, [code for code in kinds if not chr(code).isalnum()]))
        spaces = self._probability_of(self._codes == SPACE)
        lines = [[1 + each.words[word].line for word in each.letters.word.tolist()] + [0] for each in transcripts]
        new_line = np.diff(np.concatenate([[0], *lines])[1:] if lines else [0], prepend=-1) != 0
        machine, doubt = (self._probabilities[0] < 1).astype(np.float32), 1 - self._probabilities[0] - letters.absent
        spurious = np.maximum(letters.absent + FALSE_SPACE_PROBABILITY * spaces, INSERTION_PROBABILITY)
        self._skip = spurious * machine * ~new_line
        self._unlisted = (UNLISTED_PROBABILITY + UNLISTED_SHARE * doubt) * (1 - spaces) * machine
        self._deletion = DELETION_PROBABILITY * machine
        self._new_line = new_line

    def _probability_of(self, which: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->j", self._probabilities, which))

    def find(self, query: TextQuery) -> list[SearchHit]:
        """Return the hits for a query, best first. No two hits share a letter."""
        text = validate_query(query.text)
        scores, steps = self._best_paths(text, query)
        least = max(MIN_SCORE * EXTRA_HIT_DECAY ** max(len(text) - 2, 0), MIN_EXTRA_SCORE)
        ends = np.flatnonzero(scores >= least)
        rows, scores = _backtrack(steps, ends), np.minimum(scores[ends], 1)
        opens, closes = self._boundary_probability(rows[:, 0], -1), self._boundary_probability(ends, 1)
        if len(text) > 2:
            penalties = [INSIDE_WORD_PENALTY + (1 - INSIDE_WORD_PENALTY) * each for each in (opens, closes)]
            odds = scores * np.prod(penalties, 0)
            scores = np.where(scores < LIKELY_SCORE, odds, scores)
        placed = {"start": opens, "end": closes, "word": opens * closes, "middle": (1 - opens) * (1 - closes)}
        scores = scores * placed.get(query.position, 1)
        count = min(np.sum(scores >= least), np.sum(scores >= MIN_SCORE) * 4 + 4 * EXTRA_HITS)
        kept = np.argsort(-scores, kind="stable")[:count]
        sources = np.searchsorted(self._starts, ends[kept], "right") - 1
        left, right = self._letters.columns[rows[kept, 0], 0], self._letters.columns[ends[kept], 1]
        hits, taken = [], set[int]()
        for path, source, score, a, b in zip(
            *(each.tolist() for each in (rows[kept], sources, scores[kept], left, right)), strict=True
        ):
            if taken.isdisjoint(path) and b > a:
                taken.update(path)
                start = int(self._starts[source])
                hits.append(SearchHit(source, score, a, b, tuple(row - start for row in dict.fromkeys(path))))
        return hits[: sum(hit.score >= MIN_SCORE for hit in hits) + EXTRA_HITS]

    def _best_paths(self, text: str, query: TextQuery) -> tuple[np.ndarray, list[np.ndarray]]:
        """Run the Viterbi algorithm. Return the best score that ends at each row, and each letter's back pointers."""
        scores, steps = self._emission(text[0], query, first=True), []
        for number, letter in enumerate(text[1:]):
            emitted, arriving = self._emission(letter, query, first=False), _shift_right(scores)
            best, step = arriving, np.ones(len(scores), np.int8)
            for skipped in range(MAX_SKIPPED):
                arriving = _shift_right(arriving * self._skip)
                step[arriving > best] = 2 + skipped
                best = np.maximum(best, arriving)
            best = best * emitted * ~self._new_line
            missed = self._deletion * (np.maximum(scores, emitted) if number == 0 and query.case == "any" else scores)
            step[missed > best] = 0
            scores = np.maximum(best, missed)
            steps.append(step)
        return scores, steps

    def _emission(self, letter: str, query: TextQuery, *, first: bool) -> np.ndarray:
        if query.exact:
            which = self._codes == ord(letter)
        elif fold_text(letter) == letter.casefold():
            which = self._folded == ord(fold_text(letter))
        else:
            which = np.isin(self._codes, [ord(each) for each in (letter.lower(), letter.upper()) if len(each) == 1])
        if first and query.case != "any":
            return self._probability_of(which & (self._capitals == (query.case == "capital")))
        return np.maximum(self._probability_of(which), self._unlisted)

    def _boundary_probability(self, rows: np.ndarray, direction: int) -> np.ndarray:
        """Return the probability of a word boundary before (direction -1) or after (direction 1) each row."""
        total, reached = np.zeros(len(rows)), np.ones(len(rows))
        for step in range(1, MAX_SKIPPED + 2):
            next_rows = np.clip(rows + direction * step, -1, len(self._letters) - 1)
            total += reached * self._boundary[next_rows]
            reached = reached * self._letters.absent[next_rows]
        return np.minimum(total, 1)


def _shift_right(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.float32), values[:-1]])


def _backtrack(steps: list[np.ndarray], ends: np.ndarray) -> np.ndarray:
    """Follow the back pointers, and return the row of each letter of each hit, with shape (hits, letters)."""
    rows = [ends]
    for step in reversed(steps):
        rows.append(rows[-1] - step[rows[-1]])
    return np.stack(rows[::-1], 1)
