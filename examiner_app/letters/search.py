"""Finding letters and words by the reader's chances, so that a misread word is still found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .transcript import SPACE, Letters, Transcript, as_read, plain

Case = Literal["any", "capital", "small"]
Position = Literal["anywhere", "start", "middle", "end", "word"]
LONGEST_TEXT = 60
UNLISTED, WHERE_UNSURE = 1.5e-3, 0.05
"""The chance of a letter that is not among the alternatives, and its share of any doubt about the best."""
UNREAD, STRAY = 1e-3, 2e-3
"""The chance of a letter that the reader missed, and of one that it made up."""
STRAY_SPACE = 0.1
"""Writers leave gaps inside words, and the reader takes some for spaces."""
MOST_PASSED = 2
"""Rows that may be passed over between two letters."""
FLOOR, LONG_SHOTS = 0.05, 25
"""Every hit with this score is given. For three letters or more, so are the next best few."""
EACH_LETTER, FAINTEST = 0.03, 1e-9
"""A long shot needs the first as much again for each letter after the second, but never more than the second."""
INSIDE_A_WORD = 0.2
"""The odds of a doubtful word for each of its ends that lies inside another."""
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
        machine, doubt = (self._chances[0] < 1).astype(np.float32), 1 - self._chances[0] - letters.absent
        self._passable = np.maximum(letters.absent + STRAY_SPACE * spaces, STRAY) * machine * ~new_line
        self._unlisted, self._unread = (UNLISTED + WHERE_UNSURE * doubt) * (1 - spaces) * machine, UNREAD * machine
        self._new_line = new_line

    def _chance(self, which: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->j", self._chances, which))

    def find(self, query: Query) -> list[Hit]:
        """Best first. No two share a letter."""
        text = checked_text(query.text)
        scores, steps = self._best_paths(text, query)
        least = max(FLOOR * EACH_LETTER ** max(len(text) - 2, 0), FAINTEST)
        ends = np.flatnonzero(scores >= least)
        rows, scores = _traced(steps, ends), np.minimum(scores[ends], 1)
        opens, closes = self._parted(rows[:, 0], -1), self._parted(ends, 1)
        if len(text) > 2:
            odds = scores * np.prod([INSIDE_A_WORD + (1 - INSIDE_A_WORD) * each for each in (opens, closes)], 0)
            scores = np.where(scores < LIKELY, odds, scores)
        placed = {"start": opens, "end": closes, "word": opens * closes, "middle": (1 - opens) * (1 - closes)}
        scores = scores * placed.get(query.position, 1)
        kept = np.argsort(-scores, kind="stable")[
            : min(np.sum(scores >= least), np.sum(scores >= FLOOR) * 4 + 4 * LONG_SHOTS)
        ]
        sources = np.searchsorted(self._starts, ends[kept], "right") - 1
        left, right = self._letters.columns[rows[kept, 0], 0], self._letters.columns[ends[kept], 1]
        hits, taken = [], set[int]()
        for path, source, score, a, b in zip(
            *(each.tolist() for each in (rows[kept], sources, scores[kept], left, right)), strict=True
        ):
            if taken.isdisjoint(path) and b > a:
                taken.update(path)
                start = int(self._starts[source])
                hits.append(Hit(source, score, a, b, tuple(row - start for row in dict.fromkeys(path))))
        return hits[: sum(hit.score >= FLOOR for hit in hits) + LONG_SHOTS]

    def _best_paths(self, text: str, query: Query) -> tuple[np.ndarray, list[np.ndarray]]:
        """For each row, the chance of the best reading that ends there (Viterbi), and each letter's step back."""
        scores, steps = self._emitted(text[0], query, first=True), []
        for number, letter in enumerate(text[1:]):
            emitted, arriving = self._emitted(letter, query, first=False), _moved(scores)
            best, step = arriving, np.ones(len(scores), np.int8)
            for passed in range(MOST_PASSED):
                arriving = _moved(arriving * self._passable)
                step[arriving > best] = 2 + passed
                best = np.maximum(best, arriving)
            best = best * emitted * ~self._new_line
            missed = self._unread * (np.maximum(scores, emitted) if number == 0 and query.case == "any" else scores)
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
        return np.maximum(self._chance(which), self._unlisted)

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
