"""Chooses a letter chart's rows from the words and letter groups that two texts share.

The choice depends only on how often they occur, never on how alike they look.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from .cuts import CutFinder
from .forms import MIN_KNOWN_OCCURRENCES
from .search import TextQuery
from .transcript import Letters, fold_text

CHART_ROWS = 12
"""The number of rows that the program chooses for a chart."""
MAX_GROUP_LENGTH = 3
USEFUL_COUNT = 6
"""Occurrences beyond this number do not make a row more useful."""
CROWDED_COUNT = 24
"""A row with more occurrences than this on one side is tiring to look through, so it is less useful."""
MAX_SHOWN_FRACTION = 0.5
"""A row is not added if this fraction of its questioned letters is already on the chart."""
KIND_WEIGHTS = {"word": 1.8, "triple": 1.15, "pair": 1.0, "letter": 0.75, "capital or digit": 1.3, "stroke": 0.3}
"""The usefulness of each kind of row. A "stroke" is a letter as simple as i or l."""
KIND_DECAY = 0.87
"""Each chosen row multiplies the usefulness of its kind by this, so that a chart has rows of every kind."""
MIN_SURE_FRACTION = 0.5
"""A row comes last if less than this fraction of its cuts is sure, because the rest are then often misread too."""
POSSIBLE_LETTER = 0.02
"""A character is not called missing from a text if any letter there is that character with this probability."""


def _queries_in(text: str) -> Iterator[tuple[TextQuery, int]]:
    for word in re.finditer(r"[^\W_]+", text):
        if len(word[0]) > 1:
            yield TextQuery(word[0], position="word", exact=True), word.start()
        for length in range(1, MAX_GROUP_LENGTH + 1):
            for start in range(word.start(), word.end() - length + 1):
                yield TextQuery(text[start : start + length], exact=True), start


def choose_chart_rows(questioned: str, known: str, rows: int = CHART_ROWS) -> list[TextQuery]:
    """Choose up to `rows` words and letter groups for a chart that shows questioned and known writing side by side.

    `questioned` and `known` are the texts of the two writings, and each choice occurs in both. The most useful come
    first. Those that occur too rarely in the known text to show the writer's variation are used only to fill the chart.
    """
    places = defaultdict(list)
    for query, start in _queries_in(questioned):
        places[query].append(start)
    theirs = Counter(query for query, _ in _queries_in(known))

    def usefulness(query: TextQuery) -> tuple[bool, float]:
        ours, kind = len(places[query]), _kind(query)
        crowding = min(1, CROWDED_COUNT / max(ours, theirs[query]))
        counts = min(ours, USEFUL_COUNT) * min(theirs[query], USEFUL_COUNT) * crowding
        return theirs[query] >= MIN_KNOWN_OCCURRENCES, KIND_WEIGHTS[kind] * KIND_DECAY ** kinds[kind] * counts**0.5

    chosen, shown, kinds = list[TextQuery](), set[int](), Counter[str]()
    waiting = sorted(places.keys() & theirs.keys(), key=lambda each: (each.text, each.position))
    while waiting and len(chosen) < rows:
        waiting.sort(key=usefulness)
        while waiting:
            letters = {start + offset for start in places[waiting[-1]] for offset in range(len(waiting[-1].text))}
            query = waiting.pop()
            if len(letters & shown) < MAX_SHOWN_FRACTION * len(letters):
                chosen.append(query)
                kinds[_kind(query)] += 1
                shown |= letters
                break
    return chosen


def rank_chart_rows(questioned: CutFinder, known: CutFinder) -> list[TextQuery]:
    """Return the words and letter groups for a letter chart's rows, with the most reliably located ones first.

    A choice comes last if either the questioned or the known writing has no reliably located occurrence of it. It is
    still returned, because an examiner can accept doubtful occurrences.
    """

    def weakness(query: TextQuery) -> tuple[bool, bool, bool]:
        sides = questioned, known
        return (
            not all(side.sure_count(query) for side in sides),
            any(side.sure_count(query) < MIN_SURE_FRACTION * len(side.cuts(query)) for side in sides),
            known.sure_count(query) < MIN_KNOWN_OCCURRENCES,
        )

    queries = choose_chart_rows(questioned.text, known.text, 2 * CHART_ROWS)
    return sorted((each for each in queries if questioned.cuts(each) and known.cuts(each)), key=weakness)


def _kind(query: TextQuery) -> str:
    if query.position == "word" or len(query.text) > 1:
        return "word" if query.position == "word" else "pair" if len(query.text) == 2 else "triple"
    if query.text in "ilı1I":
        return "stroke"
    return "letter" if query.text.islower() else "capital or digit"


def matched_indices(query: TextQuery, text: str) -> list[int]:
    """Return the index in `text` of every letter of every occurrence of the query."""
    pattern = rf"(?<![^\W_]){re.escape(query.text)}(?![^\W_])" if query.position == "word" else re.escape(query.text)
    return [index for found in re.finditer(pattern, text) for index in range(*found.span())]


def missing_characters(questioned: CutFinder, known: CutFinder) -> str:
    """Return the letters and digits that clearly occur in the questioned writing but seem absent from the known.

    Capitals come first, then small letters, then digits. The text recognizer often mistakes case and accents, so a
    letter that it read in the known writing counts for all its variants. A recognition error can still make the list
    wrong, unless the examiner typed all the text.
    """
    letters = Letters.joined([each.letters for each in known.transcripts])
    is_typed = [np.isin(each.letters.word, list(each.typed)) for each in known.transcripts]
    typed = np.concatenate([np.zeros(0, bool), *is_typed])
    possible = letters.folded_codes[~typed][letters.probabilities[~typed] >= POSSIBLE_LETTER]
    exact, folded = set(letters[typed].text), set(map(chr, np.unique(possible)))
    missing = [
        letter
        for letter in set(questioned.text) - exact
        if letter.isalnum() and fold_text(letter) not in folded and _is_written(questioned, letter)
    ]
    return "".join(sorted(missing, key=lambda letter: (letter.isdigit(), letter.islower(), letter)))


def _is_written(writing: CutFinder, letter: str) -> bool:
    """Return whether the examiner typed this letter anywhere in the writing, or the recognizer is sure of it."""
    typed = (each.letters_of(word).text for each in writing.transcripts for word in each.typed)
    return any(letter in word for word in typed) or writing.sure_count(TextQuery(letter, exact=True)) > 0
