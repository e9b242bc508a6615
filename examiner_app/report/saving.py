"""What the report and the exports share: when they are refused, and how they reach the disk and the trail."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from examiner_app.case.blind import check_revealed
from examiner_app.case.contents import Change, Step
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.handover import Progress, write_copy
from examiner_app.case.ledger import sha256
from examiner_app.case.review_records import IssuedReport
from examiner_app.case.verify import verify, verify_and_record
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
    check_revealed(case.contents)
    check_recordable(case)
    _check_target(case, path, replace)


def _check_target(case: Case, path: Path, replace: bool) -> None:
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
    if any(each.sha256 == sha256(data) for each in case.contents.issued.values()):
        raise CaseError("That would overwrite an issued report. Choose another name.")
    if case.has_original(sha256(data)):
        raise CaseError("That would overwrite one of this case's exhibits. Choose another name.")
    if not replace and path.stat().st_size and not case.has_written(data):
        raise CaseError(
            "A file of that name is there, and is no report of this case. Choose another, or use --replace."
        )


@contextmanager
def _new_file(case: Case, path: Path, what: str) -> Iterator[Path]:
    """The block writes the file and puts it into the trail. Only then does it get its name."""
    noted = False
    try:
        with replacing(path, CONFIDENTIAL) as partial:
            yield partial
            noted = True
    except OSError as error:
        if noted:
            case.note(f"Fail to write {what}", f"{printable(path.name)}: {error.strerror}")
        raise CaseError(f"The file cannot be written: {error.strerror}.") from error


def save(case: Case, path: Path, what: str, data: bytes) -> None:
    with _new_file(case, path, what) as partial:
        partial.write_bytes(data)
        case.note(f"Write {what}", f"{printable(path.name)}, SHA-256 {sha256(data)}", reports=[sha256(data)])


def save_issued(case: Case, path: Path, report: IssuedReport, data: bytes) -> None:
    """The case keeps it too."""
    report = report.changed(sha256=sha256(data))
    with _new_file(case, path, "report") as partial:
        partial.write_bytes(data)
        summary = f"Number {report.number}, as {printable(path.name)}, SHA-256 {report.sha256}"
        case.apply(Change("Issue report", summary, (Step(None, report),)), originals=[data])


def save_issued_again(case: Case, path: Path, report: IssuedReport) -> None:
    """Byte for byte as it was issued. The trail knows it already, so a read-only case gives it too."""
    check_revealed(case.contents)
    if not case.has_original(report.sha256):
        raise CaseError(f"This hand-over copy lacks report {report.number}, which speaks of something since removed.")
    data = case.original(report.sha256)
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        _check_target(case, path, replace=True)
        with _new_file(case, path, "report") as partial:
            partial.write_bytes(data)


def hand_over(case: Case, path: Path, progress: Progress = lambda done, total: None, *, replace: bool = False) -> None:
    """Write a copy of the case without what was removed from it. It replaces no case file."""
    check_export(case, path, replace=replace)
    if case.contents.handovers:
        raise CaseError("This is a hand-over copy already. To pass it on, copy the file.")
    verify_and_record(case, lambda: progress(0, 0))
    with _new_file(case, path, "hand-over copy") as partial:
        partial.unlink()
        write_copy(case, partial, progress)
        case.note("Write hand-over copy", f"{printable(path.name)}, whose last hash is {verify(partial).head}")
