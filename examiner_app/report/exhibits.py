"""The report's list of exhibits, with the regions that the examiner masked or edited."""

from collections.abc import Iterable, Iterator, Sequence

from examiner_app.case.holdings import Holdings
from examiner_app.case.records import STYLES, Document, Exhibit, PageSize, StoredPageEdits
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.removals import Manner
from examiner_app.case.review.set_aside import kept_items
from examiner_app.grouping import group_by
from examiner_app.layout.elements import Box
from examiner_app.report import figures
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    CELL_STRONG,
    HASH,
    SMALL,
    Cell,
    ReportElement,
    bidi_isolate,
    format_time,
    paragraph,
    subheading,
    table,
)
from examiner_app.text import counted

_THUMBNAIL = 84.0


def exhibits_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that lists every document, and every submitted file that is not in the case."""
    holdings, contents, unnamed = source.holdings, source.contents, source.unnamed
    if any(
        each.masks or each.shapes or each.keep
        for document in contents.documents.values()
        for each in document.edits.values()
    ):
        yield from paragraph(
            "The original files are stored unaltered. A masked region is a part of a page that the examiner excluded "
            "from the examination. On the thumbnails, masked regions are covered, and a green outline marks a region "
            "that was examined by itself. A region is given in pixels, as its distance from the left edge, its "
            "distance from the top edge, its width and its height.",
            SMALL,
        )
    yield from subheading("Questioned documents")
    yield from _listed(holdings, contents, contents.all_questioned)
    for key, writer in (each for each in contents.writers.items() if each[0] not in unnamed):
        yield from subheading(f"{'Background' if writer.background else 'Known'} writer: {bidi_isolate(writer.name)}")
        if writer.notes and not is_collection_id(key):
            yield from paragraph(writer.notes)
        yield from _listed(holdings, contents, contents.known_writing_of(key))
    if more := source.snapshot.known.writers - len(contents.candidate_writers) + len(unnamed):
        yield from paragraph(f"The search also included {counted(more, 'writer')} from a collection, not listed here.")
    if contents.omissions:
        yield from subheading("Files that were submitted but not examined")
        yield from table([1, 1.5], ([each.label, each.explanation] for each in contents.omissions.values()))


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


def _listed(holdings: Holdings, contents: Contents, documents: Sequence[Document]) -> Iterable[ReportElement]:
    if not documents:
        return paragraph("None.")
    return table([_THUMBNAIL, 391], (row for each in documents for row in _rows(holdings, contents, each)))


def _rows(holdings: Holdings, contents: Contents, document: Document) -> Iterator[list[Cell]]:
    """Yield a table row for the document's first page, and one for each later page that was edited."""
    exhibit, reading = contents.exhibit_of(document.id), contents.model_output(document.id)
    whole = len(document.pages) == len(exhibit.sheets)
    extent = [
        counted(len(document.pages), "page") if whole else f"{_pages(document.pages)} of {len(exhibit.sheets)}",
        *([] if exhibit.joined else [f"{exhibit.size:,} bytes"]),
        f"added {exhibit.added[:10]}",
    ]
    if reading and not reading.error:
        extent.append(f"{counted(reading.words, 'handwritten word')} found")
    parts = dict.fromkeys(exhibit.sheets[page].part for page in document.pages)
    described = {
        "File": "" if exhibit.joined or exhibit.file_name == document.name else exhibit.file_name,
        "Scans inside it": "" if exhibit.joined else ", ".join(filter(None, parts)),
        "Dated": exhibit.date,
        "Form": exhibit.form,
        "Source": exhibit.source,
        "Style": STYLES.get(document.style, document.style),
        "Script, as the examiner stated it": document.script,
    }
    alike = group_by(document.pages, lambda page: _size_text(exhibit.sheets[page]))
    about: list[Cell] = [
        (contents.name(document.id), CELL_STRONG),
        " · ".join(extent),
        *(text if len(alike) == 1 else f"{_pages(pages)}: {text}" for text, pages in alike.items()),
        " · ".join(f"{label}: {bidi_isolate(value)}" for label, value in described.items() if value),
        "" if is_collection_id(document.id) else exhibit.notes,
        f"This document could not be read. {reading.error}" if reading and reading.error else "",
        *_hashes(exhibit),
    ]
    for page in document.pages:
        edits, first = document.edits_on(page), page == document.pages[0]
        changes: list[Cell] = [f"Page {page + 1}: {each}" for each in _edits(edits)]
        if first and not document.edits:
            changes = [("Nothing was masked or edited in this document.", SMALL)]
        if first or changes:
            jpeg = None if is_collection_id(document.id) else holdings.thumbnail(document.id, exhibit.sha256, page)
            picture: Cell = ("In the collection" if is_collection_id(document.id) else "No thumbnail", SMALL)
            if jpeg:
                picture = figures.page_thumbnail(jpeg, exhibit.sheets[page], edits, _THUMBNAIL)
            yield [picture, [*(about if first else ()), *changes]]


def _hashes(exhibit: Exhibit) -> Iterator[Cell]:
    if not exhibit.joined:
        yield f"SHA-256 {exhibit.sha256}", HASH
        return
    yield f"The examiner joined {counted(len(exhibit.joined), 'file')} as one document, in this order:"
    for each in exhibit.joined:
        yield " · ".join(
            filter(None, (bidi_isolate(each.number), bidi_isolate(each.file_name), f"{each.size:,} bytes"))
        )
        yield f"SHA-256 {each.sha256}", HASH
    yield f"The program packed these files into one archive. Figures cite its SHA-256, {exhibit.sha256[:16]}….", SMALL


def _pages(pages: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for page in pages:
        if runs and runs[-1][-1] == page:
            runs[-1][1:] = [page + 1]
        else:
            runs.append([page + 1])
    return f"Page{'s' * (len(pages) > 1)} " + ", ".join("–".join(map(str, run)) for run in runs)


def _dpi(dpi: tuple[float, float]) -> str:
    across, down = (f"{each:.0f}" for each in dpi)
    return f"{across} dpi" if across == down else f"{across} by {down} dpi"


def _size_text(page_size: PageSize) -> str:
    stated = (
        f"{_dpi(page_size.dpi)} according to the file" if page_size.dpi else "the file states no plausible resolution"
    )
    corrected = f", set to {_dpi(page_size.set_dpi)} by the examiner" if page_size.set_dpi else ""
    return f"{page_size.width:,} by {page_size.height:,} pixels, {stated}{corrected}"


def _edits(edits: StoredPageEdits) -> Iterator[str]:
    def regions(boxes: Sequence[Box]) -> str:
        return f"{counted(len(boxes), 'region')} {', '.join(map(str, boxes))}."

    if edits.masks:
        yield f"the examiner masked {regions(edits.masks)}"
    if edits.shapes:
        yield f"the examiner drew a freehand mask within {regions([each.box for each in edits.shapes])}"
    if edits.keep:
        yield f"the examination was limited to {regions(edits.keep)}"
    if edits.rotation is not None:
        yield f"the examiner set the rotation to {edits.rotation:g}° anticlockwise."
    if edits.words is not None:
        words = counted(sum(map(edits.for_layout().counts, edits.words)), "word")
        yield f"an edit by the examiner changed which words are examined, leaving {words}."
