"""Inspects the questioned documents of a case for signs of alteration, and leaves out what is masked."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from examiner_app.case.file import Case
from examiner_app.case.masking import is_masked, is_wholly_shown, page_masks
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.inspections import PageArea, PlacedFinding
from examiner_app.inspection.documents import Inspection, extract_handwriting, inspect_document, inspect_together
from examiner_app.inspection.findings import Finding, FindingKind
from examiner_app.inspection.wording import fact_rows
from examiner_app.layout.analysis import analyse_layout
from examiner_app.layout.elements import Box, PageEdits, PageLayout
from examiner_app.scans.page import Page, PageMemoryError, ScanError

DETAILS_WITHHELD = (
    "The details of this finding are not shown, because part of this file is masked or was removed from the case."
)
_SUBSTITUTED = "This hand-over copy holds pictures in place of the original file, so that file cannot be inspected."
_FROM_PIXELS = FindingKind.OTHER_INK, FindingKind.REPEATED_WRITING
"""The kinds of finding whose messages never quote the document."""
_mutex = threading.Lock()
_files: WeakKeyDictionary[Case, dict[object, Inspection]] = WeakKeyDictionary()
"""The inspection of each file by itself, so that adding a document does not inspect the others again."""


@dataclass(frozen=True)
class DocumentInspection:
    """What the program found in one questioned document."""

    findings: tuple[PlacedFinding, ...] = ()
    facts: list[tuple[str, str]] = field(default_factory=list)
    """What the file states about itself, as pairs of a title and a text."""
    notes: tuple[str, ...] = ()
    """Sentences on what could not be checked. They name other documents by id."""


def inspection_inputs(contents: Contents) -> object:
    """Return a value that changes whenever an inspection of the case could give another result."""
    return contents.documents, contents.removals


def inspect_case(
    case: Case, checkpoint: Callable[[], None] = lambda: None, progress: Callable[[int, int], None] | None = None
) -> Mapping[str, DocumentInspection]:
    """Inspect every questioned document for possible alterations, and return the results by document id.

    Exemplars are only searched for writing that also appears on another page, and get no result of their own. This
    takes about a second for each page that has not been inspected since the case was opened.
    """
    with _mutex:
        contents, alone = case.contents, {}
        firsts = {each.exhibit: each for each in reversed([*contents.all_questioned, *contents.documents.values()])}
        for done, document in enumerate(sorted(firsts.values(), key=lambda each: each.id)):
            (progress or (lambda *_: checkpoint()))(done, len(firsts))
            alone[document.id] = _inspect_file(case, contents, document, checkpoint)
        together = inspect_together(alone, checkpoint)
    return {
        each.id: _for_document(contents, each, together[firsts[each.exhibit].id]) for each in contents.all_questioned
    }


def without_hidden_details(contents: Contents, place: PlacedFinding) -> PlacedFinding:
    """Return a finding without any text from its file, unless all of that file may be shown."""
    found = place.finding
    if found is None or found.kind in _FROM_PIXELS or is_wholly_shown(contents, place.document):
        return place
    return place.changed(finding=Finding(found.kind, found.page, found.box, DETAILS_WITHHELD))


def _inspect_file(case: Case, contents: Contents, document: Document, checkpoint: Callable[[], None]) -> Inspection:
    exhibit = contents.exhibits[document.exhibit]
    masks = tuple(page_masks(contents, exhibit.sha256, page) for page in range(len(exhibit.sheets)))
    kept, key = _files.setdefault(case, {}), (exhibit.sha256, masks, document.writer is None)

    def lay_out(page: Page) -> PageLayout:
        return analyse_layout(page, masks[page.index].for_layout())

    if any(exhibit.sha256 in each.substituted for each in contents.handovers.values()):
        return Inspection((), (), (), (_SUBSTITUTED,))
    if key not in kept:
        inspect = extract_handwriting if document.writer else inspect_document
        try:
            kept[key] = inspect(case.original(exhibit.sha256), lay_out=lay_out, checkpoint=checkpoint)
        except PageMemoryError:  # This is not the document's fault, so no result may be based on it.
            raise
        except ScanError as error:
            return Inspection((), (), (), (f"This document could not be inspected. {error}",))
    return kept[key]


def _holds(contents: Contents, document: Document, page: int, box: Box | None) -> bool:
    """Return whether a place lies in what a document examines, and is not masked."""
    if page not in document.pages or box is None:
        return page in document.pages
    masks = page_masks(contents, contents.exhibits[document.exhibit].sha256, page)
    return PageEdits(keep=document.edits_on(page).keep).counts(box) and not is_masked(masks, box)


def _placed(contents: Contents, document: Document, finding: Finding) -> PlacedFinding | None:
    """Return a finding as a place in a document, or None if it lies outside it or repeats writing that is not used."""
    page, other = document.pages[0] if finding.page is None else finding.page, None
    if not _holds(contents, document, page, finding.box):
        return None
    if twin := finding.counterpart:
        exhibit = contents.documents[twin.document].exhibit if twin.document else document.exhibit
        on_exhibit = (each for each in contents.documents.values() if each.exhibit == exhibit)
        if (holder := next((each for each in on_exhibit if _holds(contents, each, twin.page, twin.box)), None)) is None:
            return None
        other = PageArea(document=holder.id, page=twin.page, box=twin.box)
        # The message is worded from `other` when it is shown, because documents can be renamed, divided and joined.
        finding = replace(finding, message="", counterpart=replace(twin, document=None))
    place = PlacedFinding(
        document=document.id, page=page, box=finding.box, finding=replace(finding, part=""), other=other
    )
    return without_hidden_details(contents, place)


def _for_document(contents: Contents, document: Document, inspection: Inspection) -> DocumentInspection:
    sheets = contents.exhibits[document.exhibit].sheets
    unused = {each.part for each in sheets} - {sheets[page].part for page in document.pages} - {""}
    findings = (_placed(contents, document, each) for each in inspection.findings if each.part not in unused)
    pages = {page: each for page, each in enumerate(inspection.pages) if page in document.pages}
    if is_wholly_shown(contents, document.id) or not inspection.pages:
        facts, notes = (
            fact_rows((each for each in inspection.files if each.part not in unused), pages),
            inspection.notes,
        )
    else:
        facts, notes = fact_rows((), pages), (f"The file states more about itself. {DETAILS_WITHHELD}",)
    return DocumentInspection(tuple(filter(None, findings)), facts, notes)
