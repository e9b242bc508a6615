"""From the bytes of a file to its pages, one at a time. Safe to call from several threads."""

from collections.abc import Iterator
from contextlib import closing

from examiner_app.scans.images import ImagePages
from examiner_app.scans.kinds import kind_of
from examiner_app.scans.limits import check_file_size
from examiner_app.scans.page import OutOfMemory, Page, ScanError
from examiner_app.scans.pdf import PdfPages


def read_pages(data: bytes, *, max_pixels: int | None = None) -> Iterator[Page]:
    """A page of more than `max_pixels` is reduced by a whole factor."""
    with closing(_open(data)) as pages:
        for index in range(len(pages)):
            yield _decode(pages, index, max_pixels)


def read_page(data: bytes, index: int, *, max_pixels: int | None = None) -> Page:
    with closing(_open(data)) as pages:
        if not 0 <= index < len(pages):
            raise ScanError(f"The file has no page {index + 1}.")
        return _decode(pages, index, max_pixels)


def count_pages(data: bytes) -> int:
    """Decodes nothing, so a file that passes may still prove damaged."""
    with closing(_open(data)) as pages:
        return len(pages)


def _open(data: bytes) -> ImagePages | PdfPages:
    check_file_size(len(data))
    kind = kind_of(data)
    return PdfPages(data) if kind == "PDF" else ImagePages(data, kind)


def _decode(pages: ImagePages | PdfPages, index: int, max_pixels: int | None) -> Page:
    try:
        return pages.page(index, max_pixels)
    except MemoryError as error:
        raise OutOfMemory(index) from error
