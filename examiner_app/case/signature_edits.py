"""Edits that make signatures of documents, or of parts of their pages. Each returns a `Change` for `Case.apply`."""

from collections.abc import Sequence
from dataclasses import replace

from examiner_app.case.changes import alter, change
from examiner_app.case.contents import Change, Contents, Step
from examiner_app.case.dividing import divide
from examiner_app.case.page_edits import edited_pages, on_page, with_edits
from examiner_app.case.records import SIGNATURE, Document, Edits, new_id
from examiner_app.layout.geometry import corners, overlaps
from examiner_app.layout.model import Box, Shape
from examiner_app.text import counted

LONGEST = 7.5
"""In average words. A document with more handwriting than this holds something besides a signature."""
ROOM = 12
"""Pixels that are kept around a signature that the program found."""


def added_as_signature(added: Change) -> Change:
    """The change that adds an exhibit, with its document a signature."""
    *others, last = added.steps
    document = last.record.changed(style=SIGNATURE)
    action = "Add known signature" if isinstance(document, Document) and document.writer else "Add questioned signature"
    return replace(added, action=action, steps=(*others, Step(None, document)))


def may_be_signature(contents: Contents, document: Document) -> bool:
    """Whether it was taken for handwriting, and has no more of that than a signature would."""
    reading = contents.reading(document.id)
    return not document.style and reading is not None and not reading.error and reading.amount < LONGEST


def mark_as_signatures(contents: Contents, documents: Sequence[str]) -> Change:
    steps = (alter(contents.documents[each], style=SIGNATURE) for each in documents)
    return change("Examine as signature", ", ".join(map(contents.name, documents)), *steps)


def _another(contents: Contents, source: Document, page: int, edits: Edits, more: int = 0) -> Document:
    number = (
        1 + more + sum(each.exhibit == source.exhibit and each.is_signature for each in contents.documents.values())
    )
    name = f"{contents.exhibits[source.exhibit].file_name} (signature {number})"
    return source.changed(id=new_id(), name=name, pages=(page,), edits={page: edits}, style=SIGNATURE)


def draw_signature(contents: Contents, document: str, page: int, outline: Sequence[tuple[int, int]]) -> Change:
    """`outline` is a lasso, or two opposite corners of a box.

    It mends the document's own signature if it lies over that, or if none was drawn yet. Otherwise it is a further
    signature, and one drawn among handwriting is masked there.
    """
    source, lasso = contents.documents[document], Shape(tuple(outline))
    box, before = on_page(contents, document, page, lasso.box), source.edits_on(page)
    # With the box's own corners first, the lasso is a hole in what is masked.
    frame = tuple((int(x), int(y)) for x, y in corners(box)[[0, 1, 2, 3, 0]])
    outside = (Shape((*frame, *outline, outline[0])),) * (len(outline) > 2)
    edits = before.changed(keep=(box,), shapes=(*_without_outline(before).shapes, *outside), words=None)
    summary, drawn = f"{contents.name(document)}, page {page + 1}: {box}", any(e.keep for e in source.edits.values())
    own = source.is_signature and (not drawn or overlaps([box], before.keep).any())
    if own or may_be_signature(contents, source):
        return change("Draw signature", summary, alter(source, style=SIGNATURE, edits=_drawn_on(source, page, edits)))
    masked = {"shapes": (*before.shapes, lasso)} if outside else {"masks": (*before.masks, box)}
    steps = [] if source.is_signature else [with_edits(source, page, **masked)]
    return change("Draw signature", summary, *steps, Step(None, _another(contents, source, page, edits)))


def _without_outline(edits: Edits) -> Edits:
    """Return a page's edits without the outline of a signature that was drawn on it. Its masks stay."""
    top_edges = {((x, y), (x + width, y)) for x, y, width, _ in edits.keep}
    return edits.changed(keep=(), shapes=[each for each in edits.shapes if each.points[:2] not in top_edges])


def _drawn_on(document: Document, page: int, edits: Edits) -> dict[int, Edits]:
    """Return a document's edits once its only signature is the one that `edits` outlines on this page."""
    return edited_pages({index: _without_outline(each) for index, each in document.edits.items()} | {page: edits})


def take_each(contents: Contents, document: str, places: Sequence[tuple[int, Box]]) -> Change:
    """Make a signature of its own of each page and box. The document becomes the first."""
    source, parts = contents.documents[document], []
    for number, (page, (x, y, width, height)) in enumerate(places):
        box = on_page(contents, document, page, (x - ROOM, y - ROOM, width + 2 * ROOM, height + 2 * ROOM))
        parts.append(_another(contents, source, page, source.edits_on(page).changed(keep=(box,)), number - 1))
    (first, *others), page = parts, places[0][0]
    steps = divide(contents, alter(source, name=first.name, edits=_drawn_on(source, page, first.edits[page])), others)
    return change("Take each signature", f"{contents.name(document)}: {counted(len(parts), 'signature')}", *steps)
