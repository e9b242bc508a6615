"""Formats names and counts for people to read."""

import re
import unicodedata

_UNDECODED = re.compile("[\ud800-\udfff]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""Unicode's bidirectional embeddings, overrides and isolates, which can make one name look like another."""


def printable(name: str) -> str:
    """Return a file's or folder's name in a form that is safe to show.

    Undecodable bytes become escapes, so that different names stay different. So do bidirectional control characters.
    """
    escaped = _UNDECODED.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)
    return unicodedata.normalize("NFC", escape_bidi_controls(escaped))


def escape_bidi_controls(text: str) -> str:
    """Return the text with Unicode's bidirectional control characters replaced by visible escapes."""
    return _REORDERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def same_name(first: str, second: str) -> bool:
    """Return whether two names are equal apart from how their accents are encoded, which differs between systems."""
    return unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)


def counted(count: int, noun: str) -> str:
    """Return the count followed by the noun, with an "s" unless the count is 1, as in "1,200 words"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def in_groups(digits: str) -> str:
    """Return a long hexadecimal number in groups of four capitals, so that it can be read aloud and compared."""
    return " ".join(digits[start : start + 4] for start in range(0, len(digits), 4)).upper()
