"""Scans on disk: reading one, and finding them in a lab's folders."""

import io
import os
import stat
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from examiner_app.scans.kinds import HEAD, readable_kind, why_unreadable
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.names import is_named_like_a_scan, is_plain_text, is_system_file, natural_order
from examiner_app.scans.page import ScanError
from examiner_app.text import printable

HIDDEN = "Its name or its folder's starts with a dot, which hides it. Rename that to have it read."
LOOSE = "It lies beside the writers' folders, so its writer is unknown."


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


@dataclass(frozen=True)
class PassedOver:
    path: Path
    cause: str
    harmless: bool = False
    """It is plain text, and so holds no scan."""


def scans_in(folder: Path) -> list[Path]:
    """Every scan at any depth, page 2 before page 10. What cannot be looked into is listed, for `read_file` to name."""
    return [path for path in _files_in(folder, _is_clutter) if _may_be_scan(path)]


def passed_over_in(folder: Path, taken: Collection[Path]) -> list[PassedOver]:
    """Each other file at any depth, and why it is not among those `taken`. Only the system's own go unmentioned."""
    found = []
    for path in (path for path in _files_in(folder, is_system_file) if path not in taken):
        hidden = any(map(_is_clutter, path.relative_to(folder).parts))
        if _may_be_scan(path):
            found.append(PassedOver(path, HIDDEN if hidden else LOOSE))
        elif not hidden:
            found.append(_not_a_scan(path))
    return found


def _not_a_scan(path: Path) -> PassedOver:
    try:
        with path.open("rb") if path.is_file() else io.BytesIO(b"\0") as file:
            head = file.read(HEAD)
    except OSError as error:
        return PassedOver(path, f"The file cannot be opened: {error.strerror}.")
    return PassedOver(path, why_unreadable(head), is_plain_text(path.name))


def _files_in(folder: Path, skipped: Callable[[str], bool]) -> list[Path]:
    found: list[Path] = []
    visited, waiting = set[Path](), [folder]
    while waiting:
        parent = waiting.pop()
        try:
            if (real := parent.resolve()) not in visited:
                visited.add(real)
                for path in sorted((each for each in parent.iterdir() if not skipped(each.name)), reverse=True):
                    (waiting if path.is_dir() else found).append(path)
        except OSError:
            found.append(parent)
    return sorted(found, key=natural_order)


def writers_in(folder: Path) -> dict[str, list[Path]]:
    """Each sub-folder that holds scans, by its name."""
    try:
        folders = [path for path in folder.iterdir() if path.is_dir() and not _is_clutter(path.name)]
    except OSError as error:
        raise ScanError(f"The folder cannot be opened: {error.strerror}.") from error
    writers: dict[str, list[Path]] = {}
    for path in sorted(folders, key=natural_order):
        if scans := scans_in(path):
            writers.setdefault(printable(path.name), []).extend(scans)
    return writers


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or is_system_file(name)


def _may_be_scan(path: Path) -> bool:
    if is_named_like_a_scan(path.name):
        return True
    try:
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            return readable_kind(file.read(HEAD)) is not None
    except OSError:
        return True
