"""The annex's list of files and their hashes, with the regions that the examiner masked or edited."""

from collections.abc import Iterator, Sequence

from examiner_app.case.holdings import Holdings
from examiner_app.case.records import STYLES, Document, Exhibit, PageSize, StoredPageEdits
from examiner_app.case.records.contents import Contents, is_collection_id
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
    TextStyle,
    bidi_isolate,
    paragraph,
    subheading,
    table,
)
from examiner_app.report.named_writers import writers_of_note
from examiner_app.report.prompts import without_prompts
from examiner_app.scans.page import MM_PER_INCH
from examiner_app.text import counted

_THUMBNAIL, _COLUMNS = 84.0, (118, 357)
_NAME, _DETAIL = TextStyle(8), TextStyle(7.5)


def exhibits_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the section that lists every document, and every submitted file that is not in the case."""
    holdings, contents = source.holdings, source.contents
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
    questioned = list(_listed(holdings, contents, contents.all_questioned))
    yield from table(_COLUMNS, questioned, styles=[_DETAIL] * 2) if questioned else paragraph("None.")
    noted = writers_of_note(contents)
    listed = {key: each for key, each in contents.writers.items() if not is_collection_id(key) or key in noted}
    if listed:
        yield from subheading("Known writing")
        rows: list[list[Cell]] = []
        for key, writer in listed.items():
            role = f"{'Background' if writer.background else 'Known'} writer: {bidi_isolate(writer.name)}"
            about: Cell = [(role, CELL_STRONG), "" if is_collection_id(key) else writer.notes]
            theirs = list(_listed(holdings, contents, contents.known_writing_of(key))) or [["", "No known writing."]]
            rows += [[[about, theirs[0][0]], theirs[0][1]], *theirs[1:]]
        yield from table(_COLUMNS, rows, styles=[_DETAIL] * 2)
    if more := source.snapshot.known.writers - len(listed.keys() & contents.candidate_writers.keys()):
        yield from paragraph(f"The search also included {counted(more, 'writer')} from a collection, not listed here.")
    if contents.omissions:
        yield from subheading("Files that were submitted but not examined")
        yield from table([1, 1.5], ([each.label, each.explanation] for each in contents.omissions.values()))


def _listed(holdings: Holdings, contents: Contents, documents: Sequence[Document]) -> Iterator[list[Cell]]:
    """Yield a table row for each document, and one with a thumbnail for each page that the examiner edited."""
    for document in documents:
        exhibit, is_own = contents.exhibit_of(document.id), not is_collection_id(document.id)
        yield [(contents.name(document.id), _NAME), list(_about(contents, document))]
        for page in document.pages:
            edits = document.edits_on(page)
            if changes := [(f"Page {page + 1}: {each}", _DETAIL) for each in _edits(edits)]:
                jpeg = holdings.thumbnail(document.id, exhibit.sha256, page) if is_own else None
                yield [
                    figures.page_thumbnail(jpeg, exhibit.sheets[page], edits, _THUMBNAIL) if jpeg else "",
                    [*changes],
                ]


def _about(contents: Contents, document: Document) -> Iterator[Cell]:
    exhibit, reading = contents.exhibit_of(document.id), contents.model_output(document.id)
    whole = len(document.pages) == len(exhibit.sheets)
    alike = group_by(document.pages, lambda page: _size_text(exhibit, exhibit.sheets[page]))
    parts = dict.fromkeys(exhibit.sheets[page].part for page in document.pages)
    described = {
        "File": "" if exhibit.joined or exhibit.file_name == document.name else exhibit.file_name,
        "Scans inside it": "" if exhibit.joined else ", ".join(filter(None, parts)),
        "Description": "" if is_collection_id(document.id) else exhibit.description,
        "Dated": exhibit.date,
        "Form": exhibit.form,
        "Source": exhibit.source,
        "Style": STYLES.get(document.style, document.style),
        "Script, as the examiner stated it": document.script,
    }
    facts = [
        counted(len(document.pages), "page") if whole else f"{page_ranges(document.pages)} of {len(exhibit.sheets)}",
        *(text if len(alike) == 1 else f"{page_ranges(pages)}: {text}" for text, pages in alike.items()),
        *([] if exhibit.joined else [f"{exhibit.size:,} bytes"]),
        f"added {exhibit.added[:10]}",
        *([f"{counted(reading.words, 'handwritten word')} found"] if reading and not reading.error else []),
        *(f"{label}: {bidi_isolate(value)}" for label, value in described.items() if value),
    ]
    yield " · ".join(facts), _DETAIL
    yield "" if is_collection_id(document.id) else exhibit.notes, _DETAIL
    if reading and reading.error:
        yield f"This document could not be read. {without_prompts(reading.error)}", _DETAIL
    yield from _hashes(exhibit)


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
    yield (
        (
            "The program stored these files together in one archive. The report's illustrations identify that archive "
            f"by its digital fingerprint (SHA-256), {exhibit.sha256[:16]}…."
        ),
        SMALL,
    )


def page_ranges(pages: Sequence[int]) -> str:
    """Return zero-based page indices as text for a reader, with consecutive pages written as a range."""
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


def _size_text(exhibit: Exhibit, size: PageSize) -> str:
    corrected = f", set to {_dpi(size.set_dpi)} by the examiner" if size.set_dpi else ""
    pixels = f"{size.width:,} by {size.height:,} pixels"
    if size.dpi and (size.part or exhibit.file_name).lower().endswith(".pdf"):
        across, down = (side / dpi * MM_PER_INCH for side, dpi in zip((size.width, size.height), size.dpi, strict=True))
        return f"PDF page of {across:.0f} by {down:.0f} mm, which the program drew as {pixels}{corrected}"
    stated = f"{_dpi(size.dpi)} according to the file" if size.dpi else "the file states no plausible resolution"
    return f"{pixels}, {stated}{corrected}"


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
        yield f"after an edit by the examiner, the examination is limited to {words}."
