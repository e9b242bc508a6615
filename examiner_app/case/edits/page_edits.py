"""Edits to one page of a document. Each returns a `Change` for `Case.apply`, and boxes are in the page's pixels.

The edits to word boxes take `words`, all of the page's present boxes, because the first such edit stores the whole
list.
"""

from collections.abc import Sequence
from typing import Any

from examiner_app.case.edits.summaries import box_text
from examiner_app.case.errors import CaseError
from examiner_app.case.records import Document, Exhibit, PageSize, StoredPageEdits
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.layout.geometry import enclosing_box

MIN_BOX_SIDE = 3
DPI_RANGE = (10.0, 20000.0)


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
    """Add a word box."""
    box = clip_to_page(contents, document, page, box)
    return _edit(contents, document, page, "Add word box", box_text(box), words=(*words, box))


def delete_words(contents: Contents, document: str, page: int, words: Sequence[Box], boxes: Sequence[Box]) -> Change:
    """Delete some word boxes."""
    kept = tuple(each for each in words if each not in boxes)
    return _edit(contents, document, page, "Delete word box", box_text(*boxes), words=kept)


def resize_word(contents: Contents, document: str, page: int, words: Sequence[Box], old: Box, new: Box) -> Change:
    """Replace the word box `old` with `new`."""
    new = clip_to_page(contents, document, page, new)
    boxes = tuple(new if each == old else each for each in words)
    return _edit(contents, document, page, "Resize word box", f"{box_text(old)}, now {box_text(new)}", words=boxes)


def split_word(
    contents: Contents, document: str, page: int, words: Sequence[Box], box: Box, at: int, *, sideways: bool = False
) -> Change:
    """Split a word box at the page's column `at` or, if the writing runs `sideways`, at that row."""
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
    """Replace some word boxes with one box that encloses them."""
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
    """Add a rectangle to the regions that are examined. Once a page has any, the rest of it is ignored."""
    box = clip_to_page(contents, document, page, box)
    keep = (*contents.documents[document].edits_on(page).keep, box)
    return _edit(contents, document, page, "Keep only region", box_text(box), keep=keep)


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
