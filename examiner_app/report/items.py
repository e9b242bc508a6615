"""The statement's sections on the items that were received, and on those that were taken out of the examination."""

from collections.abc import Iterator, Sequence

from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.removals import Manner
from examiner_app.case.review.set_aside import kept_items
from examiner_app.grouping import group_by
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    CELL_STYLE,
    SMALL,
    Cell,
    ReportElement,
    bidi_isolate,
    format_time,
    keep_together,
    paragraph,
    table,
)
from examiner_app.report.exhibits import page_ranges
from examiner_app.report.titles import MAX_LISTED, short_list
from examiner_app.text import counted

MAX_WRITERS = 20
"""The most known writers of one delivery who get a row each. More are only counted."""
_SOURCES = {"requested": "written on request", "collected": "written in the course of business"}


def items_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that lists the items by delivery: what each is, who delivered it when, and where it went."""
    contents = source.contents
    known = (each for writer in contents.writers for each in contents.known_writing_of(writer))
    own = [each for each in (*contents.all_questioned, *known) if not is_collection_id(each.id)]
    for receipt, documents in group_by(own, lambda each: _receipt(contents, each)).items():
        yield from keep_together(paragraph(receipt, CELL_STYLE))
        rows = [*_questioned_rows(contents, documents), *_known_rows(contents, documents)]
        yield from table([1, 1.6, 1.9, 0.75], rows, ["Writer", "Item", "Description", "Form"])
    if lacking := [key for key in contents.writers if not contents.known_writing_of(key) and not is_collection_id(key)]:
        yield from paragraph(f"The case has no known writing of {short_list(contents, lacking, 'writer')}.", CELL_STYLE)
    if searched := [each.name for key, each in contents.collections.items() if key not in source.snapshot.unavailable]:
        names = "; ".join(map(bidi_isolate, searched))
        writers = counted(source.collection_writers, "writer")
        yield from paragraph(f"The known writing of {writers} was on file at the laboratory, in: {names}.", CELL_STYLE)
    if missing := [each for each in contents.omissions.values() if not each.harmless]:
        shown: list[list[Cell]] = [[each.label, each.explanation] for each in missing[:MAX_LISTED]]
        shown += [[f"{len(missing) - MAX_LISTED:,} more, listed in the annex", ""]] * (len(missing) > MAX_LISTED)
        yield from table([1, 1.5], shown, ["Submitted, but not examined", "Cause"])


def _receipt(contents: Contents, document: Document) -> str:
    exhibit = contents.exhibit_of(document.id)
    stated = {"Received on": exhibit.received, "Received from": exhibit.received_from, "Custody": exhibit.custody}
    if not any(text.strip() for text in stated.values()):
        return "The receipt and custody of these items were not recorded."
    return "\n".join(f"{label}: {bidi_isolate(text.strip()) or 'not recorded'}" for label, text in stated.items())


def _questioned_rows(contents: Contents, delivered: Sequence[Document]) -> Iterator[list[Cell]]:
    documents = [each for each in delivered if each.writer is None]
    is_short = len(documents) <= MAX_LISTED
    for own in group_by(documents, lambda each: each.id if is_short else _form(contents, each)).values():
        yield _row(contents, ("Questioned", CELL_STRONG), own)


def _known_rows(contents: Contents, delivered: Sequence[Document]) -> Iterator[list[Cell]]:
    known = [each for each in delivered if each.writer]
    background = {each.writer for each in known} & contents.background_writers.keys()
    candidates = {each.writer for each in known} - background

    def who(document: Document) -> str:
        if document.writer in background:
            return counted(len(background), "background writer")
        is_many = len(candidates) > MAX_WRITERS
        return counted(len(candidates), "known writer") if is_many else contents.name(document.writer or "")

    for (name, _), own in group_by(known, lambda each: (who(each), _form(contents, each))).items():
        yield _row(contents, name, own)


def _form(contents: Contents, document: Document) -> str:
    return contents.exhibit_of(document.id).form.capitalize() or "Not recorded"


def _row(contents: Contents, who: Cell, documents: Sequence[Document]) -> list[Cell]:
    """Return the row for some documents that are all originals, or all copies."""
    described = group_by(documents, lambda each: _description(contents, each))
    if len(described) == 1:
        description = "Each: " * (len(documents) > 1) + next(iter(described))
    elif len(documents) <= MAX_LISTED:
        names = (short_list(contents, [each.id for each in own], "document") for own in described.values())
        description = "\n".join(f"{name}: {text}" for name, text in zip(names, described, strict=True))
    else:
        description = f"{counted(sum(len(each.pages) for each in documents), 'page')} in all"
    listed = short_list(contents, [each.id for each in documents], "document")
    return [who, listed, description, _form(contents, documents[0])]


def _description(contents: Contents, document: Document) -> str:
    exhibit = contents.exhibit_of(document.id)
    extent = counted(len(document.pages), "page")
    if len(document.pages) < len(exhibit.sheets):
        extent = f"{page_ranges(document.pages).lower()} of {len(exhibit.sheets)}"
    if document.is_signature:
        extent = "a signature"
    elif any(each.keep for each in document.edits.values()):
        extent = f"part of {extent}"
    facts = exhibit.description.strip().rstrip("."), extent, _SOURCES.get(exhibit.source, exhibit.source)
    return "; ".join(map(bidi_isolate, filter(None, (*facts, exhibit.date and f"dated {exhibit.date}"))))


def removals_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that lists everything that was set aside or redacted, with the reasons."""
    if not source.removals:
        return
    yield from paragraph(
        "The items below were taken out of the examination. An item that was set aside remains on the record, and a "
        "hand-over copy of the case includes it. For an item that was redacted, only the time of its removal and the "
        "reason are disclosed."
    )
    rows: Iterator[list[Cell]] = (
        [
            [format_time(each.time), (each.examiner, SMALL)],
            [
                (f"{'Set aside' if each.manner is Manner.SET_ASIDE else 'Redacted'}: {each.what}", CELL_STRONG),
                *kept_items(source.contents, each),
            ],
            each.reason,
        ]
        for each in source.removals
    )
    yield from table([1, 2.4, 1.6], rows, ["When, and by whom", "What", "Reason"])
