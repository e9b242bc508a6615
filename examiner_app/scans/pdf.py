"""Pages of PDF files, drawn as a viewer draws them, at the resolution of the scan inside."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from examiner_app.scans.kinds import damaged
from examiner_app.scans.limits import check_page_count, check_page_size
from examiner_app.scans.page import Page, ScanError
from examiner_app.scans.pixels import grey_if_colourless, reduction
from examiner_app.scans.resolution import judge

# PDFium may not be entered from two threads, even for different documents. Everything opened is also closed under
# the lock, since the garbage collector would do it on any thread. Re-entrant: it may close an abandoned reader.
_PDFIUM = threading.RLock()

_POINTS_PER_INCH = 72
_DRAWING_DPI = 300
_DRAWING_LONG_SIDE = 5000  # some programs make a page of one point for each pixel of a photograph
_SCAN_COVERAGE = 0.05  # less than this of the page is a logo or a stamp
_FRAMED_PAGE_PIXELS = 40_000_000  # how far a small, dense picture may enlarge the page around it


@dataclass(frozen=True)
class _Picture:
    columns: int
    rows: int
    area: float
    scale: float
    """Pixels to a point, along the finer axis."""


class PdfPages:
    def __init__(self, data: bytes) -> None:
        # PDFium repairs a file that breaks off, and then draws the missing scans as blank pages.
        end = data.rfind(b"%%EOF")
        if end < 0 or data.find(b" obj", end) >= 0:
            raise damaged("PDF")
        with _pdfium():
            self._document = pdfium.PdfDocument(data)
            self._count = len(self._document)
        try:
            check_page_count(self._count)
            with _pdfium():
                if raw.FPDFDoc_GetAttachmentCount(self._document) and b"/Collection" in data:
                    raise ScanError("The PDF is a portfolio of other files. Take the scans out of it first.")
        except ScanError:
            self.close()
            raise

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()

    def page(self, index: int, max_pixels: int | None) -> Page:
        with _pdfium(index), closing(self._document[index]) as page:
            width, height = _size(page)
            dpi = width / page.get_width() * _POINTS_PER_INCH
            check_page_size(width, height)
            factor = reduction(width, height, max_pixels)
            drawn = _draw(page, math.ceil(width / factor), math.ceil(height / factor))
        pixels = grey_if_colourless(cv2.cvtColor(drawn, cv2.COLOR_BGRA2RGB))
        return Page(np.ascontiguousarray(pixels), width, height, judge(dpi, dpi, (width, height)).dpi, index)


@contextmanager
def _pdfium(index: int | None = None) -> Iterator[None]:
    with _PDFIUM:
        try:
            yield
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise ScanError("The PDF is password-protected. Save a copy without the password.") from error
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise ScanError("The PDF is encrypted for certain readers only. Ask for an open copy.") from error
            raise damaged("PDF", index) from error


def _size(page: pdfium.PdfPage) -> tuple[int, int]:
    """In pixels."""
    pictures = []
    drawn_on = raw.FPDFPage_GetAnnotCount(page) > 0
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(_measure(item))
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            drawn_on = drawn_on or raw.FPDFPath_CountSegments(item) > 5  # more than a background rectangle

    scale = _scale(page.get_width(), page.get_height(), pictures, drawn_on)
    width, height = (max(1, round(side * scale)) for side in page.get_size())
    # A page's size is often rounded to whole points, and a scan stretched by one pixel is blurred throughout.
    for picture in pictures:
        for size in ((picture.columns, picture.rows), (picture.rows, picture.columns)):
            if math.dist(size, (width, height)) <= scale:
                return size
    return width, height


def _scale(width: float, height: float, pictures: list[_Picture], drawn_on: bool) -> float:
    """Pixels to a point: the scan's own where the page is one scan, and enough for pen strokes where it is more."""
    # The finest resolution at which a fair part of the page is held, be it in one picture or in many strips.
    covered = scan = 0.0
    for picture in sorted(pictures, key=lambda picture: -picture.scale):
        covered += picture.area / (width * height)
        if not scan and covered >= _SCAN_COVERAGE:
            scan = picture.scale
    allowed = max(_FRAMED_PAGE_PIXELS, 4 * sum(picture.columns * picture.rows for picture in pictures))
    scan = min(scan, math.sqrt(allowed / (width * height)))

    # A copier's compact PDF lays coarse colour layers over each other, with the sharp strokes in an unlisted mask.
    layered = len(pictures) > 1 and covered > 1.2
    if scan and not drawn_on and not layered:
        return scan
    return max(scan, min(_DRAWING_DPI / _POINTS_PER_INCH, _DRAWING_LONG_SIDE / max(width, height)))


def _measure(image: pdfium.PdfImage) -> _Picture:
    columns, rows = image.get_px_size()
    check_page_size(columns, rows)
    matrix, form = image.get_matrix(), image.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return _Picture(columns, rows, across * down, max(columns / across, rows / down) if across * down else 0.0)


def _draw(page: pdfium.PdfPage, width: int, height: int) -> np.ndarray:
    # PDFium rounds outwards: without the inset, a scan that fills the page may land on one pixel more than it has.
    inset = 0.02
    across, down = (width - 2 * inset) / page.get_width(), (height - 2 * inset) / page.get_height()
    matrix, clip = raw.FS_MATRIX(across, 0, 0, down, inset, inset), raw.FS_RECTF(0, 0, width, height)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGRx)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, raw.FPDF_ANNOT)
        return bitmap.to_numpy()  # the buffer is Python's, and outlives the bitmap
