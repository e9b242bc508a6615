"""Edits to one page of a document. Each returns a `Change` for `Case.apply`, and boxes are in the page's pixels.

The edits to word boxes take `words`, all of the page's present boxes, because the first such edit stores the whole
list.
"""

from collections.abc import Sequence
from typing import Any

from examiner_app.case.edits.summaries import box_text
from examiner_app.case.errors import CaseError
from examiner_app.case.masking import boxes_outside, page_masks
from examiner_app.case.records import Document, Exhibit, PageSize, StoredPageEdits
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.layout.geometry import enclosing_box

MIN_BOX_SIDE = 3
DPI_RANGE = (10.0, 20000.0)
MIN_ADDED_SHARE = 0.1
"""A rectangle with less than this fraction of its area outside the kept regions is taken to lie inside them."""


def edited_pages(edits: dict[int, StoredPageEdits]) -> dict[int, StoredPageEdits]:
    """Return the edits, which are keyed by page index, sorted by page and without the pages whose edits are empty."""
    return {page: each for page, each in sorted(edits.items()) if each != StoredPageEdits()}


def with_edits(document: Document, page: int, **fields: Any) -> Step:
    """Return the edit step that changes one page's masks, kept regions, rotation or word boxes."""
    return alter(document, edits=edited_pages(document.edits | {page: document.edits_on(page).changed(**fields)}))


def _edit(contents: Contents, document: str, page: int, action: str, what: str, **fields: Any) -> Change:
    summary = f"{contents.name(document)}, page {page + 1}" + (f": {what}" if what else "")
    return change(action, summary, with_edits(contents.documents[document], page, **fields))


def clip_to_page(contents: Contents, document: str, page: int, box: Box) -> Box:
    """Return a box clipped to its page. Raises CaseError if too little of it is left."""
    page_size = contents.page_size(document, page)
    left, top = max(box[0], 0), max(box[1], 0)
    width, height = min(box[0] + box[2], page_size.width) - left, min(box[1] + box[3], page_size.height) - top
    if min(width, height) < MIN_BOX_SIDE:
        raise CaseError("That box is too small, or lies off the page.")
    return left, top, width, height


def add_word(contents: Contents, document: str, page: int, words: Sequence[Box], box: Box) -> Change:
    """Add `box`, clipped to the page, to a page's word boxes. `words` lists the boxes that the page has now."""
    box = clip_to_page(contents, document, page, box)
    return _edit(contents, document, page, "Add word box", box_text(box), words=(*words, box))


def delete_words(contents: Contents, document: str, page: int, words: Sequence[Box], boxes: Sequence[Box]) -> Change:
    """Delete the word boxes in `boxes` from a page. `words` lists all the page's word boxes."""
    kept = tuple(each for each in words if each not in boxes)
    return _edit(contents, document, page, "Delete word box", box_text(*boxes), words=kept)


def resize_word(contents: Contents, document: str, page: int, words: Sequence[Box], old: Box, new: Box) -> Change:
    """Replace the word box `old` with `new`, clipped to the page. `words` lists all the page's word boxes."""
    new = clip_to_page(contents, document, page, new)
    boxes = tuple(new if each == old else each for each in words)
    return _edit(contents, document, page, "Resize word box", f"{box_text(old)}, now {box_text(new)}", words=boxes)


def split_word(
    contents: Contents, document: str, page: int, words: Sequence[Box], box: Box, at: int, *, sideways: bool = False
) -> Change:
    """Split a word box in two at the x coordinate `at` or, if the writing runs `sideways`, at that y coordinate.

    `at` is in page pixels, and `words` lists all the page's word boxes. Raises CaseError if a part would be too small.
    """
    x, y, width, height = box
    if sideways:
        parts = [(x, y, width, at - y), (x, at, width, y + height - at)]
    else:
        parts = [(x, y, at - x, height), (at, y, x + width - at, height)]
    if any(min(part[2:]) < MIN_BOX_SIDE for part in parts):
        raise CaseError(
            "That point is too near the edge of the word box. To split the box, click nearer to its middle."
        )
    boxes = tuple(part for each in words for part in (parts if each == box else [each]))
    return _edit(contents, document, page, "Split word box", box_text(box), words=boxes)


def merge_words(contents: Contents, document: str, page: int, words: Sequence[Box], boxes: Sequence[Box]) -> Change:
    """Replace the word boxes in `boxes` with one box that encloses them. `words` lists all the page's word boxes."""
    merged = enclosing_box(boxes)
    kept = tuple(merged if each == boxes[0] else each for each in words if each not in boxes[1:])
    return _edit(contents, document, page, "Merge word boxes", box_text(merged), words=kept)


def reset_words(contents: Contents, document: str, page: int) -> Change:
    """Discard the examiner's word boxes, so that the program finds the words again."""
    return _edit(contents, document, page, "Find words afresh", "", words=None)


def mask_region(contents: Contents, document: str, page: int, box: Box) -> Change:
    """Exclude a rectangle from the examination, and hide it in pictures."""
    box = clip_to_page(contents, document, page, box)
    masks = (*contents.documents[document].edits_on(page).masks, box)
    return _edit(contents, document, page, "Mask region", box_text(box), masks=masks)


