"""Classifies and orders files by their names, in a folder or inside another file."""

import re
from pathlib import PurePath

_PICTURE_NAME = re.compile(
    r"\.(png|jpe?g|jfif|jp[2fx]|j2[kc]|webp|bmp|gif|hei[cf]|avif|tiff?|pdf|p[bgpn]m|djvu?|jxl|psd|dng|cr[23]|nef|arw)$",
    re.IGNORECASE,
)
_SYSTEM_NAMES = {"__macosx", "@eadir", "$recycle.bin", "system volume information", "thumbs.db", "desktop.ini"}
_SYSTEM_NAMES |= {".git", ".thumbnails", ".appledouble", ".ds_store"}
_TEXT_SUFFIXES: tuple[str, ...] = (".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".xmp", ".log", ".md5", ".sha256")
_TEXT_SUFFIXES += (".ics", ".vcf", ".p7s", ".asc")  # Mail programs attach these automatically.


def is_named_like_a_scan(name: str) -> bool:
    """Return whether the name has the extension of an image or a PDF.

    Such a file is opened whatever it contains, so that a broken scan is reported and not silently lost.
    """
    return bool(_PICTURE_NAME.search(name))


def is_system_file(name: str) -> bool:
    """Return whether this is the name of a file or folder that the operating system or a program keeps for itself."""
    return name.startswith(("._", "~$", ".Trash")) or name.casefold() in _SYSTEM_NAMES


def is_plain_text(name: str) -> bool:
    """Return whether the name has the extension of a plain text file, which cannot hold a scan."""
    return name.lower().endswith(_TEXT_SUFFIXES)


def natural_order(path: PurePath) -> tuple[list[list[str | int]], str]:
    """Return a sort key that compares digits as numbers, so that page 2 comes before page 10."""
    pieces = (re.split(r"(\d{1,30})", part.casefold()) for part in path.parts)
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in pieces], str(path)
