"""Checks whether a report or export may be written, saves it atomically, and records it in the audit trail."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from examiner_app.atomic_files import CONFIDENTIAL_MODE, atomic_replace
from examiner_app.case.blind import check_revealed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, is_case_file
from examiner_app.case.records.base import sha256
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review.handover import HandOverPlan, Progress, write_hand_over_copy
from examiner_app.case.verify import verify, verify_and_record
from examiner_app.permissions import may_write
from examiner_app.text import printable

MAX_HASHED_BYTES = 1 << 30
"""A file of more bytes than this cannot be a report or an exhibit, so it is not read to find out."""


def check_recordable(case: Case) -> None:
    """Raise `CaseError` if the case is read-only, because every export must be recorded in its audit trail."""
    if case.read_only:
        raise CaseError(
            f"Every report must be recorded in the audit trail, but this case is read-only. {case.read_only} If it is "
            "open elsewhere, close it there. Otherwise, write the report from a copy of the case."
        )


def check_export(case: Case, path: Path, *, replace: bool = False) -> None:
    """Raise `CaseError` if the case may not be exported to `path`.

    Without `replace`, the only file that may be overwritten is an earlier draft or export of this case.
    """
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
    if not may_write(path) or not path.stat().st_mode & 0o222:
        raise CaseError("A file with that name is write-protected or open in another program. Choose another name.")
    data = path.read_bytes() if path.stat().st_size < MAX_HASHED_BYTES else b""
    if any(each.sha256 == sha256(data) for each in case.contents.issued.values()):
        raise CaseError("That would overwrite an issued report. Choose another name.")
    if case.has_original(sha256(data)):
        raise CaseError("That would overwrite one of this case's exhibits. Choose another name.")
    if not replace and path.stat().st_size and not case.has_written(data):
        raise CaseError(
            "A file with that name exists, and it is not a report of this case. Choose another name, or use --replace."
        )


@contextmanager
def _new_file(case: Case, path: Path, what: str, undo: Sequence[Step] = ()) -> Iterator[Path]:
    """Yield a temporary path for the block to write and record in the audit trail, and then rename it to `path`.

    If the rename fails, the trail records that too, and the `undo` steps take back what the block stored.
    """
    recorded = False
    try:
        with atomic_replace(path, CONFIDENTIAL_MODE) as partial:
            yield partial
            recorded = True
    except OSError as error:
        if recorded:
            case.apply(Change(f"Fail to write {what}", f"{printable(path.name)}: {error.strerror}", tuple(undo)))
        raise CaseError(f"The file cannot be written: {error.strerror}.") from error


def save_export(case: Case, path: Path, what: str, data: bytes) -> None:
    """Write `data` to `path`, and record its SHA-256 in the case's audit trail.

    `what` is a short name for the kind of file, and is used in the audit entry.
    """
    with _new_file(case, path, what) as partial:
        partial.write_bytes(data)
        case.note(f"Write {what}", f"{printable(path.name)}, SHA-256 {sha256(data)}", reports=[sha256(data)])


def save_issued_report(case: Case, path: Path, report: IssuedReport, data: bytes) -> None:
    """Write an issued report and store it in the case. If the file cannot be written, the report is not issued."""
    report = report.changed(sha256=sha256(data))
    with _new_file(case, path, "report", undo=[Step(report, None)]) as partial:
        partial.write_bytes(data)
        summary = f"Number {report.number}, as {printable(path.name)}, SHA-256 {report.sha256}"
        case.apply(Change("Issue report", summary, (Step(None, report),)), originals=[data])


def save_issued_again(case: Case, path: Path, report: IssuedReport) -> None:
    """Write an exact copy of an issued report. This needs no new audit entry, so it works on a read-only case."""
    check_revealed(case.contents)
    if not case.has_original(report.sha256):
        raise CaseError(
            f"This hand-over copy lacks report {report.number}, because that report may show something that was later "
            "redacted or masked."
        )
    data = case.original(report.sha256)
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        _check_target(case, path, replace=True)
        with _new_file(case, path, "report") as partial:
            partial.write_bytes(data)


def save_hand_over_copy(
    case: Case,
    path: Path,
    progress: Progress = lambda done, total: None,
    *,
    replace: bool = False,
    unmasked: bool = False,
) -> None:
    """Write a hand-over copy of the case: a case file for another party that leaves out redacted material.

    `HandOverPlan` decides what the copy holds. With `unmasked`, each submitted file is included whole unless some of it
    was redacted or not examined. An existing case file is never overwritten, even with `replace`.
    """
    check_export(case, path, replace=replace)
    if case.contents.handovers:
        raise CaseError("This case is already a hand-over copy. To pass it on, copy the file.")
    verify_and_record(case, lambda: progress(0, 0))
    with _new_file(case, path, "hand-over copy") as partial:
        partial.unlink()
        write_hand_over_copy(case, HandOverPlan.of(case, unmasked=unmasked), partial, progress)
        case.note("Write hand-over copy", f"{printable(path.name)}, whose last hash is {verify(partial).head}")
