"""Imports scans into a case."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.edits.signature_edits import added_as_signature
from examiner_app.case.figures.pictures import THUMBNAIL_PIXELS, thumbnail
from examiner_app.case.figures.signature_sheet import signatures_in_file
from examiner_app.case.file import Case
from examiner_app.case.records import Exhibit, Omission, PageSize, encoded_path
from examiner_app.case.records.base import new_id, sha256
from examiner_app.case.records.contents import RECEIVE_FILES, Change, Contents, Step
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.scans.files import SkippedFile, find_scans, find_scans_by_writer, find_skipped_files, read_scan_file
from examiner_app.scans.page import Page, ScanError
from examiner_app.scans.read import count_pages, read_pages, skipped_embedded_files
from examiner_app.signatures.detection import signatures_and_initials
from examiner_app.text import counted, printable
from examiner_app.workflow.task import Failure, Task

MAX_ORIGINAL_BYTES = 999_000_000
"""The size in bytes of the largest file that SQLite can store in one row."""
NO_SCANS = "There are no scans in this folder."


@dataclass(frozen=True)
class Arrival:
    """A file to import, with its role in the case."""

    path: Path
    writer: str | None = None
    """The name of the known writer, who is added to the case if new, or None for a questioned document."""
    passed_over: SkippedFile | None = None
    """Set for a file in a folder that cannot be imported, so that the case lists it and it is not overlooked."""
    signature: bool = False
    background: bool = False
    """Whether the writer, if new, is added as a background writer."""


def arrivals(paths: Iterable[Path], writer: str | None = None) -> list[Arrival]:
    """List files, and all files in folders, for import as questioned documents or as exemplars of one writer."""
    found = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where the folder above may not be entered)
            found.append(Arrival(path, writer))
            continue
        found += _with_skipped_files(path, [Arrival(each, writer) for each in find_scans(path)], writer)
    return found


def enrolments(folder: Path) -> list[Arrival]:
    """List for import the scans of a folder with one sub-folder for each known writer.

    A folder that holds only scans is treated as one writer, who is named after the folder.
    """
    found = find_scans_by_writer(folder) or {printable(folder.resolve().name): find_scans(folder)}
    listed = _with_skipped_files(folder, [Arrival(path, name) for name, paths in found.items() for path in paths], None)
    # A skipped file belongs to the writer in whose folder it lies, so that it is redacted together with them.
    owners = (printable("".join(each.path.relative_to(folder).parts[:1])) for each in listed)
    return [
        replace(e, writer=e.writer or (name if name in found else None)) for e, name in zip(listed, owners, strict=True)
    ]


def background_enrolments(folder: Path) -> list[Arrival]:
    """List for import the scans of a reference population, from a folder with one sub-folder for each writer.

    Each name gets the suffix "(background)", so that a sub-folder named like a suspect never adds to that suspect's
    exemplars.
    """
    return [
        replace(each, writer=each.writer and f"{each.writer} (background)", background=True)
        for each in enrolments(folder)
    ]


def _with_skipped_files(folder: Path, taken: list[Arrival], writer: str | None) -> list[Arrival]:
    rest = find_skipped_files(folder, {each.path for each in taken})
    if not taken and not rest:
        rest = [SkippedFile(folder, NO_SCANS)]
    return taken + [Arrival(each.path, writer, each) for each in rest]


def unfinished_imports(contents: Contents) -> list[Arrival]:
    """Return the files that an interrupted import did not reach."""
    return [
        Arrival(each.file, each.writer, signature=each.signature, background=each.background)
        for each in contents.waiting
    ]


def import_files(
    case: Case,
    scans: Sequence[Arrival],
    task: Task | None = None,
    added: Callable[[Change, str, Page | None], None] = lambda change, document, page: None,
) -> list[Failure]:
    """Import scans into a case without analysing them, and return the files that were skipped.

    All files are first recorded in the case as waiting, so that an interruption is visible. Each is then imported in
    its own transaction. A file that cannot be read stays recorded, with the reason. After each import, `added` receives
    the change to the case, the new document's id, and the decoded page if the file has only one.
    """
    task, failures = task or Task(), []
    listed = list_as_waiting(case, scans)
    for done, (scan, key) in enumerate(zip(scans, listed, strict=True)):
        task.progress(done, len(scans), printable(scan.path.name))
        try:
            outcome = _import_file(case, scan, key, task)
        except ScanError as error:
            outcome = Failure(scan.path, str(error))
        if isinstance(outcome, Failure):
            failures.append(outcome)
            _record_skipped(case, key, outcome)
            task.on_failure(outcome)
        else:
            change, page, unread = outcome
            for failure in unread:
                failures.append(failure)
                task.on_failure(failure)
            added(change, change.steps[-1].record.id, page)
    return failures


def list_as_waiting(case: Case, scans: Sequence[Arrival]) -> list[str]:
    """Record in the case that these files are waiting to be imported, and return the ids of the `Omission` records.

    A file that is submitted again for the same writer keeps its earlier record.
    """
    with case.storage.mutex:
        before = {(each.path, each.writer): each for each in case.contents.omissions.values()}
        places, steps = [(encoded_path(scan.path), scan.writer) for scan in scans], {}
        for (path, writer), scan in zip(places, scans, strict=True):
            key = earlier.id if (earlier := before.get((path, writer))) else new_id()
            listed = Omission(id=key, path=path, writer=writer, signature=scan.signature, background=scan.background)
            steps[path, writer] = Step(earlier, listed)
        if (change := edits.change(RECEIVE_FILES, counted(len(steps), "file"), *steps.values())).steps:
            case.apply(change)
    return [steps[place].record.id for place in places]


def _record_skipped(case: Case, key: str, failure: Failure) -> None:
    with case.storage.mutex:
        if listed := case.contents.omissions.get(key):
            after = None if failure.repeated else listed.changed(cause=failure.cause, harmless=failure.harmless)
            summary = f"{printable(failure.path.name)}: {failure.cause}"
            case.apply(Change("Skip file", summary, (Step(listed, after),)))


def _import_file(
    case: Case, scan: Arrival, key: str, task: Task
) -> tuple[Change, Page | None, list[Failure]] | Failure:
    """Import one file, and return the change, its page if it has only one, and any files skipped inside it."""
    if scan.passed_over:
        return Failure(scan.path, scan.passed_over.cause, harmless=scan.passed_over.harmless)
    data = read_scan_file(scan.path)
    if len(data) > MAX_ORIGINAL_BYTES:
        return Failure(scan.path, "A case cannot hold a single file of more than 1 GB.")
    if scan.writer is not None and not scan.writer.strip():
        return Failure(scan.path, "The writer has no name, because the name of this file's folder is blank.")
    sha, name, contents = sha256(data), printable(scan.path.name), case.contents
    for document in contents.documents.values():
        exhibit = contents.exhibits[document.exhibit]
        owner = contents.writers[document.writer].name if document.writer else None
        if (exhibit.sha256, exhibit.file_name, owner) == (sha, name, scan.writer):
            return Failure(scan.path, "An identical file has been added already.", repeated=True, harmless=True)
    sheets: list[PageSize] = []
    thumbnails, single = {}, count_pages(data) == 1
    for page in read_pages(data, max_pixels=MAX_DECODED_PIXELS if single else THUMBNAIL_PIXELS):
        task.checkpoint()
        thumbnails[sha, len(sheets)] = thumbnail(page)
        sheets.append(PageSize(width=page.width, height=page.height, dpi=page.dpi, part=page.part))
    unread = [
        Failure(Path(f"{scan.path}/{each.name}"), each.cause, harmless=each.harmless)
        for each in skipped_embedded_files(data)
    ]
    omitted = [
        Omission(path=encoded_path(e.path), writer=scan.writer, cause=e.cause, harmless=e.harmless) for e in unread
    ]
    exhibit = Exhibit(sha256=sha, file_name=name, size=len(data), sheets=tuple(sheets))
    found = signatures_and_initials(signatures_in_file(data)) if scan.signature and scan.writer is None else []
    with case.storage.mutex:  # so that the writer cannot be renamed between making the change and saving it
        change = edits.add_exhibit(case.contents, exhibit, scan.writer, background=scan.background)
        change = added_as_signature(case.contents, change, found) if scan.signature else change
        # Undoing the change must not make the file wait again, so these steps are no part of it.
        arrived = [Step(listed, None)] if (listed := case.contents.omissions.get(key)) else []
        arrived += [Step(None, each) for each in omitted]
        case.apply(replace(change, steps=(*arrived, *change.steps)), originals=[data], thumbnails=thumbnails)
    return change, page if single else None, unread
