"""Inspects a file's own structure, and that of each file inside it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..scans.formats import detect_format
from ..scans.limits import UnpackBudget
from ..scans.pdf_structure import read_pdf_structure
from ..scans.read import FilePart
from .facts import FileFacts, PageFacts
from .findings import Concealment, Finding, FindingKind, HiddenContent
from .odd_pages import odd_pages
from .office import inspect_archive
from .pdf_history import read_history
from .pdf_objects import opened_page, opened_pdf
from .pdf_page import InspectedPage, inspect_pdf_page
from .properties import image_properties, pdf_properties

MAX_UNEXPLAINED_SHARE = 0.2
"""Objects outside a page are not hidden if other pages show all but this share of them, as after a page break."""
_CROPPED = (
    "This picture was cropped in the document. The hidden part is still in the file, but was not examined, and "
    "is left blank here."
)


@dataclass(frozen=True, eq=False)
class FileInspection:
    """The facts and possible alterations that were found by inspecting a file's internal structure.

    Findings from the analysis of the page images are not included.
    """

    pages: list[PageFacts]
    files: list[FileFacts] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def inspect_files(
    parts: Sequence[FilePart], pages: Sequence[PageFacts], checkpoint: Callable[[], None]
) -> FileInspection:
    """Inspect the internal structure of a document's file, and of each file inside it.

    `pages` holds what is already known about each page from its image.
    """
    found = FileInspection(list(pages))
    for part in parts:
        checkpoint()
        kind = detect_format(part.file.data)
        if part.file.fragments:
            found.files.append(FileFacts(part.name, f"{len(part.file.fragments):,} pictures that make up one page"))
        elif kind == "PDF":
            _add_pdf(found, part, checkpoint)
        elif kind == "ZIP":
            facts, findings = inspect_archive(part, parts, pages)
            found.files.append(facts)
            found.findings.extend(findings)
        else:
            properties = image_properties(part.file.data, kind) if part.pages else ()
            found.files.append(FileFacts(part.name, "Outlook message" if kind == "OLE" else kind, properties))
        for index in part.pages if part.file.visible_areas else ():
            hidden = HiddenContent(Concealment.CROPPED)
            found.findings.append(Finding(FindingKind.HIDDEN_CONTENT, index, None, _CROPPED, part.name, hidden=hidden))
        found.findings.extend(odd_pages({index: found.pages[index] for index in part.pages}))
    return found


def _add_pdf(found: FileInspection, part: FilePart, checkpoint: Callable[[], None]) -> None:
    structure, inspected = read_pdf_structure(part.file.data, UnpackBudget()), []
    with opened_pdf(structure.data) as document:
        for number, index in enumerate(part.pages):
            checkpoint()
            with opened_page(document, number) as objects:
                inspected.append(inspect_pdf_page(objects, index, found.pages[index], structure.masks))
            found.pages[index] = inspected[-1].facts
            found.findings.extend(inspected[-1].findings)
    history = read_history(part, found.pages, checkpoint)
    found.findings.extend([*_outside_all_pages(inspected), *history.findings])
    found.notes.extend(history.notes)
    properties = pdf_properties(part.file.data)
    found.files.append(FileFacts(part.name, "PDF", properties, history.revisions, history.signatures))


def _outside_all_pages(pages: Sequence[InspectedPage]) -> Iterator[Finding]:
    showing: dict[tuple[int, ...], set[int]] = {}
    for number, page in enumerate(pages):
        for shape in page.shown_shapes:
            showing.setdefault(shape, set()).add(number)
    for number, page in enumerate(pages):
        unexplained = sum(showing.get(shape, set()) <= {number} for shape in page.outside_shapes)
        if page.outside and unexplained > MAX_UNEXPLAINED_SHARE * len(page.outside_shapes):
            yield page.outside
