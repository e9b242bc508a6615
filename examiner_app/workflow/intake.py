"""Bringing scans into a case."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.contents import Change
from examiner_app.case.file import Case, sha256
from examiner_app.case.pictures import THUMBNAIL_PIXELS, thumbnail
from examiner_app.case.records import Exhibit, Sheet
from examiner_app.layout.page import WORKING_PIXELS
from examiner_app.scans.files import read_file, scans_in, writers_in
from examiner_app.scans.page import Page, ScanError
from examiner_app.scans.read import count_pages, read_pages
from examiner_app.workflow.task import Failure, Task

LARGEST_ORIGINAL = 999_000_000
"""SQLite keeps no more in one row."""


@dataclass(frozen=True)
class Arrival:
    path: Path
    writer: str | None = None
    """The name of the known writer, who is added if new. None for a questioned document."""


def printable(name: str) -> str:
    """A file's name as text: bytes that are no letters in any encoding cannot be stored as such."""
    return name.encode(errors="replace").decode()


def arrivals(paths: Iterable[Path], writer: str | None = None) -> list[Arrival]:
    """Files, and the scans in folders, all questioned or all by one writer."""
    return [Arrival(each, writer) for path in paths for each in (scans_in(path) if path.is_dir() else [path])]


def enrolments(folder: Path) -> list[Arrival]:
    """A folder with one sub-folder a writer. A folder that holds only scans is one writer, named after it."""
    found = writers_in(folder)
    if not any(found.values()):
        found = {folder.resolve().name: scans_in(folder)}
    return [Arrival(path, printable(name)) for name, paths in found.items() for path in paths]


def take_in(
    case: Case,
    scans: Sequence[Arrival],
    task: Task | None = None,
    added: Callable[[Change, str, Page | None], None] = lambda change, document, page: None,
) -> list[Failure]:
    """Add each scan in a step of its own, and call `added` with its change, its document's id and any only page.

    A file that cannot be read is passed over and returned. Nothing is examined: see `examine`.
    """
    task, failures = task or Task(), []
    for done, scan in enumerate(scans):
        task.progress(done, len(scans), printable(scan.path.name))
        try:
            outcome = _take_one(case, scan, task)
        except ScanError as error:
            outcome = Failure(scan.path, str(error))
        if isinstance(outcome, Failure):
            failures.append(outcome)
            if not outcome.repeated:
                case.note("Pass over file", f"{printable(scan.path.name)}: {outcome.cause}")
            task.on_failure(outcome)
        else:
            change, page = outcome
            added(change, change.steps[-1].record.id, page)
    return failures


def _take_one(case: Case, scan: Arrival, task: Task) -> tuple[Change, Page | None] | Failure:
    data = read_file(scan.path)
    if len(data) > LARGEST_ORIGINAL:
        return Failure(scan.path, "A case cannot hold a single file of more than 1 GB.")
    if scan.writer is not None and not scan.writer.strip():
        return Failure(scan.path, "Its folder has no name to give the writer.")
    sha, name, contents = sha256(data), printable(scan.path.name), case.contents
    for document in contents.documents.values():
        exhibit = contents.exhibits[document.exhibit]
        owner = contents.writers[document.writer].name if document.writer else None
        if (exhibit.sha256, exhibit.file_name, owner) == (sha, name, scan.writer):
            return Failure(scan.path, "This very file is there already.", repeated=True)
    sheets: list[Sheet] = []
    thumbnails, single = {}, count_pages(data) == 1
    for page in read_pages(data, max_pixels=WORKING_PIXELS if single else THUMBNAIL_PIXELS):
        task.checkpoint()
        thumbnails[sha, len(sheets)] = thumbnail(page)
        sheets.append(Sheet(width=page.width, height=page.height, dpi=page.dpi))
    if not sheets:
        return Failure(scan.path, "The file holds no pages.")
    exhibit = Exhibit(sha256=sha, file_name=name, size=len(data), sheets=tuple(sheets))
    with case.storage.mutex:  # so that the writer cannot be renamed between making the change and saving it
        change = edits.add_exhibit(case.contents, exhibit, scan.writer)
        case.apply(change, originals=[data], thumbnails=thumbnails)
    return change, page if single else None
