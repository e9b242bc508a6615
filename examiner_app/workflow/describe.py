"""Runs page layout and the handwriting model on a scan."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cv2

from ..engine.describe import describe
from ..engine.description import Description
from ..engine.model import Model
from ..layout.analysis import MAX_DECODED_PIXELS, NO_EDITS, analyse_layout
from ..layout.elements import PageEdits, PageLayout
from ..layout.ids import inherit_ids
from ..scans.page import Page, PageMemoryError, ScanError
from ..scans.read import read_pages

_Pages = bytes | Page | Iterable[Page]
"""The bytes of a file, or pages that were decoded at `MAX_DECODED_PIXELS`."""


def lay_out_scan(
    scan: _Pages,
    *,
    pages: Sequence[int] | None = None,
    edits_for: Callable[[Page], PageEdits] = lambda page: NO_EDITS,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[PageLayout]:
    """Yield the layout of each page. `pages` selects pages of a file, and `checkpoint` may raise to cancel."""
    if isinstance(scan, bytes):
        scan = read_pages(scan, pages=pages, max_pixels=MAX_DECODED_PIXELS)
    for page in [scan] if isinstance(scan, Page) else scan:
        checkpoint()
        with _layout_errors(page):
            layout = analyse_layout(page, edits_for(page))
        yield layout


@contextmanager
def _layout_errors(page: Page) -> Iterator[None]:
    """Convert OpenCV's errors and lack of memory to a `ScanError`, so that they do not end a batch."""
    try:
        yield
    except (cv2.error, MemoryError) as error:
        if isinstance(error, MemoryError) or error.code == cv2.Error.StsNoMem:
            raise PageMemoryError(page.index) from error
        raise ScanError(f"Page {page.index + 1} could not be examined: {error.err}.") from error


def describe_scan(
    model: Model,
    scan: _Pages,
    *,
    pages: Sequence[int] | None = None,
    edits: Mapping[int, PageEdits] | None = None,
    checkpoint: Callable[[], None] = lambda: None,
    overlay: bool = True,
    earlier: Sequence[PageLayout] = (),
) -> Description:
    """Find the lines and words in a scan, run the handwriting model on them, and return the layout and features.

    `edits` holds the examiner's edits by page index. Words, lines and regions keep the ids that they have in the
    `earlier` layouts of the same pages. `checkpoint` may raise an exception to cancel the work.
    """
    before, edits = {page.index: page for page in earlier}, edits or {}
    found = lay_out_scan(
        scan, pages=pages, edits_for=lambda page: edits.get(page.index, NO_EDITS), checkpoint=checkpoint
    )
    layouts = (inherit_ids(page, before[page.index]) if page.index in before else page for page in found)
    return describe_layouts(model, layouts, checkpoint, overlay=overlay)


def describe_layouts(
    model: Model, layouts: Iterable[PageLayout], checkpoint: Callable[[], None] = lambda: None, *, overlay: bool = True
) -> Description:
    """Run the handwriting model on the words in some page layouts, and return the document's features.

    If `layouts` is a generator, a helper thread produces the next page while the model works on the current one.
    """
    with ThreadPoolExecutor(1, "examiner-layout") as helper:
        return describe(model, _one_ahead(iter(layouts), helper), checkpoint, overlay=overlay)


def _one_ahead(layouts: Iterator[PageLayout], helper: ThreadPoolExecutor) -> Iterator[PageLayout]:
    """Yield the layouts, computing the next page's while the network processes the current one."""
    layout = next(layouts, None)
    while layout is not None:
        coming = helper.submit(next, layouts, None)
        yield layout
        layout = coming.result()
