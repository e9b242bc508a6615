"""Edits that turn documents, or parts of their pages, into signatures. Each returns a `Change` for `Case.apply`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from examiner_app.case.edits.dividing import divide
from examiner_app.case.edits.page_edits import clip_to_page, edited_pages, with_edits
from examiner_app.case.edits.removal import remove
from examiner_app.case.edits.summaries import box_text
from examiner_app.case.findings.signature_items import decision_on, outline_digest, signatures_beside, signer_name
from examiner_app.case.masking import is_outline
from examiner_app.case.records import SIGNATURE, Document, StoredPageEdits
from examiner_app.case.records.base import new_id
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.removals import Manner
from examiner_app.case.records.signature_decisions import SignatureDecision
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.layout.geometry import box_corners, pairwise_iou
from examiner_app.signatures.detection import outline_of
from examiner_app.signatures.grouping import MarkKind
from examiner_app.signatures.signature import Signature
from examiner_app.text import counted

MAX_SIGNATURE_WORDS = 7.5
"""The most writing that a signature has, in words of average length. A document with more holds other writing too."""
_NUMBERED = re.compile(r"(?:Signature|Initials) ([0-9]{1,6})")


def added_as_signature(contents: Contents, added: Change, found: Sequence[Signature] = ()) -> Change:
    """Adapt the edit that adds an exhibit to a case, so that the new document is examined as a signature.

    If several signatures were `found` in the file, each of them becomes a document of its own.
    """
    *others, last = added.steps
    document = last.record.changed(style=SIGNATURE)
    action = "Add known signature" if isinstance(document, Document) and document.writer else "Add questioned signature"
    steps = [Step(None, document)]
    if len(found) > 1:
        divided = separate_signatures(contents.after([*others, *steps]), document.id, found)
        steps = [Step(None, each.after) for each in reversed(divided.steps)]
    return replace(added, action=action, steps=(*others, *steps))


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


def _another(
    contents: Contents,
    source: Document,
    page: int,
    edits: StoredPageEdits,
    more: int = 0,
    kind: MarkKind = MarkKind.SIGNATURE,
) -> Document:
    """Return a new signature document on a page of `source`, named as "Signature 2, page 3 (deed.pdf)"."""
    exhibit = contents.exhibits[source.exhibit]
    others = [each for each in contents.on_record(Document) if each.exhibit == exhibit.id and each.is_signature]
    used = (int(found[1]) for each in others if (found := _NUMBERED.match(each.name)))
    name = f"{'Initials' if kind is MarkKind.INITIALS else 'Signature'} {max(len(others), *used, 0) + 1 + more}"
    name += f", page {page + 1}" * (len(exhibit.sheets) > 1) + f" ({exhibit.file_name})"
    return source.changed(id=new_id(), name=name, pages=(page,), edits={page: edits}, style=SIGNATURE)


def draw_signature(contents: Contents, document: str, page: int, outline: Sequence[tuple[int, int]]) -> Change:
    """Return the change that records an outline which the examiner drew around a signature on a page.

    `outline` holds the points of a lasso, or two opposite corners of a box, in page pixels. The outline replaces that
    of the signature which it overlaps most. If the document is, or may be, a signature that has no outline yet, it
    becomes that document's outline. Otherwise a new signature document is created. If the signature lies in a
    handwritten document, it is masked there so that it is not examined as handwriting.
    """
    lasso = FreehandShape(tuple(outline))
    box = clip_to_page(contents, document, page, lasso.box)
    source = _most_overlapped(contents, document, page, box)
    before, document = source.edits_on(page), source.id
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


def _most_overlapped(contents: Contents, document: str, page: int, box: Box) -> Document:
    """Return the signature of the document's exhibit whose outline a box overlaps most, or else the document."""

    def overlap(each: Document) -> float:
        return float(pairwise_iou([box], each.edits_on(page).keep).max(initial=0))

    source = contents.documents[document]
    best = max(signatures_beside(contents, document) if source.is_signature else [source], key=overlap)
    return best if overlap(best) else source


def _without_outline(edits: StoredPageEdits) -> StoredPageEdits:
    """Return a page's edits without the outline of a signature that was drawn on it. Its masks stay."""
    return edits.changed(keep=(), shapes=[each for each in edits.shapes if not is_outline(each, edits)])


def _drawn_on(document: Document, page: int, edits: StoredPageEdits) -> dict[int, StoredPageEdits]:
    """Return a document's edits once its only signature is the one that `edits` outlines on this page."""
    return edited_pages({index: _without_outline(each) for index, each in document.edits.items()} | {page: edits})


def separate_signatures(contents: Contents, document: str, found: Sequence[Signature]) -> Change:
    """Split a document into one document for each of the signatures that were `found` in it.

    The existing document keeps the first signature. The number in each document's name is assigned now, and does not
    change if another of the signatures is dismissed later.
    """
    source, parts = contents.documents[document], []
    for number, each in enumerate(found):
        box = clip_to_page(contents, document, each.page, outline_of(each))
        edits = source.edits_on(each.page).changed(keep=(box,))
        parts.append(_another(contents, source, each.page, edits, number - 1, each.kind))
    (first, *others), page = parts, found[0].page
    name = source.name if _NUMBERED.match(source.name) else first.name
    steps = divide(contents, alter(source, name=name, edits=_drawn_on(source, page, first.edits[page])), others)
    return change("Take each signature", f"{contents.name(document)}: {counted(len(parts), 'signature')}", *steps)


def _decided(contents: Contents, document: str, **fields: str) -> Step:
    before = decision_on(contents, document)
    return Step(before, (before or SignatureDecision(document=document)).changed(**fields))


def confirm_signature(contents: Contents, document: str) -> Change:
    """Record that the examiner has checked a questioned signature's outline and the removal of its background."""
    step = _decided(contents, document, confirmed=outline_digest(contents.documents[document]))
    return change("Confirm signature", contents.name(document), step)


def name_signer(contents: Contents, document: str, signer: str) -> Change:
    """Record whose signature a questioned signature is meant to be.

    `signer` is a known writer's id, `UNKNOWN_SIGNER` for someone with no known signatures, or an empty string to clear
    the choice.
    """
    summary = f"{contents.name(document)}: {signer_name(contents, signer)}"
    return change("Say whose signature it is", summary, _decided(contents, document, meant_for=signer))


def dismiss_signature(contents: Contents, document: str, reason: str) -> Change:
    """Return the change that sets aside a detected mark which is not a signature, or is not disputed.

    `document` is the id of the document that was made for the mark. The report lists the mark with the `reason`. If the
    same file has other signature documents, the first of them takes over any page that only this document included, so
    that the page can still be examined.
    """
    source, steps = contents.documents[document], []
    if others := [each for each in signatures_beside(contents, document) if each.id != document]:
        pages = [page for page in source.pages if not any(page in each.pages for each in others)]
        edits = edited_pages(others[0].edits | {page: _without_outline(source.edits_on(page)) for page in pages})
        steps = [alter(others[0], pages=sorted([*others[0].pages, *pages]), edits=edits)] * bool(pages)
    taken_out = remove(contents.after(steps), [document], reason, Manner.SET_ASIDE)
    return Change("Dismiss signature", taken_out.summary, (*steps, *taken_out.steps))
