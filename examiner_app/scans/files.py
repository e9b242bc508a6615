"""Reads scan files from disk, and finds them in a laboratory's folders."""

import io
import os
import stat
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from examiner_app.scans.formats import HEADER_BYTES, readable_format, unreadable_cause
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.names import is_named_like_a_scan, is_plain_text, is_system_file, natural_order
from examiner_app.scans.page import ScanError
from examiner_app.text import printable

_HIDDEN = "The file is hidden because its name or its folder's name starts with a dot. Rename it to have it read."
_NO_WRITER = "The file is not inside a writer's folder, so its writer is unknown."


def read_scan_file(path: Path) -> bytes:
    """Return a file's bytes, or raise `ScanError` if it is missing, too large or cannot be opened."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            os.scandir(path).close()  # If the folder may not be listed, report that cause instead.
            raise ScanError("This is a folder, not a file.")
        if not stat.S_ISREG(status.st_mode):
            raise ScanError("This cannot be read as a scan, because it is a folder or a device and not a file.")
        check_file_size(status.st_size)
        return path.read_bytes()
    except FileNotFoundError as error:
        raise ScanError("The file does not exist.") from error
    except OSError as error:
        raise ScanError(_cannot_open(error)) from error


def _cannot_open(error: OSError) -> str:
    return f"The file cannot be opened: {error.strerror}."


@dataclass(frozen=True)
class SkippedFile:
    """A file in a folder that is not imported, with the cause to show to the examiner."""

    path: Path
    cause: str
    harmless: bool = False
    """Whether the file is plain text, and so cannot hold a scan."""


def find_scans(folder: Path) -> list[Path]:
    """Return every scan in the folder and its sub-folders, with page 2 before page 10.

    Files and folders that cannot be opened are included, so that reading them reports the cause.
    """
    return [path for path in _files_in(folder, _is_hidden) if _may_be_scan(path)]


def find_skipped_files(folder: Path, taken: Collection[Path]) -> list[SkippedFile]:
    """Return every file in the folder and its sub-folders that is not in `taken`, with the cause.

    The operating system's own files, and hidden files that are not scans, are not listed.
    """
    found = []
    for path in (path for path in _files_in(folder, is_system_file) if path not in taken):
        hidden = any(map(_is_hidden, path.relative_to(folder).parts))
        if _may_be_scan(path):
            found.append(SkippedFile(path, _HIDDEN if hidden else _NO_WRITER))
        elif not hidden:
            found.append(_not_a_scan(path))
    return found


def _not_a_scan(path: Path) -> SkippedFile:
    try:
        with path.open("rb") if path.is_file() else io.BytesIO(b"\0") as file:
            header = file.read(HEADER_BYTES)
    except OSError as error:
        return SkippedFile(path, _cannot_open(error))
    return SkippedFile(path, unreadable_cause(header), is_plain_text(path.name))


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


def find_scans_by_writer(folder: Path) -> dict[str, list[Path]]:
    """Return the scans in each sub-folder that has any, by the sub-folder's name, which is the writer's."""
    try:
        folders = [path for path in folder.iterdir() if path.is_dir() and not _is_hidden(path.name)]
    except OSError as error:
        raise ScanError(f"The folder cannot be opened: {error.strerror}.") from error
    writers: dict[str, list[Path]] = {}
    for path in sorted(folders, key=natural_order):
        if scans := find_scans(path):
            writers.setdefault(printable(path.name), []).extend(scans)
    return writers


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or is_system_file(name)


def _may_be_scan(path: Path) -> bool:
    if is_named_like_a_scan(path.name):
        return True
    try:
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            return readable_format(file.read(HEADER_BYTES)) is not None
    except OSError:
        return True
