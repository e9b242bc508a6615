"""What a file's name says about it, in a folder or inside another file."""

import re
from pathlib import PurePath

_PICTURE_NAME = re.compile(
    r"\.(png|jpe?g|jfif|jp[2fx]|j2[kc]|webp|bmp|gif|hei[cf]|avif|tiff?|pdf|p[bgpn]m|djvu?|jxl|psd|dng|cr[23]|nef|arw)$",
    re.IGNORECASE,
)
_SYSTEM_NAMES = {"__macosx", "@eadir", "$recycle.bin", "system volume information", "thumbs.db", "desktop.ini"}
_SYSTEM_NAMES |= {".git", ".thumbnails", ".appledouble", ".ds_store"}
_TEXT_SUFFIXES: tuple[str, ...] = (".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".xmp", ".log", ".md5", ".sha256")
_TEXT_SUFFIXES += (".ics", ".vcf", ".p7s", ".asc")  # what mail programs attach by themselves


def is_named_like_a_scan(name: str) -> bool:
    """Such a file is tried whatever it holds, so that a broken exemplar is reported and not lost."""
    return bool(_PICTURE_NAME.search(name))


def is_system_file(name: str) -> bool:
    return name.startswith(("._", "~$", ".Trash")) or name.casefold() in _SYSTEM_NAMES


def is_plain_text(name: str) -> bool:
    return name.lower().endswith(_TEXT_SUFFIXES)


def natural_order(path: PurePath) -> tuple[list[list[str | int]], str]:
    """Page 2 comes before page 10."""
    pieces = (re.split(r"(\d{1,30})", part.casefold()) for part in path.parts)
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in pieces], str(path)
