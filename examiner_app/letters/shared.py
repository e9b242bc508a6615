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
WORTH = {1: 0.55, 2: 1.0, 3: 1.3}
WORTH_OF_A_WORD, WORTH_OF_A_CAPITAL = 1.8, 1.3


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
        ours, text = len(places[piece]), piece.text
        worth = (
            WORTH_OF_A_WORD if piece.position == "word" else WORTH_OF_A_CAPITAL if text.isupper() else WORTH[len(text)]
        )
        counts = min(ours, ENOUGH) * min(theirs[piece], ENOUGH) * min(1, CROWDED / max(ours, theirs[piece]))
        return theirs[piece] >= LEAST_KNOWN, worth * counts**0.5

    chosen, shown = list[Query](), set[int]()
    for piece in sorted(
        places.keys() & theirs.keys(), key=lambda each: (usefulness(each), each.text, each.position), reverse=True
    ):
        letters = {start + offset for start in places[piece] for offset in range(len(piece.text))}
        if len(chosen) < rows and len(letters & shown) < MOSTLY_SHOWN * len(letters):
            chosen.append(piece)
            shown |= letters
    return chosen


def letters_of(piece: Query, text: str) -> list[int]:
    """The index of every letter of every occurrence."""
    pattern = rf"(?<![^\W_]){re.escape(piece.text)}(?![^\W_])" if piece.position == "word" else re.escape(piece.text)
    return [index for found in re.finditer(pattern, text) for index in range(*found.span())]


def lacking(questioned: str, known: str) -> str:
    """The questioned letters and digits that the known writing does not have: capitals, small letters, digits."""
    missing = {letter for letter in questioned if letter.isalnum()} - set(known)
    return "".join(sorted(missing, key=lambda letter: (letter.isdigit(), letter.islower(), letter)))
