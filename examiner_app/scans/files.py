"""Scans on disk: reading one, and finding them in a lab's folders."""

import os
import re
import stat
from pathlib import Path

from examiner_app.scans.kinds import HEAD, readable_kind
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.page import ScanError

# A file named like a picture is listed whatever it holds, so that a broken exemplar is reported and not lost.
_PICTURE_NAME = re.compile(
    r"\.(png|jpe?g|jfif|jp[2fx]|j2[kc]|webp|bmp|gif|hei[cf]|avif|tiff?|pdf|p[bgpn]m|djvu?|jxl|psd|dng|cr[23]|nef|arw)$",
    re.IGNORECASE,
)
_SYSTEM_NAMES = {"__macosx", "@eadir", "$recycle.bin", "system volume information", "thumbs.db"}


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # for a folder that may not be listed, that is the cause to name
            raise ScanError("This is a folder, not a file.")
        if not stat.S_ISREG(status.st_mode):
            raise ScanError("This is not an ordinary file.")
        check_file_size(status.st_size)
        return path.read_bytes()
    except FileNotFoundError as error:
        raise ScanError("The file does not exist.") from error
    except OSError as error:
        raise ScanError(f"The file cannot be opened: {error.strerror}.") from error


def scans_in(folder: Path) -> list[Path]:
    """Every scan at any depth, page 2 before page 10. What cannot be looked into is listed, for `read_file` to name."""
    found: list[Path] = []
    visited: set[Path] = set()
    for parent, folders, names in os.walk(
        folder, onerror=lambda error: found.append(Path(error.filename)), followlinks=True
    ):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        paths = (Path(parent, name) for name in names if not _is_clutter(name))
        found.extend(path for path in paths if _may_be_scan(path))
    return sorted(found, key=_natural_order)


def writers_in(folder: Path) -> dict[str, list[Path]]:
    """Each sub-folder that holds scans, by its name."""
    try:
        folders = [path for path in folder.iterdir() if path.is_dir() and not _is_clutter(path.name)]
    except OSError as error:
        raise ScanError(f"The folder cannot be opened: {error.strerror}.") from error
    return {path.name: scans for path in sorted(folders, key=_natural_order) if (scans := scans_in(path))}


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.casefold() in _SYSTEM_NAMES


def _may_be_scan(path: Path) -> bool:
    if _PICTURE_NAME.search(path.name):
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return readable_kind(file.read(HEAD)) is not None
    except OSError:
        return True


def _natural_order(path: Path) -> tuple[list[list[str | int]], str]:
    pieces = (re.split(r"(\d+)", part.casefold()) for part in path.parts)
    return [[int(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in pieces], str(path)
