"""What the report and the exports share: when they are refused, and how they reach the disk and the trail."""

import os
from pathlib import Path

from examiner_app.case.blind import awaiting_view
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.ledger import sha256
from examiner_app.text import printable
from examiner_app.whole_file import CONFIDENTIAL, replacing

LARGEST_OWN = 1 << 30
"""A larger file is neither a report nor an exhibit, and is not read to find out."""


def check_recordable(case: Case) -> None:
    if case.read_only:
        raise CaseError(
            f"Every report goes into the audit trail, and this case is read-only. {case.read_only} "
            "Close it there, or write the report from a copy."
        )


def check_export(case: Case, path: Path, *, replace: bool = False) -> None:
    """Raises CaseError before any work is spent. Only an earlier report of this case is replaced unasked."""
    if waiting := awaiting_view(case.contents):
        raise CaseError(
            f"Blind mode is on, and {case.contents.name(waiting[0])} has no view recorded yet. "
            "Record a view of each questioned document, or turn blind mode off."
        )
    check_recordable(case)
    try:
        if not path.parent.is_dir():
            raise CaseError("The folder to write into does not exist.")
        if path.exists():
            _check_replaceable(case, path, replace)
    except OSError as error:
        raise CaseError(f"The file cannot be written: {error.strerror}.") from error


def _check_replaceable(case: Case, path: Path, replace: bool) -> None:
    if not path.is_file():
        raise CaseError("The file cannot be written: a folder or device has that name.")
    if is_case_file(path):
        raise CaseError("That would overwrite a case file. Choose another name.")
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise CaseError("A write-protected file has that name. Choose another.")
    data = path.read_bytes() if path.stat().st_size < LARGEST_OWN else b""
    if case.has_original(sha256(data)):
        raise CaseError("That would overwrite one of this case's exhibits. Choose another name.")
    if not replace and path.stat().st_size and not case.has_written(data):
        raise CaseError(
            "A file of that name is there, and is no report of this case. Choose another, or use --replace."
        )


def save(case: Case, path: Path, what: str, data: bytes) -> None:
    """The file gets its name only once the trail knows it."""
    noted, name = False, printable(path.name)
    try:
        with replacing(path, CONFIDENTIAL) as partial:
            partial.write_bytes(data)
            case.note(f"Write {what}", f"{name}, SHA-256 {sha256(data)}", reports=[sha256(data)])
            noted = True
    except OSError as error:
        if noted:
            case.note(f"Fail to write {what}", f"{name}: {error.strerror}")
        raise CaseError(f"The file cannot be written: {error.strerror}.") from error
