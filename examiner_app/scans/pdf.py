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
from examiner_app.scans.limits import MAX_PAGE_PIXELS, check_page_size
from examiner_app.scans.page import WHOLE, Area, Page, ScanError, Untyped
from examiner_app.scans.pdf_structure import Structure
from examiner_app.scans.pixels import grey_if_colourless, reduction
from examiner_app.scans.resolution import judge

# PDFium may not be entered from two threads, even for different documents. Everything opened is also closed under
# the lock, since the garbage collector would do it on any thread. Re-entrant: it may close an abandoned reader.
_PDFIUM = threading.RLock()

_POINTS_PER_INCH = 72
_DRAWING_DPI = 300
_DRAWING_LONG_SIDE = 5000  # some programs make a page of one point for each pixel of a photograph
_SCAN_COVERAGE, _SCAN_PIXELS = 0.05, 200_000  # a picture with less of the page and fewer pixels is a logo
_FRAMED_PAGE_PIXELS, _FRAME_TO_PICTURE = 40_000_000, 80  # how far a small, dense picture may enlarge its page
_RECTANGLE = 5  # segments; a path with no more is a rule or a background
_SMALL_PART, _SLIVER = 0.5, 0.01  # of the page's area, and of its side
_COVERING = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_REDACT)


@dataclass(frozen=True)
class _Picture:
    columns: int
    rows: int
    area: float
    scale: float
    """Pixels to a point, along the finer axis."""


class PdfPages:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        with _pdfium():
            self._document = pdfium.PdfDocument(structure.data)
            self._count = len(self._document)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()

    def page(self, index: int, max_pixels: int | None) -> Page:
        unit = self._structure.units.get(index, 1.0)
        unit = unit if unit > 0 else 1.0
        with _pdfium(index), closing(self._document[index]) as page:
            items = list(page.get_objects())
            pictures = [_measure(each, self._structure) for each in items if each.type == raw.FPDF_PAGEOBJ_IMAGE]
            drawn_on = raw.FPDFPage_GetAnnotCount(page) > 0 or any(map(_is_stroke, items))
            width, height = _size(page, pictures, drawn_on, unit)
            check_page_size(width, height)
            dpi = width / (page.get_width() * unit) * _POINTS_PER_INCH
            pixels = _draw(page, width, height, WHOLE, max_pixels)
            untyped = _untyped(page, items, width, height, max_pixels)
        return Page(pixels, width, height, judge(dpi, dpi, (width, height)).dpi, untyped=untyped)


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


def _is_stroke(item: pdfium.PdfObject) -> bool:
    return bool(item.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(item) > _RECTANGLE)


def _size(page: pdfium.PdfPage, pictures: list[_Picture], drawn_on: bool, unit: float) -> tuple[int, int]:
    """In pixels."""
    scale = _scale(page.get_width(), page.get_height(), pictures, drawn_on, unit)
    width, height = (max(1, round(side * scale)) for side in page.get_size())
    # A page's size is often rounded to whole points, and a scan stretched by one pixel is blurred throughout.
    for picture in pictures:
        for size in ((picture.columns, picture.rows), (picture.rows, picture.columns)):
            if math.dist(size, (width, height)) <= scale:
                return size
    return width, height


def _scale(width: float, height: float, pictures: list[_Picture], drawn_on: bool, unit: float) -> float:
    """Pixels to a point: the scan's own where the page is one scan, and enough for pen strokes where it is more."""
    # The finest resolution at which a fair part of the page is held, be it in one picture or in many strips.
    covered = scan = 0.0
    for picture in sorted(pictures, key=lambda picture: -picture.scale):
        covered += picture.area / (width * height)
        if not scan and (covered >= _SCAN_COVERAGE or picture.columns * picture.rows >= _SCAN_PIXELS):
            scan = picture.scale
    held = sum(picture.columns * picture.rows for picture in pictures)
    allowed = min(max(_FRAMED_PAGE_PIXELS, _FRAME_TO_PICTURE * held), 0.999 * MAX_PAGE_PIXELS)
    scan = min(scan, math.sqrt(allowed / (width * height)))

    # A copier's compact PDF lays coarse colour layers over each other, with the sharp strokes in an unlisted mask.
    layered = len(pictures) > 1 and covered > 1.2
    if scan and not drawn_on and not layered:
        return scan
    return max(scan, min(unit * _DRAWING_DPI / _POINTS_PER_INCH, _DRAWING_LONG_SIDE / max(width, height)))


def _to_page(item: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """From the form that holds the object, if any."""
    matrix, form = pdfium.PdfMatrix(), item.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    return matrix


def _measure(image: pdfium.PdfImage, structure: Structure) -> _Picture:
    check_page_size(*(size := image.get_px_size()))
    (columns, rows), matrix = structure.masks.get(size, size), image.get_matrix().multiply(_to_page(image))
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return _Picture(columns, rows, across * down, max(columns / across, rows / down) if across * down else 0.0)


def _area(page: pdfium.PdfPage, rectangle: tuple[float, float, float, float]) -> Area:
    fine = 100_000
    shown = pdfium.PdfPosConv(page, (0, 0, fine, fine, 0))
    corners = np.clip([shown.to_bitmap(*rectangle[:2]), shown.to_bitmap(*rectangle[2:])], 0, fine) / fine
    return (*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist())


def _area_of(page: pdfium.PdfPage, item: pdfium.PdfObject) -> Area:
    return _area(page, _to_page(item).on_rect(*item.get_bounds()))


def _untyped(
    page: pdfium.PdfPage, items: list[pdfium.PdfObject], width: int, height: int, max_pixels: int | None
) -> Untyped | None:
    """None where that is the page as shown. What covers writing, as a redaction does, still covers it."""
    texts = [
        each
        for each in items
        if each.type == raw.FPDF_PAGEOBJ_TEXT
        and raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    ]
    typed = [_area_of(page, each) for each in texts]
    kept = [_area_of(page, each) for each in items if each.type == raw.FPDF_PAGEOBJ_IMAGE or _is_stroke(each)]
    marked_up = False
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if (kind := raw.FPDFAnnot_GetSubtype(annotation)) == raw.FPDF_ANNOT_INK:
            kept.append(WHOLE)
        elif kind not in _COVERING:
            marked_up |= bool(raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN))
        raw.FPDFPage_CloseAnnot(annotation)
    area = _around(kept)
    if not typed and not marked_up and area == WHOLE:
        return None
    for each in texts:
        raw.FPDFPageObj_SetIsActive(each, False)
    return Untyped(_draw(page, width, height, area, max_pixels), area, tuple(typed))


def _around(areas: list[Area]) -> Area:
    """A small scan on a large page is drawn by itself, so that it keeps its resolution."""
    if not areas:
        return WHOLE
    boxes = np.array(areas)
    low, high = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    if (high - low).prod() > _SMALL_PART or (high - low).min() < _SLIVER:
        return WHOLE
    return (*low.tolist(), *(high - low).tolist())


def _draw(page: pdfium.PdfPage, width: int, height: int, area: Area, max_pixels: int | None) -> np.ndarray:
    """`width` and `height` are the whole page's, at full size."""
    columns, rows = max(1, round(width * area[2])), max(1, round(height * area[3]))
    factor = reduction(columns, rows, max_pixels)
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
