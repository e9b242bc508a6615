"""From a scan to its layout and description."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cv2

from ..engine.describe import describe
from ..engine.description import Description
from ..engine.model import Model
from ..layout.model import PageEdits, PageLayout
from ..layout.page import NO_EDITS, WORKING_PIXELS, lay_out
from ..scans.page import Page, ScanError
from ..scans.read import read_page, read_pages


def lay_out_scan(
    scan: bytes | Page,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[PageLayout]:
    """A file's pages one at a time, or a page read at `WORKING_PIXELS`. `checkpoint` may raise to cancel."""
    decoded: Iterable[Page]
    if isinstance(scan, Page):
        decoded = [scan]
    elif pages is None:
        decoded = read_pages(scan, max_pixels=WORKING_PIXELS)
    else:
        decoded = (read_page(scan, index, max_pixels=WORKING_PIXELS) for index in pages)
    for page in decoded:
        checkpoint()
        with layout_errors(page):
            layout = lay_out(page, (edits or {}).get(page.index, NO_EDITS))
        yield layout


@contextmanager
def layout_errors(page: Page) -> Iterator[None]:
    """OpenCV's own limits and lack of memory must not end a batch."""
    try:
        yield
    except cv2.error as error:
        raise ScanError(f"Page {page.index + 1} could not be examined: {error.err}.") from error


def describe_scan(
    model: Model,
    scan: bytes | Page,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    overlay: bool = True,
) -> Description:
    layouts = lay_out_scan(scan, pages=pages, edits=edits, checkpoint=checkpoint)
    with ThreadPoolExecutor(1, "examiner-layout") as helper:
        return describe(model, _one_ahead(layouts, helper), checkpoint, overlay=overlay)


def _one_ahead(layouts: Iterator[PageLayout], helper: ThreadPoolExecutor) -> Iterator[PageLayout]:
    """The next page is laid out while the network reads this one."""
    layout = next(layouts, None)
    while layout is not None:
        coming = helper.submit(next, layouts, None)
        yield layout
        layout = coming.result()
