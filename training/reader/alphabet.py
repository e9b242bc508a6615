"""The characters that a text recogniser distinguishes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from examiner_app.layout.elements import SCRIPTS

MIN_LETTER_EXAMPLES = 8
"""An accented letter with fewer examples is taught as the letter without its accent."""
MIN_SCRIPT_SHARE = 0.05
"""The recogniser counts as knowing a script if more than this share of its training letters are in it."""


def build_alphabet(texts: Iterable[str]) -> str:
    """Return the characters that the text recogniser should learn from these texts, as a sorted string.

    They are the space, each character that occurs often enough, and the unaccented form of every character.
    """
    counts = Counter(letter for text in texts for letter in text)
    common = {letter for letter, count in counts.items() if count >= MIN_LETTER_EXAMPLES}
    plain = {unicodedata.normalize("NFD", letter)[0] for letter in counts}
    return "".join(sorted({" "} | common | plain))


def encode_text(text: str, alphabet: str) -> list[int]:
    """Convert text to class indices, in which 0 is the CTC blank.

    A character that the alphabet lacks is replaced by its unaccented form, or left out if that is lacking too.
    """
    found = (1 + alphabet.find(each) or 1 + alphabet.find(unicodedata.normalize("NFD", each)[0]) for each in text)
    return [output for output in found if output]


def scripts_in_texts(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the names of the scripts that make up a substantial share of the letters in `texts`."""
    letters = Counter(letter for text in texts for letter in text if letter.isalpha())
    counts: Counter[str] = Counter()
    for letter, count in letters.items():
        counts[unicodedata.name(letter, "?").split()[0].capitalize()] += count
    return tuple(script for script in SCRIPTS if counts[script] > MIN_SCRIPT_SHARE * letters.total())