def mask_shape(contents: Contents, document: str, page: int, shape: FreehandShape) -> Change:
    """Exclude a lasso or brush stroke from the examination, and hide it in pictures."""
    clip_to_page(contents, document, page, shape.box)
    if not shape.brush and len(shape.points) < 3:
        raise CaseError("Draw the lasso around the area that you want to mask.")
    shapes = (*contents.documents[document].edits_on(page).shapes, shape)
    what = f"with a {'brush' if shape.brush else 'lasso'}, within {box_text(shape.box)}"
    return _edit(contents, document, page, "Mask region", what, shapes=shapes)


def keep_region(contents: Contents, document: str, page: int, box: Box) -> Change:
    """Return the change that restricts the examination of a page to a rectangle, or to one more rectangle.

    Once a page has any such kept regions, everything outside them is ignored. If `box` covers no writing beyond the
    existing kept regions, they are clipped to `box` instead. Raises CaseError if that would change nothing, leave
    nothing to examine, or shrink a document that was itself cut from a page.
    """
    box, edits = clip_to_page(contents, document, page, box), contents.documents[document].edits_on(page)
    if _adds_writing(edits, box):
        return _edit(contents, document, page, "Keep only region", box_text(box), keep=(*edits.keep, box))
    page_size = contents.page_size(document, page)
    keep = tuple(boxes_outside(edits.keep, boxes_outside([(0, 0, page_size.width, page_size.height)], [box])))
    if not keep or (edits.words and not any(map(edits.changed(keep=keep).for_layout().counts, edits.words))):
        raise CaseError(
            "None of this document's word boxes lies in that rectangle. To examine the writing there, first choose "
            "Page › Word Boxes › Reset the Word Boxes."
        )
    if keep == edits.keep:
        raise CaseError("The examination is already limited to writing inside that rectangle.")
    narrowed = _edit(contents, document, page, "Keep only region", box_text(box), keep=keep)
    # A region that was cut from another document is masked there, and would be hidden once it no longer fits that mask.
    sha = contents.exhibit_of(document).sha256
    if page_masks(contents.after(narrowed.steps), sha, page) != page_masks(contents, sha, page):
        raise CaseError(
            "This document is a region that was cut from a page. To leave out a part of it, mask that part."
        )
    return narrowed


def _adds_writing(edits: StoredPageEdits, box: Box) -> bool:
    """Return whether a rectangle is the page's first kept region, or takes in writing that the others leave out."""
    if not edits.keep:
        return True
    if edits.words is not None:
        now, alone = edits.for_layout(), edits.changed(keep=(box,)).for_layout()
        return any(alone.counts(word) and not now.counts(word) for word in edits.words)
    added = sum(width * height for _, _, width, height in boxes_outside([box], edits.keep))
    return added >= MIN_ADDED_SHARE * box[2] * box[3]


def clear_region(contents: Contents, document: str, page: int, box: Box) -> Change:
    """Remove the mask or kept region that has this box. A freehand mask is identified by its bounding box."""
    edits = contents.documents[document].edits_on(page)
    shapes = tuple(each for each in edits.shapes if each.box != box)
    masks, keep = (tuple(each for each in boxes if each != box) for boxes in (edits.masks, edits.keep))
    return _edit(contents, document, page, "Clear region", box_text(box), masks=masks, keep=keep, shapes=shapes)


def rotate_page(contents: Contents, document: str, page: int, degrees: float | None) -> Change:
    """Set the anticlockwise rotation, in degrees, that makes a page upright. None lets the program decide."""
    what = "automatic" if degrees is None else f"{degrees:g}° anticlockwise"
    return _edit(contents, document, page, "Correct rotation", what, rotation=degrees)


def check_resolution(dpi: tuple[float, float] | None) -> None:
    """Raise CaseError if no scan could have this resolution."""
    if dpi and not all(DPI_RANGE[0] <= each <= DPI_RANGE[1] for each in dpi):
        raise CaseError(f"The resolution would be {dpi[0]:,.0f} dpi, which no scan has. Check the length and its unit.")


def with_resolution(exhibit: Exhibit, pages: Sequence[int], dpi: tuple[float, float] | None) -> tuple[PageSize, ...]:
    """Return an exhibit's page sizes with the examiner's resolution set on some pages."""
    return tuple(each.changed(set_dpi=dpi) if page in pages else each for page, each in enumerate(exhibit.sheets))


def set_scale(contents: Contents, document: str, pages: Sequence[int], dpi: tuple[float, float] | None) -> Change:
    """Set the resolution that is used to measure some pages. None restores the one that the file states."""
    check_resolution(dpi)
    exhibit = contents.exhibit_of(document)
    sheets = with_resolution(exhibit, pages, dpi)
    what = f"{dpi[0]:.1f} by {dpi[1]:.1f} dpi" if dpi else "as the file states"
    summary = f"{contents.name(document)}, page {', '.join(str(page + 1) for page in pages)}: {what}"
    return change("Set scale", summary, alter(exhibit, sheets=sheets))
