"""Makes one document from several files, such as a will whose pages were scanned one at a time."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence

from examiner_app.case.blind import check_no_review
from examiner_app.case.edits.removal import cascade_removal, relocations
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.records import RECEIPT_FIELDS, Document, Exhibit, JoinedFile, PageSize, StoredPageEdits
from examiner_app.case.records.base import Relocation, new_id, sha256
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.layout.elements import Box
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.read import count_pages

_NO_DATE = (1980, 1, 1, 0, 0, 0)
"""The fixed date of every member, so that the same files always make the same ZIP."""


def preview_join(contents: Contents, keys: Sequence[str]) -> Change:
    """Return a change that lists the records which would be lost if these documents were joined into one.

    The change is only for warning the examiner, and must not be applied. A record is lost when it conflicts with
    another in the joined document, as two opinions on the same question do. Raises CaseError if the documents cannot be
    joined.
    """
    documents = [contents.documents[key] for key in keys]
    if len({each.exhibit for each in documents}) < max(len(documents), 2):
        raise CaseError("Choose two or more documents, each from a file of its own.")
    if len({each.writer for each in documents}) > 1:
        raise CaseError("Choose documents that are all questioned, or all by one writer.")
    check_no_review(contents, "Files cannot be joined until the review is finished.")
    steps = _transfer(contents, dict.fromkeys(keys, 0), new_id(), "")
    readded = Counter(step.record.kind for step in steps if step.before is None)
    lost = []
    for step in (each for each in steps if each.after is None and not each.record.neutral):
        readded[step.record.kind] -= 1
        if readded[step.record.kind] < 0:
            lost.append(step)
    return Change("Join files", ", ".join(map(contents.name, keys)), tuple(lost))


def _transfer(contents: Contents, first_pages: Mapping[str, int], joined: str, sha: str) -> list[Step]:
    """Return the steps that move the records of some documents to the `joined` one, and remove those documents.

    `first_pages` gives, for each document, the index that the first page of its exhibit has in the joined exhibit.
    """

    def locate(document: str, page: int, area: Box | None) -> tuple[str, int]:
        return (joined, first_pages[document] + page) if document in first_pages else (document, page)

    move = Relocation(locate, dict.fromkeys(first_pages, joined), {joined: sha})
    steps = relocations(contents.records(), move, first_pages.keys())
    dropped = {step.record.id for step in steps if step.after is None} - first_pages.keys()
    steps += cascade_removal(contents.after(steps).records(), dropped)
    used = {each.exhibit for each in contents.on_record(Document) if each.id not in first_pages}
    exhibits = [each for key in first_pages if (each := contents.exhibit_of(key)).id not in used]
    return steps + [Step(each, None) for each in (*(contents.documents[key] for key in first_pages), *exhibits)]


def join(case: Case, keys: Sequence[str], name: str) -> Change:
    """Pack the documents' files, unaltered, into a ZIP, and return the change that makes it one exhibit and document.

    Edits, scales and the examiner's records move with their pages. The ZIP is stored at once, which is slow for large
    files. The caller must still apply the change.
    """
    contents = case.contents
    removal, documents = preview_join(contents, keys), [contents.documents[key] for key in keys]
    exhibits = [contents.exhibit_of(key) for key in keys]
    check_file_size(sum(each.size for each in exhibits))
    sheets: list[PageSize] = []
    pages: list[int] = []
    edits: dict[int, StoredPageEdits] = {}
    files: list[JoinedFile] = []
    pictures, first_pages, file = [], {}, io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, (document, exhibit) in enumerate(zip(documents, exhibits, strict=True), 1):
            member = f"{number} {exhibit.file_name}"  # a ZIP's scans are read in the order of their names
            archive.writestr(zipfile.ZipInfo(member, _NO_DATE), case.original(exhibit.sha256))
            first_pages[document.id] = len(sheets)
            pages += [len(sheets) + page for page in document.pages]
            edits |= {len(sheets) + page: each for page, each in document.edits.items()}
            for page, each in enumerate(exhibit.sheets):
                part = "/".join(filter(None, (member, each.part)))
                sheets.append(each.changed(part=part, source=exhibit.scanned_page(page)))
            pictures += [case.thumbnail(exhibit.sha256, page) for page in range(len(exhibit.sheets))]
            own = exhibit.model_dump(include={"file_name", "sha256", "size", "number"})
            *others, last = exhibit.joined or [JoinedFile(**own)]
            files += [*others, last.changed(was=(*last.was, exhibit.id, document.id))]
    data = file.getvalue()
    if count_pages(data) != len(sheets):
        raise CaseError("These files cannot be joined into one document. Nothing was altered.")
    name, sha = name.strip() or documents[0].name, sha256(data)
    described = {field: "; ".join(_values(exhibits, field)) for field in ("number", "date", *RECEIPT_FIELDS)}
    described |= {field: _shared(exhibits, field) for field in ("form", "source")}
    described["notes"] = "\n".join(_values(exhibits, "notes"))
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
    steps = *_transfer(contents, first_pages, joined.id, sha), Step(None, whole), Step(None, joined)
    thumbnails = {(sha, page): jpeg for page, jpeg in enumerate(pictures) if jpeg}
    case.apply(Change("Pack files", f"SHA-256 {sha}", ()), originals=[data], thumbnails=thumbnails)
    return Change("Join files", f"{removal.summary} as {name}", steps)


def _values(records: Sequence[Exhibit | Document], field: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (getattr(each, field) for each in records))))


def _shared(records: Sequence[Exhibit | Document], field: str) -> str:
    """Return the value that the records agree on or, if they differ, the more cautious one: a copy, or mixed styles."""
    values = _values(records, field)
    return "".join(values) if len(values) < 2 else {"form": "copy", "style": "mixed"}.get(field, "")
