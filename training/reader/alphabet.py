"""The letters that a reader tells apart."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from examiner_app.layout.model import SCRIPTS

LEAST_EXAMPLES = 8
"""A rarer accented letter is taught as the plain one."""
LEAST_SHARE = 0.05
"""Of the letters, for their script to be one that the reader knows."""


def alphabet_of(texts: Iterable[str]) -> str:
    counts = Counter(letter for text in texts for letter in text)
    common = {letter for letter, count in counts.items() if count >= LEAST_EXAMPLES}
    plain = {unicodedata.normalize("NFD", letter)[0] for letter in counts}
    return "".join(sorted({" "} | common | plain))


def outputs_of(text: str, alphabet: str) -> list[int]:
    """A letter that the alphabet lacks even without its accent is left out."""
    found = (1 + alphabet.find(each) or 1 + alphabet.find(unicodedata.normalize("NFD", each)[0]) for each in text)
    return [output for output in found if output]


def scripts_of(texts: Iterable[str]) -> tuple[str, ...]:
    letters = Counter(letter for text in texts for letter in text if letter.isalpha())
    counts: Counter[str] = Counter()
    for letter, count in letters.items():
        counts[unicodedata.name(letter, "?").split()[0].capitalize()] += count
    return tuple(script for script in SCRIPTS if counts[script] > LEAST_SHARE * letters.total())
