"""Which words and letter groups two pieces of writing share. Only counts decide, never how alike they look."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from .forms import LEAST_KNOWN
from .search import Query

ROWS = 12
LONGEST_GROUP = 3
ENOUGH = 6
"""More occurrences than this make a row no more useful."""
CROWDED = 24
"""More on one side than this are tiring to look through."""
MOSTLY_SHOWN = 0.5
"""A row is not added if this share of its questioned letters is on the chart already."""
WORTH = {"word": 1.8, "triple": 1.15, "pair": 1.0, "letter": 0.75, "capital or digit": 1.3, "stroke": 0.3}
ONE_MORE = 0.87
"""Each row makes the next of its kind worth this much, so that a chart has some of every kind."""


def _pieces(text: str) -> Iterator[tuple[Query, int]]:
    for word in re.finditer(r"[^\W_]+", text):
        if len(word[0]) > 1:
            yield Query(word[0], position="word", exact=True), word.start()
        for length in range(1, LONGEST_GROUP + 1):
            for start in range(word.start(), word.end() - length + 1):
                yield Query(text[start : start + length], exact=True), start


def shared_pieces(questioned: str, known: str, rows: int = ROWS) -> list[Query]:
    """The most useful first. Those with too few known occurrences to show a range only fill up a short chart."""
    places = defaultdict(list)
    for piece, start in _pieces(questioned):
        places[piece].append(start)
    theirs = Counter(piece for piece, _ in _pieces(known))

    def usefulness(piece: Query) -> tuple[bool, float]:
        ours, kind = len(places[piece]), _kind(piece)
        counts = min(ours, ENOUGH) * min(theirs[piece], ENOUGH) * min(1, CROWDED / max(ours, theirs[piece]))
        return theirs[piece] >= LEAST_KNOWN, WORTH[kind] * ONE_MORE ** kinds[kind] * counts**0.5

    chosen, shown, kinds = list[Query](), set[int](), Counter[str]()
    waiting = sorted(places.keys() & theirs.keys(), key=lambda each: (each.text, each.position))
    while waiting and len(chosen) < rows:
        waiting.sort(key=usefulness)
        while waiting:
            letters = {start + offset for start in places[waiting[-1]] for offset in range(len(waiting[-1].text))}
            piece = waiting.pop()
            if len(letters & shown) < MOSTLY_SHOWN * len(letters):
                chosen.append(piece)
                kinds[_kind(piece)] += 1
                shown |= letters
                break
    return chosen


def _kind(piece: Query) -> str:
    if piece.position == "word" or len(piece.text) > 1:
        return "word" if piece.position == "word" else "pair" if len(piece.text) == 2 else "triple"
    if piece.text in "ilı1I":
        return "stroke"
    return "letter" if piece.text.islower() else "capital or digit"


def letters_of(piece: Query, text: str) -> list[int]:
    """The index of every letter of every occurrence."""
    pattern = rf"(?<![^\W_]){re.escape(piece.text)}(?![^\W_])" if piece.position == "word" else re.escape(piece.text)
    return [index for found in re.finditer(pattern, text) for index in range(*found.span())]


def lacking(questioned: str, known: str) -> str:
    """The questioned letters and digits that the known writing does not have: capitals, small letters, digits."""
    missing = {letter for letter in questioned if letter.isalnum()} - set(known)
    return "".join(sorted(missing, key=lambda letter: (letter.isdigit(), letter.islower(), letter)))
