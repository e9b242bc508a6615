"""What every user of PDFium needs: its lock, the places and colours of a page's objects, and drawing."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from examiner_app.scans.formats import PASSWORD_CAUSE, damage_error
from examiner_app.scans.page import RelativeBox, ScanError
from examiner_app.scans.pixels import WHITE_INK_LEVEL, grey_if_colourless, reduction_factor

# PDFium may not be entered from two threads, even for different documents. Everything opened is also closed under
# the lock, because the garbage collector would close it on any thread. The lock is re-entrant because the collector
# may close an abandoned reader while the lock is held.
PDFIUM_LOCK = threading.RLock()

POINTS_PER_INCH = 72
_RECTANGLE_SEGMENTS = 5
"""A path with no more segments than this is a rule or a background, and not a pen stroke."""


@contextmanager
def using_pdfium(index: int | None = None) -> Iterator[None]:
    """Enter a block in which only this thread may call PDFium, and in which PDFium's errors become `ScanError`.

    `index` is the zero-based index of the page being read, if any, which is used in the error message.
    """
    with PDFIUM_LOCK:
        try:
            yield
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise ScanError(PASSWORD_CAUSE) from error
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise ScanError("The PDF is encrypted for certain recipients. Ask for an unencrypted copy.") from error
            raise damage_error("PDF", index) from error


def is_stroke(item: pdfium.PdfObject) -> bool:
    """Return whether the object is a path that may be a pen stroke."""
    return bool(item.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(item) > _RECTANGLE_SEGMENTS)


def to_page(item: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """Return the transform from the coordinates of the form XObject that contains `item` to those of the page.

    It is the identity if the object lies directly on the page. It does not include the object's own matrix.
    """
    matrix, form = pdfium.PdfMatrix(), item.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    return matrix


def relative_box(page: pdfium.PdfPage, rectangle: tuple[float, float, float, float]) -> RelativeBox:
    """Convert a rectangle (left, bottom, right, top) in PDF points to (x, y, width, height) as fractions of the page.

    The result refers to the page as a viewer displays it, and may extend beyond the page.
    """
    fine = 100_000
    shown = pdfium.PdfPosConv(page, (0, 0, fine, fine, 0))
    (x, y), (far_x, far_y) = shown.to_bitmap(*rectangle[:2]), shown.to_bitmap(*rectangle[2:])
    return min(x, far_x) / fine, min(y, far_y) / fine, abs(far_x - x) / fine, abs(far_y - y) / fine


def whole_area_of(page: pdfium.PdfPage, item: pdfium.PdfObject) -> RelativeBox:
    """Return a PDF object's bounding box as fractions of the page's size, without clipping it to the page."""
    return relative_box(page, to_page(item).on_rect(*item.get_bounds()))


def area_of(page: pdfium.PdfPage, item: pdfium.PdfObject) -> RelativeBox:
    """Return a PDF object's bounding box, clipped to the page, as fractions of the page's width and height."""
    x, y, width, height = whole_area_of(page, item)
    left, top, right, bottom = (min(max(each, 0.0), 1.0) for each in (x, y, x + width, y + height))
    return left, top, right - left, bottom - top


def paints_of(path: pdfium.PdfObject) -> dict[str, tuple[int, ...]]:
    """Return the RGBA colours of a path's "fill" and its "stroke", for those that it paints."""
    filled, stroked, paints = ctypes.c_int(), ctypes.c_int(), {}
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    for name, used, read in (
        ("fill", filled, raw.FPDFPageObj_GetFillColor),
        ("stroke", stroked, raw.FPDFPageObj_GetStrokeColor),
    ):
        channels = [ctypes.c_uint() for _ in "RGBA"]
        if used.value and read(path, *channels):
            paints[name] = tuple(each.value for each in channels)
    return paints


def is_white(path: pdfium.PdfObject) -> bool:
    """Return whether a path is painted, and only in white."""
    paints = paints_of(path).values()
    return bool(paints) and all(min(paint[:3]) >= WHITE_INK_LEVEL for paint in paints)


def recolour(item: pdfium.PdfObject, colour: tuple[int, int, int]) -> None:
    """Give a path or a text an opaque RGB colour. Only the page in memory changes."""
    raw.FPDFPageObj_SetFillColor(item, *colour, 255)
    raw.FPDFPageObj_SetStrokeColor(item, *colour, 255)


def draw_area(page: pdfium.PdfPage, width: int, height: int, area: RelativeBox, max_pixels: int | None) -> np.ndarray:
    """Render an area of a PDF page, given as fractions of the page's size, to a grey or RGB array.

    `width` and `height` are the size of the whole page in pixels at full resolution. If the area would have more than
    `max_pixels` pixels, it is downscaled by a whole factor.
    """
    columns, rows = max(1, round(width * area[2])), max(1, round(height * area[3]))
    factor = reduction_factor(columns, rows, max_pixels)
    columns, rows = math.ceil(columns / factor), math.ceil(rows / factor)
    # PDFium rounds outwards: without the inset, a scan that fills the page may land on one pixel more than it has.
    inset = 0.02
    wide, high = (columns - 2 * inset) / area[2], (rows - 2 * inset) / area[3]
    across, down = wide / page.get_width(), high / page.get_height()
    matrix = raw.FS_MATRIX(across, 0, 0, down, inset - wide * area[0], inset - high * area[1])
    with closing(pdfium.PdfBitmap.new_native(columns, rows, raw.FPDFBitmap_BGRx)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, columns, rows)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, columns, rows), raw.FPDF_ANNOT)
        return np.ascontiguousarray(grey_if_colourless(cv2.cvtColor(bitmap.to_numpy(), cv2.COLOR_BGRA2RGB)))
