"""From a scan to its layout and description."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cv2

from ..engine.describe import describe
from ..engine.description import Description
from ..engine.model import Model
from ..layout.ids import with_earlier_ids
from ..layout.model import PageEdits, PageLayout
from ..layout.page import NO_EDITS, WORKING_PIXELS, lay_out
from ..scans.page import OutOfMemory, Page, ScanError
from ..scans.read import read_pages

Scan = bytes | Page | Iterable[Page]
"""A file, or pages that were read at `WORKING_PIXELS`."""


def lay_out_scan(
    scan: Scan,
    *,
    pages: Sequence[int] | None = None,
    edits_for: Callable[[Page], PageEdits] = lambda page: NO_EDITS,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[PageLayout]:
    """One page at a time. `pages` chooses among a file's, and `checkpoint` may raise to cancel."""
    if isinstance(scan, bytes):
        scan = read_pages(scan, pages=pages, max_pixels=WORKING_PIXELS)
    for page in [scan] if isinstance(scan, Page) else scan:
        checkpoint()
        with _layout_errors(page):
            layout = lay_out(page, edits_for(page))
        yield layout


@contextmanager
def _layout_errors(page: Page) -> Iterator[None]:
    """OpenCV's own limits and lack of memory must not end a batch."""
    try:
        yield
    except (cv2.error, MemoryError) as error:
        if isinstance(error, MemoryError) or error.code == cv2.Error.StsNoMem:
            raise OutOfMemory(page.index) from error
        raise ScanError(f"Page {page.index + 1} could not be examined: {error.err}.") from error


def describe_scan(
    model: Model,
    scan: Scan,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    overlay: bool = True,
    earlier: Sequence[PageLayout] = (),
) -> Description:
    """Words, lines and regions keep the ids that they have in the `earlier` layouts of the same pages."""
    before, edits = {page.index: page for page in earlier}, edits or {}
    found = lay_out_scan(
        scan, pages=pages, edits_for=lambda page: edits.get(page.index, NO_EDITS), checkpoint=checkpoint
    )
    layouts = (with_earlier_ids(page, before[page.index]) if page.index in before else page for page in found)
    return describe_layouts(model, layouts, checkpoint, overlay=overlay)


def describe_layouts(
    model: Model, layouts: Iterable[PageLayout], checkpoint: Callable[[], None] = lambda: None, *, overlay: bool = True
) -> Description:
    with ThreadPoolExecutor(1, "examiner-layout") as helper:
        return describe(model, _one_ahead(iter(layouts), helper), checkpoint, overlay=overlay)


def _one_ahead(layouts: Iterator[PageLayout], helper: ThreadPoolExecutor) -> Iterator[PageLayout]:
    """The next page is laid out while the network reads this one."""
    layout = next(layouts, None)
    while layout is not None:
        coming = helper.submit(next, layouts, None)
        yield layout
        layout = coming.result()
