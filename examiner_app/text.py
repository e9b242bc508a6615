"""Names and counts as text for people."""

import re
import unicodedata

_UNDECODED = re.compile("[\ud800-\udfff]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""Unicode's embeddings, overrides and isolates, which can make a name read as another."""


def printable(name: str) -> str:
    """A file's or folder's name. Bytes that are no letters stay apart as escapes, and so do hidden reorderings."""
    escaped = _UNDECODED.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)
    return unicodedata.normalize("NFC", without_reordering(escaped))


def without_reordering(text: str) -> str:
    return _REORDERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def same_name(first: str, second: str) -> bool:
    """An accent may be part of its letter or follow it, depending on the system that named a folder."""
    return unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
