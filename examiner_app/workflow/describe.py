"""From a scan's bytes to its layout and description."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import cv2

from ..engine.describe import describe
from ..engine.description import Description
from ..engine.model import Model
from ..layout.model import PageEdits, PageLayout
from ..layout.page import NO_EDITS, WORKING_PIXELS, lay_out
from ..scans.page import ScanError
from ..scans.read import read_page, read_pages


def lay_out_scan(
    data: bytes,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[PageLayout]:
    """One page at a time. `checkpoint` is called often, and may raise to cancel."""
    if pages is None:
        decoded = read_pages(data, max_pixels=WORKING_PIXELS)
    else:
        decoded = (read_page(data, index, max_pixels=WORKING_PIXELS) for index in pages)
    for page in decoded:
        checkpoint()
        try:
            layout = lay_out(page, (edits or {}).get(page.index, NO_EDITS))
        except cv2.error as error:  # OpenCV's own limits and lack of memory must not end a batch
            raise ScanError(f"Page {page.index + 1} could not be examined: {error.err}.") from error
        yield layout


def describe_scan(
    model: Model,
    data: bytes,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    overlay: bool = True,
) -> Description:
    layouts = lay_out_scan(data, pages=pages, edits=edits, checkpoint=checkpoint)
    return describe(model, layouts, checkpoint, overlay=overlay)
