"""Making one document of several files, such as a will whose pages were scanned one by one."""

import io
import zipfile
from collections.abc import Sequence

from examiner_app.case.contents import Change, Contents, Step
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.ledger import sha256
from examiner_app.case.records import Document, Edits, Exhibit, JoinedFile, PageSize
from examiner_app.case.removal import remove
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.read import count_pages

_NO_DATE = (1980, 1, 1, 0, 0, 0)
"""So that the same files always make the same ZIP."""


def removal_of_parts(contents: Contents, keys: Sequence[str]) -> Change:
    """What joining these documents takes out of the case. Raises CaseError if they cannot be joined."""
    documents = [contents.documents[key] for key in keys]
    if len({each.exhibit for each in documents}) < max(len(documents), 2):
        raise CaseError("Choose two or more documents, each from a file of its own.")
    if len({each.writer for each in documents}) > 1:
        raise CaseError("Choose documents that are all questioned, or all by one writer.")
    return remove(contents, keys)


def join(case: Case, keys: Sequence[str], name: str) -> Change:
    """The files go unaltered into a ZIP, which becomes the exhibit. Edits and scales go with their pages.

    This stores the ZIP, which is slow for large files. The change that it gives is still to be applied.
    """
    contents = case.contents
    removal, documents = removal_of_parts(contents, keys), [contents.documents[key] for key in keys]
    exhibits = [contents.exhibit_of(key) for key in keys]
    check_file_size(sum(each.size for each in exhibits))
    sheets: list[PageSize] = []
    pages: list[int] = []
    edits: dict[int, Edits] = {}
    files: list[JoinedFile] = []
    pictures, file = [], io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, (document, exhibit) in enumerate(zip(documents, exhibits, strict=True), 1):
            member = f"{number} {exhibit.file_name}"  # a ZIP's scans are read in the order of their names
            archive.writestr(zipfile.ZipInfo(member, _NO_DATE), case.original(exhibit.sha256))
            pages += [len(sheets) + page for page in document.pages]
            edits |= {len(sheets) + page: each for page, each in document.edits.items()}
            sheets += [each.changed(part="/".join(filter(None, (member, each.part)))) for each in exhibit.sheets]
            pictures += [case.thumbnail(exhibit.sha256, page) for page in range(len(exhibit.sheets))]
            own = exhibit.model_dump(include={"file_name", "sha256", "size", "number"})
            *others, last = exhibit.joined or [JoinedFile(**own)]
            files += [*others, last.changed(was=(*last.was, exhibit.id, document.id))]
    data = file.getvalue()
    if count_pages(data) != len(sheets):
        raise CaseError("These files cannot be read together. Nothing was altered.")
    name, sha = name.strip() or documents[0].name, sha256(data)
    described = {field: _all(exhibits, field, "; ") for field in ("number", "date")}
    described |= {field: _shared(exhibits, field) for field in ("form", "source")} | {
        "notes": _all(exhibits, "notes", "\n")
    }
    whole = Exhibit(sha256=sha, file_name=f"{name}.zip", size=len(data), sheets=tuple(sheets), joined=tuple(files))
    whole = whole.changed(**described)
    joined = Document(
        exhibit=whole.id,
        name=name,
        pages=tuple(pages),
        writer=documents[0].writer,
        style=_shared(documents, "style"),
        script=_shared(documents, "script"),
        edits=edits,
    )
    steps = *removal.steps, Step(None, whole), Step(None, joined)
    thumbnails = {(sha, page): jpeg for page, jpeg in enumerate(pictures) if jpeg}
    case.apply(Change("Pack files", f"SHA-256 {sha}", ()), originals=[data], thumbnails=thumbnails)
    return Change("Join files", f"{removal.summary} as {name}", steps)


def _values(records: Sequence[Exhibit | Document], field: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (getattr(each, field) for each in records))))


def _all(records: Sequence[Exhibit], field: str, separator: str) -> str:
    return separator.join(_values(records, field))


def _shared(records: Sequence[Exhibit | Document], field: str) -> str:
    """Where they disagree, the reading that claims less: a copy, or mixed styles."""
    values = _values(records, field)
    return "".join(values) if len(values) < 2 else {"form": "copy", "style": "mixed"}.get(field, "")
