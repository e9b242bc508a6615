"""Finding the scans of a collection: one folder for each writer, a collection file, or the layout of IAM or CVL."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.layout.elements import PageEdits
from examiner_app.scans.files import find_scans, find_scans_by_writer, read_scan_file
from examiner_app.scans.page import ScanError

from ..errors import TrainingError

CVL_PAGE = re.compile(r"(\d{4})-(\d)(-cropped)?")
IAM_WRITING_SHARE = 0.80
"""The share of an IAM form's height that lies above its name field, which not every writer filled in."""


@dataclass(frozen=True, eq=False)
class TrainingScan:
    """One scan of a collection. `read` returns its bytes, and `pages` lists the pages to use, or is None for all."""

    writer: str
    name: str
    read: Callable[[], bytes]
    pages: tuple[int, ...] | None = None
    edits: dict[int, PageEdits] = field(default_factory=dict)
    upper_share: float = 1.0
    """The share of a portrait page's height, from the top, in which words are sought."""


@dataclass(frozen=True)
class TrainingCollection:
    """The scans in a training collection. `layout` tells the user how its files are organised by writer."""

    layout: str
    scans: list[TrainingScan]


def find_collection(path: Path) -> TrainingCollection:
    """List the scans in a folder or collection file, or raise TrainingError if it has no writers."""
    try:
        found = _from_case(path) if path.is_file() else _from_folder(path)
    except (ScanError, CaseError) as error:
        raise TrainingError(f"{path}: {error}") from error
    if not found.scans:
        raise TrainingError(f"{path} holds no writers. It needs one folder of scans for each writer.")
    return found


def writer_source(writer: str) -> str:
    """Return the group of writers that a name's prefix denotes: `letters` for `letters-017`, or "" without a prefix."""
    return writer.partition("-")[0] if "-" in writer else ""


def _from_folder(folder: Path) -> TrainingCollection:
    writers = find_scans_by_writer(folder)
    files = [file for scans in writers.values() for file in scans]
    for index in (folder / "forms.txt", folder / "ascii" / "forms.txt"):
        if index.is_file():
            return TrainingCollection("IAM's layout", _iam(index, find_scans(folder)))
    cvl = [file for file in (find_scans(folder) if folder.name == "pages" else files) if file.parent.name == "pages"]
    if not cvl and not writers:
        cvl = find_scans(folder)
    if cvl and all(CVL_PAGE.fullmatch(file.stem) for file in cvl):
        pages = {file.stem[:6]: file for file in sorted(cvl, key=lambda file: len(file.stem))}
        return TrainingCollection("CVL's layout", [_scan(key[:4], file) for key, file in sorted(pages.items())])
    return TrainingCollection(
        "one folder for each writer", [_scan(writer, file) for writer, scans in writers.items() for file in scans]
    )


def _scan(writer: str, file: Path, upper_share: float = 1.0) -> TrainingScan:
    return TrainingScan(writer, str(file), partial(read_scan_file, file), upper_share=upper_share)


def _iam(index: Path, files: list[Path]) -> list[TrainingScan]:
    rows = (
        line.split() for line in index.read_text("utf-8-sig", errors="replace").splitlines() if not line.startswith("#")
    )
    writer_of = {row[0]: row[1] for row in rows if len(row) > 1}
    return [_scan(writer_of[file.stem], file, IAM_WRITING_SHARE) for file in files if file.stem in writer_of]


def _from_case(path: Path) -> TrainingCollection:
    """List the exemplars of a case or collection file, with the examiner's masks and word boxes."""

    def original(sha256: str) -> bytes:
        try:
            with Case.open(path, read_only=True) as case:
                return case.original(sha256)
        except CaseError as error:
            raise ScanError(str(error)) from error

    with Case.open(path, read_only=True) as case:
        contents = case.contents
    scans = []
    for number, (writer, documents) in enumerate(contents.exemplars.items(), 1):
        for document in documents:
            read = partial(original, contents.exhibit_of(document.id).sha256)
            edits = {page: each.for_layout() for page, each in document.edits.items()}
            name = f"{contents.name(writer)}: {contents.name(document.id)}"
            scans.append(TrainingScan(f"writer {number}", name, read, document.pages, edits))
    return TrainingCollection("a collection file", scans)
