"""Edits that turn documents, or parts of their pages, into signatures. Each returns a `Change` for `Case.apply`."""

from collections.abc import Sequence
from dataclasses import replace

from examiner_app.case.edits.dividing import divide
from examiner_app.case.edits.page_edits import clip_to_page, edited_pages, with_edits
from examiner_app.case.edits.summaries import box_text
from examiner_app.case.masking import is_outline
from examiner_app.case.records import SIGNATURE, Document, StoredPageEdits
from examiner_app.case.records.base import new_id
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.layout.geometry import box_corners, pairwise_iou
from examiner_app.text import counted

MAX_SIGNATURE_WORDS = 7.5
"""The most writing that a signature has, in words of average length. A document with more holds other writing too."""
SIGNATURE_MARGIN = 12
"""The margin, in pixels, that is kept around a signature that the program found."""


def added_as_signature(added: Change) -> Change:
    """Return a change from `edits.add_exhibit`, altered so that the new document is a signature."""
    *others, last = added.steps
    document = last.record.changed(style=SIGNATURE)
    action = "Add known signature" if isinstance(document, Document) and document.writer else "Add questioned signature"
    return replace(added, action=action, steps=(*others, Step(None, document)))


def may_be_signature(contents: Contents, document: Document) -> bool:
    """Return whether a document with no stated style has so little writing that it could be a signature."""
    model_output = contents.model_output(document.id)
    return (
        not document.style
        and model_output is not None
        and not model_output.error
        and model_output.amount < MAX_SIGNATURE_WORDS
    )


def mark_as_signatures(contents: Contents, documents: Sequence[str]) -> Change:
    """Have these documents examined as signatures."""
    steps = (alter(contents.documents[each], style=SIGNATURE) for each in documents)
    return change("Examine as signature", ", ".join(map(contents.name, documents)), *steps)


def _another(contents: Contents, source: Document, page: int, edits: StoredPageEdits, more: int = 0) -> Document:
    number = (
        1 + more + sum(each.exhibit == source.exhibit and each.is_signature for each in contents.documents.values())
    )
    name = f"{contents.exhibits[source.exhibit].file_name} (signature {number})"
    return source.changed(id=new_id(), name=name, pages=(page,), edits={page: edits}, style=SIGNATURE)


def draw_signature(contents: Contents, document: str, page: int, outline: Sequence[tuple[int, int]]) -> Change:
    """Outline a signature on a page. `outline` is the points of a lasso, or two opposite corners of a box.

    It corrects the document's own signature if it overlaps that, or if none has been drawn yet. Otherwise it makes a
    new signature document. A signature that is drawn within handwriting is masked in that handwriting.
    """
    source, lasso = contents.documents[document], FreehandShape(tuple(outline))
    box, before = clip_to_page(contents, document, page, lasso.box), source.edits_on(page)
    # The mask goes around the box and then around the lasso, so it covers only what is outside the lasso.
    frame = tuple((int(x), int(y)) for x, y in box_corners(box)[[0, 1, 2, 3, 0]])
    outside = (FreehandShape((*frame, *outline, outline[0])),) * (len(outline) > 2)
    edits = before.changed(keep=(box,), shapes=(*_without_outline(before).shapes, *outside), words=None)
    summary = f"{contents.name(document)}, page {page + 1}: {box_text(box)}"
    drawn = any(each.keep for each in source.edits.values())
    own = source.is_signature and (not drawn or pairwise_iou([box], before.keep).any())
    if own or may_be_signature(contents, source):
        return change("Draw signature", summary, alter(source, style=SIGNATURE, edits=_drawn_on(source, page, edits)))
    masked = {"shapes": (*before.shapes, lasso)} if outside else {"masks": (*before.masks, box)}
    steps = [] if source.is_signature else [with_edits(source, page, **masked)]
    return change("Draw signature", summary, *steps, Step(None, _another(contents, source, page, edits)))


def _without_outline(edits: StoredPageEdits) -> StoredPageEdits:
    """Return a page's edits without the outline of a signature that was drawn on it. Its masks stay."""
    return edits.changed(keep=(), shapes=[each for each in edits.shapes if not is_outline(each, edits)])


def _drawn_on(document: Document, page: int, edits: StoredPageEdits) -> dict[int, StoredPageEdits]:
    """Return a document's edits once its only signature is the one that `edits` outlines on this page."""
    return edited_pages({index: _without_outline(each) for index, each in document.edits.items()} | {page: edits})


def separate_signatures(contents: Contents, document: str, places: Sequence[tuple[int, Box]]) -> Change:
    """Split a document into one document for each signature, whose page index and box are in `places`.

    The existing document keeps the first signature.
    """
    source, parts = contents.documents[document], []
    for number, (page, (x, y, width, height)) in enumerate(places):
        box = clip_to_page(
            contents,
            document,
            page,
            (x - SIGNATURE_MARGIN, y - SIGNATURE_MARGIN, width + 2 * SIGNATURE_MARGIN, height + 2 * SIGNATURE_MARGIN),
        )
        parts.append(_another(contents, source, page, source.edits_on(page).changed(keep=(box,)), number - 1))
    (first, *others), page = parts, places[0][0]
    steps = divide(contents, alter(source, name=first.name, edits=_drawn_on(source, page, first.edits[page])), others)
    return change("Take each signature", f"{contents.name(document)}: {counted(len(parts), 'signature')}", *steps)
