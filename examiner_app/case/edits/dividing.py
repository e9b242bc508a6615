"""Edits that divide a document into several, by region, by writer or by page. No writing is then counted twice."""

from collections.abc import Sequence

from examiner_app.case.edits.page_edits import clip_to_page, edited_pages, with_edits
from examiner_app.case.edits.removal import NO_REASON, relocations, remove
from examiner_app.case.edits.summaries import box_text
from examiner_app.case.errors import CaseError
from examiner_app.case.records import Document, StoredPageEdits
from examiner_app.case.records.base import Relocation, new_id
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.removals import Manner
from examiner_app.layout.elements import Box, PageEdits


def _part(
    source: Document, name: str, pages: Sequence[int], edits: dict[int, StoredPageEdits] | None = None
) -> Document:
    own = {page: each for page, each in source.edits.items() if page in pages} if edits is None else edits
    return source.changed(id=new_id(), name=f"{source.name} ({name})", pages=tuple(pages), edits=own)


def divide(contents: Contents, kept: Step, parts: Sequence[Document]) -> list[Step]:
    """Return the edit steps that split one document into several.

    `kept` is the step that reduces the original document, and `parts` are the new documents. A record that refers to
    some writing, such as a measurement, moves to the document that now holds that writing.
    """
    source = kept.record
    assert isinstance(source, Document)

    def locate(document: str, page: int, area: Box | None) -> tuple[str, int]:
        for part in (each for each in parts if document == source.id and page in each.pages):
            if page not in source.pages or (area and PageEdits(keep=part.edits_on(page).keep).counts(area)):
                return part.id, page
        return document, page

    moved = relocations(contents.records(), Relocation(locate), {source.id})
    return [kept, *moved, *(Step(None, each) for each in parts)]


def separate_region(contents: Contents, document: str, page: int, box: Box) -> Change:
    """Make a region of a page into a document of its own, and mask it in the document that it came from."""
    box, source = clip_to_page(contents, document, page, box), contents.documents[document]
    edits = source.edits_on(page)
    number = sum(each.exhibit == source.exhibit for each in contents.documents.values())
    own = edits.changed(keep=(box,), words=None)
    part = _part(source, f"region {number}", [page], {page: own})
    steps = divide(contents, with_edits(source, page, masks=(*edits.masks, box)), [part])
    summary = f"{contents.name(document)}, page {page + 1}: {box_text(box)}, as {part.name}"
    return change("Separate region", summary, *steps)


def separate_hands(contents: Contents, document: str) -> Change:
    """Split a document in which the program found two writers into one document for each writer.

    The two writers' regions can overlap, so each document lists its own words.
    """
    source, regions = contents.documents[document], contents.two_writer_regions(document)
    if not regions:
        raise CaseError("The program has not found a second writer in the current version of this document.")

    def edits_of(hand: int) -> dict[int, StoredPageEdits]:
        edits = {}
        for page in sorted({each.page for each in regions if each.hand == hand}):
            own, before = [each for each in regions if (each.hand, each.page) == (hand, page)], source.edits_on(page)
            shared = any(each.page == page and each.hand != hand for each in regions)
            words = tuple(box for each in own for box in each.words)
            edits[page] = before.changed(keep=tuple(each.box for each in own), words=words) if shared else before
        return edits

    first, second = edits_of(1), edits_of(2)
    part = _part(source, "hand 2", list(second), edited_pages(second))
    pages = tuple(page for page in source.pages if page in first or page not in second)
    kept = alter(
        source, pages=pages, edits=edited_pages({page: first.get(page) or source.edits_on(page) for page in pages})
    )
    return change("Separate hands", f"{contents.name(document)}: {part.name}", *divide(contents, kept, [part]))


def separate_pages(contents: Contents, document: str, pages: Sequence[int]) -> Change:
    """Move some pages into a document of their own."""
    own = contents.documents[document].pages
    moved, kept = [page for page in own if page in pages], [page for page in own if page not in pages]
    if not moved or not kept:
        raise CaseError("Choose some of the document's pages, but not all of them.")
    return _regrouped(contents, document, [kept, moved], "Separate pages", rename=False)


def free_pages(contents: Contents, document: str) -> list[int]:
    """Return the indices of the pages of a document's file that belong to this document or to no document."""
    source = contents.documents[document]
    used = {page for each in contents.on_record(Document) if each.exhibit == source.exhibit for page in each.pages}
    return sorted({*source.pages, *(set(range(len(contents.exhibit_of(document).sheets))) - used)})


def dropped_pages(document: Document, groups: Sequence[Sequence[int]]) -> list[int]:
    """Return the indices of a document's pages that are missing from `groups`, which are lists of page indices."""
    return [page for page in document.pages if not any(page in pages for pages in groups)]


def choose_pages(
    contents: Contents,
    document: str,
    groups: Sequence[Sequence[int]],
    reason: str = NO_REASON,
    manner: Manner = Manner.REDACTED,
) -> Change:
    """Split a document into several, each with some of its pages.

    `groups` holds lists of page indices. The original document keeps the first list, and each further list becomes a
    new document. Pages in no list are taken out of the examination. `reason` says why, and `manner` says whether they
    are set aside or redacted.
    """
    if not groups or not all(groups):
        raise CaseError("Choose at least one page.")
    dropped = dropped_pages(contents.documents[document], groups)
    chosen = _regrouped(contents, document, [*groups, *filter(None, [dropped])], "Choose pages", rename=len(groups) > 1)
    if not dropped:
        return chosen
    taken_out = remove(contents.after(chosen.steps), [chosen.steps[-1].record.id], reason, manner)
    return Change(chosen.action, contents.name(document), (*chosen.steps, *taken_out.steps))


def _regrouped(
    contents: Contents, document: str, groups: Sequence[Sequence[int]], action: str, *, rename: bool
) -> Change:
    source, sheets = contents.documents[document], contents.exhibit_of(document).sheets

    def name(pages: Sequence[int]) -> str:
        files = {sheets[page].part for page in pages}
        return (len(files) == 1 and files.pop()) or f"p. {', '.join(str(page + 1) for page in pages)}"

    first, *others = parts = [_part(source, name(pages), pages) for pages in groups]
    kept = alter(source, pages=first.pages, edits=first.edits, name=first.name if rename else source.name)
    summary = f"{contents.name(document)}: {'; '.join(name(each.pages) for each in parts)}"
    return change(action, summary, *divide(contents, kept, others))
