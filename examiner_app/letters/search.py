"""Finding letters and words by the reader's chances, so that a misread word is still found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .transcript import SPACE, Letters, Transcript, as_read, plain

Case = Literal["any", "capital", "small"]
Position = Literal["anywhere", "start", "middle", "end", "word"]
LONGEST_TEXT = 60
UNLISTED, UNREAD, STRAY = 5e-4, 2e-3, 2e-3
"""The chance of a letter that is not among the alternatives, of one that the reader missed, and of one it made up."""
STRAY_SPACE = 0.1
"""Writers leave gaps inside words, and the reader takes some for spaces."""
MOST_PASSED = 2
"""Rows that may be passed over between two letters."""
FLOOR, EACH_LETTER = 0.06, 0.33
"""A hit needs the first chance for one letter, and the second as much again for each further one."""
LIKELY = 0.5
"""A hit is more likely right than wrong from this score."""


class SearchError(ValueError):
    """The message says what is wrong with the text."""


@dataclass(frozen=True)
class Query:
    text: str
    case: Case = "any"
    """Of its first letter. A capital in the text does not ask for one."""
    position: Position = "anywhere"
    exact: bool = False
    """Each letter must have the case and accent that it has in `text`. Otherwise only a typed accent counts."""


@dataclass(frozen=True)
class Hit:
    source: int
    """Which of the transcripts."""
    score: float
    left: float
    right: float
    """Its columns on the transcript's image."""
    rows: tuple[int, ...] = ()
    """Among the transcript's letters, one for each letter of the text that the reader saw."""


def checked_text(text: str) -> str:
    """As a transcript would hold it. Stops around words are not read, and so are not sought."""
    if len(text) > 2 * LONGEST_TEXT or len(text := as_read(text)) > LONGEST_TEXT:
        raise SearchError(f"Search for at most {LONGEST_TEXT} letters at a time.")
    if not text:
        raise SearchError("Give a letter or a digit to search for.")
    return text


class Searcher:
    """Many transcripts, searched as one."""

    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        end = Letters.certain(" ", np.zeros((1, 2)), 0)
        self._letters = letters = Letters.joined(
            [part for each in transcripts for part in (each.letters, end)] or [end]
        )
        self._starts = np.cumsum([0, *(len(each.letters) + 1 for each in transcripts)])
        self._codes, self._plain, self._chances = (
            np.ascontiguousarray(each.T) for each in (letters.codes, letters.plain_codes, letters.chances)
        )
        kinds = np.unique(self._codes).tolist()
        self._capitals = np.isin(self._codes, [code for code in kinds if chr(code).isupper()])
        self._parting = self._chance(np.isin(self._codes, [code for code in kinds if not chr(code).isalnum()]))
        spaces = self._chance(self._codes == SPACE)
        lines = [[1 + each.words[word].line for word in each.letters.word.tolist()] + [0] for each in transcripts]
        new_line = np.diff(np.concatenate([[0], *lines])[1:] if lines else [0], prepend=-1) != 0
        self._passable = np.where(new_line, 0, np.maximum(letters.absent + STRAY_SPACE * spaces, STRAY)).astype(
            np.float32
        )
        self._new_line = new_line

    def _chance(self, which: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->j", self._chances, which))

    def find(self, query: Query) -> list[Hit]:
        """Best first. No two share a letter."""
        text = checked_text(query.text)
        scores, steps = self._best_paths(text, query)
        ends = np.flatnonzero(scores >= FLOOR * EACH_LETTER ** min(len(text) - 1, 7))
        rows, scores = _traced(steps, ends), scores[ends]
        scores = scores * self._placed(rows[:, 0], ends, query.position)
        kept = np.flatnonzero(scores >= FLOOR * EACH_LETTER ** min(len(text) - 1, 7))
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        sources = np.searchsorted(self._starts, ends[kept], "right") - 1
        left, right = self._letters.columns[rows[kept, 0], 0], self._letters.columns[ends[kept], 1]
        hits, taken = [], set[int]()
        for path, source, score, a, b in zip(
            *(each.tolist() for each in (rows[kept], sources, scores[kept], left, right)), strict=True
        ):
            if taken.isdisjoint(path) and b > a:
                taken.update(path)
                start = int(self._starts[source])
                hits.append(Hit(source, min(score, 1.0), a, b, tuple(row - start for row in dict.fromkeys(path))))
        return hits

    def _best_paths(self, text: str, query: Query) -> tuple[np.ndarray, list[np.ndarray]]:
        """For each row, the chance of the best reading that ends there (Viterbi), and each letter's step back."""
        scores, steps = self._emitted(text[0], query, first=True), []
        for letter in text[1:]:
            emitted, arriving = self._emitted(letter, query, first=False), _moved(scores)
            best, step = arriving, np.ones(len(scores), np.int8)
            for passed in range(MOST_PASSED):
                arriving = _moved(arriving * self._passable)
                step[arriving > best] = 2 + passed
                best = np.maximum(best, arriving)
            best = best * emitted * ~self._new_line
            missed = scores * UNREAD
            step[missed > best] = 0
            scores = np.maximum(best, missed)
            steps.append(step)
        return scores, steps

    def _emitted(self, letter: str, query: Query, *, first: bool) -> np.ndarray:
        if query.exact:
            which = self._codes == ord(letter)
        elif plain(letter) == letter.casefold():
            which = self._plain == ord(plain(letter))
        else:
            which = np.isin(self._codes, [ord(each) for each in (letter.lower(), letter.upper()) if len(each) == 1])
        if first and query.case != "any":
            return self._chance(which & (self._capitals == (query.case == "capital")))
        unlisted = UNLISTED * (self._codes[0] != SPACE) * (self._chances[0] < 1)
        return np.maximum(self._chance(which), unlisted, dtype=np.float32)

    def _placed(self, firsts: np.ndarray, lasts: np.ndarray, position: Position) -> np.ndarray:
        """The chance that each hit is at that place in its word."""
        starts, ends = self._parted(firsts, -1), self._parted(lasts, 1)
        chances = {"start": starts, "end": ends, "word": starts * ends, "middle": (1 - starts) * (1 - ends)}
        return chances.get(position, np.ones(len(firsts)))

    def _parted(self, rows: np.ndarray, way: int) -> np.ndarray:
        chance, reached = np.zeros(len(rows)), np.ones(len(rows))
        for step in range(1, MOST_PASSED + 2):
            next_rows = np.clip(rows + way * step, -1, len(self._letters) - 1)
            chance += reached * self._parting[next_rows]
            reached = reached * self._letters.absent[next_rows]
        return np.minimum(chance, 1)


def _moved(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, np.float32), values[:-1]])


def _traced(steps: list[np.ndarray], ends: np.ndarray) -> np.ndarray:
    """(hits, letters): the row of each letter."""
    rows = [ends]
    for step in reversed(steps):
        rows.append(rows[-1] - step[rows[-1]])
    return np.stack(rows[::-1], 1)
