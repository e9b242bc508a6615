"""Decides which parts of a scanned page are hidden in every picture of it, and removes their pixels.

A mask in any document hides that part of the page in all documents on the same scan, including those that were set
aside. The exception is a mask that only divides a page, because another document examines the region that it covers.
"""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from examiner_app.case.records import Document, PageSize, StoredPageEdits
from examiner_app.case.records.bench import Excerpt
from examiner_app.case.records.contents import Contents
from examiner_app.layout.binarization import rasterize_masks
from examiner_app.layout.elements import Box, FreehandShape, PageEdits
from examiner_app.layout.geometry import pairwise_iou, scaling_matrix, translation_matrix
from examiner_app.scans.page import Page

HATCH = 238, 205
"""The two grey levels of the hatching that replaces masked areas, so that they are not mistaken for blank paper."""
MIN_DIVIDING_OVERLAP = 0.5
"""A mask only divides a page if its intersection over union with a region of another document is at least this."""
NO_MASKS = StoredPageEdits()
FilePage = tuple[str, int]
"""The SHA-256 of an exhibit's file, and the index of a page in it."""
DocumentPage = tuple[Document, int]
"""A document, and the index of one of its pages."""
_on_record: WeakKeyDictionary[Contents, Mapping[FilePage, list[DocumentPage]]] = WeakKeyDictionary()


def documents_on_pages(contents: Contents) -> Mapping[FilePage, list[DocumentPage]]:
    """Return a mapping from each page of a file to the documents that use that page.

    A key is (the file's SHA-256, page index), and its value is a list of (document, page index in that document's
    exhibit). Documents that were set aside are included, and so are those that use the page through an exhibit that was
    joined from several files.
    """
    if contents not in _on_record:
        by_scan: dict[FilePage, list[DocumentPage]] = {}
        found, exhibits = {}, contents.exhibits_on_record
        for document in (each for each in contents.on_record(Document) if each.exhibit in exhibits):
            for page in document.pages:
                exhibit = exhibits[document.exhibit]
                found[exhibit.sha256, page] = by_scan.setdefault(exhibit.scanned_page(page), [])
                found[exhibit.sha256, page].append((document, page))
        _on_record[contents] = found
    return _on_record[contents]


def is_outline(shape: FreehandShape, edits: StoredPageEdits) -> bool:
    """Return whether a freehand mask is just the surround of a signature that the examiner outlined.

    Such a mask separates the signature from nearby ink, and is not meant to conceal anything. It is recognised by its
    first two points, which are the top corners of one of the regions in `edits.keep`.
    """
    return any(shape.points[:2] == ((x, y), (x + width, y)) for x, y, width, _ in edits.keep)


def page_masks(contents: Contents, sha: str, page: int) -> StoredPageEdits:
    """Return the boxes and freehand shapes that must be hidden on a page of the file with this SHA-256."""
    return hiding_masks([each.edits_on(index) for each, index in documents_on_pages(contents).get((sha, page), ())])


def hiding_masks(edits: Sequence[StoredPageEdits]) -> StoredPageEdits:
    """Return the masks whose areas must be concealed in every picture of a page.

    `edits` holds the edits of every document on that page. A mask conceals nothing, and is left out, if it only
    outlines a signature or only excludes a region that belongs to another document.
    """
    if not any(each.masks or each.shapes for each in edits):
        return NO_MASKS

    def hides(mask: Box | FreehandShape) -> bool:
        regions = [box for each in edits if mask not in (*each.masks, *each.shapes) for box in each.keep]
        box = mask.box if isinstance(mask, FreehandShape) else mask
        return not regions or pairwise_iou([box], regions).max() < MIN_DIVIDING_OVERLAP

    masks = dict.fromkeys(mask for each in edits for mask in each.masks)
    shapes = dict.fromkeys(shape for each in edits for shape in each.shapes if not is_outline(shape, each))
    return StoredPageEdits(masks=tuple(filter(hides, masks)), shapes=tuple(filter(hides, shapes)))


def is_wholly_shown(contents: Contents, document: str) -> bool:
    """Return whether every page of a document's file is still in the case and has nothing masked.

    Only then may the file's embedded text and earlier revisions be shown, because they could reveal what a mask hides.
    """
    exhibits, used = contents.exhibits_on_record, documents_on_pages(contents)
    exhibit = next((exhibits.get(each.exhibit) for each in contents.on_record(Document) if each.id == document), None)
    return exhibit is not None and all(
        (exhibit.sha256, page) in used and page_masks(contents, exhibit.sha256, page) == NO_MASKS
        for page in range(len(exhibit.sheets))
    )


def with_masks(edits: StoredPageEdits, more: StoredPageEdits) -> StoredPageEdits:
    """Return a page's edits with further boxes and shapes masked."""
    masks, shapes = dict.fromkeys(edits.masks + more.masks), dict.fromkeys(edits.shapes + more.shapes)
    return edits.changed(masks=tuple(masks), shapes=tuple(shapes))


def is_masked(masks: StoredPageEdits, box: Box) -> bool:
    """Return whether the masks hide the word in `box`, so that none of it may be shown.

    Any overlap with a rectangular mask hides it. A freehand mask that only touches it does not.
    """
    return bool(pairwise_iou([box], masks.masks).any()) or not PageEdits(shapes=masks.shapes).counts(box)


def boxes_outside(boxes: Iterable[Box], holes: Iterable[Box]) -> list[Box]:
    """Return boxes that together cover what `boxes` cover, except for the `holes`."""
    rest = list(boxes)
    for hole in holes:
        rest = [piece for box in rest for piece in _around(box, hole)]
    return rest


def _around(box: Box, hole: Box) -> list[Box]:
    x, y, right, bottom = box[0], box[1], box[0] + box[2], box[1] + box[3]
    near, top, far, low = (
        max(x, hole[0]),
        max(y, hole[1]),
        min(right, hole[0] + hole[2]),
        min(bottom, hole[1] + hole[3]),
    )
    if near >= far or top >= low:
        return [box]
    above, below = (x, y, box[2], top - y), (x, low, box[2], bottom - low)
    beside = (x, top, near - x, low - top), (far, top, right - far, low - top)
    return [each for each in (above, below, *beside) if each[2] > 0 and each[3] > 0]


def hidden_pixels(masks: StoredPageEdits, from_page: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Return a uint8 array of the picture's height and width, which is 1 wherever a mask touches the picture.

    `from_page` is the 3x3 transform from the page's pixels to those of the picture.
    """
    hidden = rasterize_masks(masks.for_layout(), from_page, np.zeros(pixels.shape[:2], np.uint8))
    return cv2.dilate(hidden, np.ones((3, 3), np.uint8)) if masks.masks or masks.shapes else hidden


def hatched(pixels: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Return the picture with its masked pixels overwritten by hatching.

    They are overwritten because anything that is merely drawn over could be recovered from a PDF.
    """
    if not hidden.any():
        return pixels
    (rows, columns), pitch = hidden.shape, max(6, max(hidden.shape) // 90)
    line = np.where(np.arange(rows + columns) % pitch < pitch / 5, HATCH[1], HATCH[0]).astype(np.uint8)
    stripes = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(line, columns)[:rows])
    return cv2.copyTo(cv2.merge([stripes] * 3) if pixels.ndim == 3 else stripes, hidden, pixels.copy())


def hide_masked(page: Page, masks: StoredPageEdits) -> Page:
    """Return the page with everything that is masked replaced by hatching."""
    if not masks.masks and not masks.shapes:
        return page
    to_pixels = scaling_matrix(page.pixels.shape[1] / page.width, page.pixels.shape[0] / page.height)
    return replace(
        page, pixels=hatched(page.pixels, hidden_pixels(masks, to_pixels, page.pixels)), handwriting_layer=None
    )


def masked_thumbnail(jpeg: bytes, size: PageSize, masks: StoredPageEdits) -> bytes:
    """Return a page's JPEG thumbnail with everything that is masked replaced by hatching."""
    if masks == NO_MASKS:
        return jpeg
    page = Page(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), size.width, size.height)  # type: ignore[arg-type]
    return cv2.imencode(".jpg", hide_masked(page, masks).pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def masked_heat_map(excerpt: Excerpt, masks: StoredPageEdits) -> str:
    """Return an excerpt's heat map as a base64-encoded image, with a neutral value wherever the page is masked."""
    assert excerpt.map is not None
    values = cv2.imdecode(np.frombuffer(base64.b64decode(excerpt.map.values), np.uint8), cv2.IMREAD_GRAYSCALE)
    if values is None:
        return excerpt.map.values
    x, y, width, height = excerpt.box
    from_page = scaling_matrix(values.shape[1] / width, values.shape[0] / height) @ translation_matrix(-x, -y)
    if not (hidden := hidden_pixels(masks, from_page, values) > 0).any():
        return excerpt.map.values
    values[hidden] = 127 if excerpt.map.kind == "evidence" else 0
    return base64.b64encode(cv2.imencode(".png", values)[1].tobytes()).decode()
