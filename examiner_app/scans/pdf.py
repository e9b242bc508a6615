"""Draws the pages of PDF files as a viewer does, at the resolution of the scan inside them."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from examiner_app.scans.formats import damage_error
from examiner_app.scans.jpeg_damage import jpeg_is_damaged
from examiner_app.scans.limits import MAX_PAGE_PIXELS, MAX_PAGE_SIDE, check_page_size
from examiner_app.scans.page import WHOLE_PAGE, HandwritingLayer, Page, RelativeBox
from examiner_app.scans.pdf_structure import PdfStructure
from examiner_app.scans.pdfium_tools import (
    PDFIUM_LOCK,
    POINTS_PER_INCH,
    area_of,
    draw_area,
    is_stroke,
    is_white,
    recolour,
    to_page,
    using_pdfium,
    whole_area_of,
)
from examiner_app.scans.pixels import WHITE_INK_LEVEL
from examiner_app.scans.resolution import plausible_resolution

_COVERING_ANNOTATIONS = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_REDACT)


@dataclass(frozen=True)
class PdfRenderingParameters:
    """Thresholds for choosing the resolution and the area at which a PDF page is drawn."""

    drawing_dpi: int = 300
    """The resolution for a page with vector drawings, which is enough for pen strokes."""
    enough_drawing_pixels: tuple[int, int] = (3530, 5000)
    """Content that has this many pixels on both its shorter and its longer side is not enlarged further.

    Some programs use one point for each pixel of a photograph, and 300 dpi would make such a page enormous.
    """
    max_drawing_pixels: int = 100_000_000
    """The most pixels to which a drawing is enlarged, which bounds the memory for a tablet's endless page."""
    min_scan_coverage: float = 0.05
    """A picture that covers less of the page than this, and has few pixels, is a logo and not a scan."""
    min_scan_pixels: int = 200_000
    """A picture with this many pixels is a scan however little of the page it covers."""
    enlarged_page_pixels: int = 40_000_000
    """A small, dense picture may always enlarge its page to this many pixels."""
    max_page_to_picture_ratio: int = 80
    """Beyond that, the page may have at most this multiple of its pictures' pixels, which bounds the memory."""
    max_cropped_share: float = 0.5
    """Handwriting is drawn by itself if it takes up no more than this share of the page's area."""
    min_cropped_side: float = 7.0
    """It must also be this many points wide and high, which is about the height of one letter."""
    min_strokes: int = 3
    """Fewer white paths than this are backgrounds, and not writing in white ink."""
    page_break_reach: float = 60.0
    """Strokes that a page break cuts are drawn this many points beyond it, which is more than a line's height."""


PDF_RENDERING = PdfRenderingParameters()


@dataclass(frozen=True)
class _Picture:
    columns: int
    rows: int
    area: float
    scale: float
    """The pixels per point, along the axis with the finer resolution."""


class PdfPages:
    """The pages of a PDF file."""

    def __init__(self, structure: PdfStructure) -> None:
        self._structure = structure
        with using_pdfium():
            self._document = pdfium.PdfDocument(structure.data)
            self._count = len(self._document)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        """Close the document."""
        with PDFIUM_LOCK:
            self._document.close()

    def page(self, index: int, max_pixels: int | None) -> Page:
        """Draw one page, reduced by a whole factor if it has more than `max_pixels`."""
        unit = self._structure.units.get(index, 1.0)
        unit = unit if unit > 0 else 1.0
        with using_pdfium(index), closing(self._document[index]) as page:
            items = list(page.get_objects())
            images = [each for each in items if each.type == raw.FPDF_PAGEOBJ_IMAGE]
            pictures = [_measure(each, self._structure) for each in images]
            if any(map(_is_damaged_jpeg, images)):
                raise damage_error("PDF", index)
            drawn_on = raw.FPDFPage_GetAnnotCount(page) > 0 or any(map(is_stroke, items))
            area, points = _handwriting_area(page, items), page.get_size()
            content = points[0] * area[2], points[1] * area[3]
            page_scale, content_scale = (_drawing_scale(content, canvas, unit) for canvas in (points, content))
            width, height = _pixel_size(page, pictures, drawn_on, page_scale)
            check_page_size(width, height)
            dpi = width / (page.get_width() * unit) * POINTS_PER_INCH
            pixels = draw_area(page, width, height, WHOLE_PAGE, max_pixels)
            if revealed := not images and _reveal_white_ink(items, pixels):
                pixels = draw_area(page, width, height, WHOLE_PAGE, max_pixels)
            area = area if images else _across_page_breaks(page, items, area, index, self._count)
            # On a page too large to be drawn finely as a whole, the part with the writing still can be.
            zoom = max(1.0, content_scale * points[0] / width) if drawn_on and content_scale > page_scale else 1.0
            layer = _handwriting_layer(page, items, area, (round(zoom * width), round(zoom * height)), max_pixels)
        resolution = plausible_resolution(dpi, dpi, (width, height))
        return Page(pixels, width, height, resolution.dpi, handwriting_layer=layer, revealed_ink=revealed)


def _is_damaged_jpeg(image: pdfium.PdfImage) -> bool:
    """Return whether the image is a damaged JPEG, which PDFium would draw with wrong or missing pixels."""
    try:
        if image.get_filters(skip_simple=True) not in (["DCTDecode"], ["DCT"]):
            return False
    except UnicodeDecodeError:  # The name of the image's compression is itself damaged.
        return True
    if (is_damaged := jpeg_is_damaged(bytes(image.get_data(decode_simple=True)))) is not None:
        return is_damaged
    bitmap = raw.FPDFImageObj_GetBitmap(image)
    raw.FPDFBitmap_Destroy(bitmap)
    return not bitmap


def _reveal_white_ink(items: list[pdfium.PdfObject], shown: np.ndarray) -> bool:
    """Make the pen strokes black if all are white and the page shows nothing, and return whether that was so."""
    strokes = list(filter(is_stroke, items))
    if len(strokes) < PDF_RENDERING.min_strokes or shown.min() < WHITE_INK_LEVEL or not all(map(is_white, strokes)):
        return False
    for stroke in strokes:
        recolour(stroke, (0, 0, 0))
    return True


def _across_page_breaks(
    page: pdfium.PdfPage, items: list[pdfium.PdfObject], area: RelativeBox, index: int, count: int
) -> RelativeBox:
    """Extend the area beyond each break between two pages that cuts pen strokes, so that the words there are whole.

    A tablet program that divides an endless page writes such a stroke into both pages.
    """
    spans = [(y, y + height) for _, y, _, height in (whole_area_of(page, each) for each in items if is_stroke(each))]
    reach = PDF_RENDERING.page_break_reach / page.get_height()
    cut_top, cut_bottom = (any(low < edge < high < low + 2 * reach for low, high in spans) for edge in (0, 1))
    above, below = cut_top and index > 0, cut_bottom and index + 1 < count
    if not above and not below:
        return area
    top, bottom = -reach if above else area[1], 1 + reach if below else area[1] + area[3]
    return area[0], top, area[2], bottom - top


def _pixel_size(page: pdfium.PdfPage, pictures: list[_Picture], drawn_on: bool, drawing: float) -> tuple[int, int]:
    """Return the width and height, in pixels, at which to draw the page, given the scale for a drawing."""
    scale = _pixels_per_point(page.get_width(), page.get_height(), pictures, drawn_on, drawing)
    width, height = (max(1, round(side * scale)) for side in page.get_size())
    # A page's size is often rounded to whole points, and a scan stretched by one pixel is blurred throughout.
    for picture in pictures:
        for size in ((picture.columns, picture.rows), (picture.rows, picture.columns)):
            if math.dist(size, (width, height)) <= scale:
                return size
    return width, height


def _pixels_per_point(width: float, height: float, pictures: list[_Picture], drawn_on: bool, drawing: float) -> float:
    """Return the scan's own resolution if the page is one scan, and otherwise at least enough for pen strokes."""
    # The finest resolution at which a fair part of the page is held, be it in one picture or in many strips.
    covered = scan = 0.0
    for picture in sorted(pictures, key=lambda picture: -picture.scale):
        covered += picture.area / (width * height)
        is_large = picture.columns * picture.rows >= PDF_RENDERING.min_scan_pixels
        if not scan and (covered >= PDF_RENDERING.min_scan_coverage or is_large):
            scan = picture.scale
    held = sum(picture.columns * picture.rows for picture in pictures)
    allowed = max(PDF_RENDERING.enlarged_page_pixels, PDF_RENDERING.max_page_to_picture_ratio * held)
    allowed_scale = math.sqrt(min(allowed, 0.999 * MAX_PAGE_PIXELS) / (width * height))
    scan = min(scan, allowed_scale)

    # A copier's compact PDF lays coarse colour layers over each other, with the sharp strokes in an unlisted mask.
    layered = len(pictures) > 1 and covered > 1.2
    if scan and not drawn_on and not layered:
        return scan
    return max(scan, drawing)


def _drawing_scale(content: tuple[float, float], canvas: tuple[float, float], unit: float) -> float:
    """Return the pixels per point for vector content of this width and height, when all of `canvas` is drawn."""
    short_side, long_side = PDF_RENDERING.enough_drawing_pixels
    return min(
        unit * PDF_RENDERING.drawing_dpi / POINTS_PER_INCH,
        max(short_side / min(content), long_side / max(content)),
        math.sqrt(PDF_RENDERING.max_drawing_pixels / math.prod(canvas)),
        MAX_PAGE_SIDE / max(canvas),
    )


def _measure(image: pdfium.PdfImage, structure: PdfStructure) -> _Picture:
    check_page_size(*(size := image.get_px_size()))
    (columns, rows), matrix = structure.masks.get(size, size), image.get_matrix().multiply(to_page(image))
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return _Picture(columns, rows, across * down, max(columns / across, rows / down) if across * down else 0.0)


def _handwriting_layer(
    page: pdfium.PdfPage,
    items: list[pdfium.PdfObject],
    area: RelativeBox,
    size: tuple[int, int],
    max_pixels: int | None,
) -> HandwritingLayer | None:
    """Draw an area of the page without its text and mark-up, or return None if that is the page as it is shown.

    `size` is the whole page's in pixels. Anything that covers writing, such as a redaction, still covers it.
    """
    texts = [
        each
        for each in items
        if each.type == raw.FPDF_PAGEOBJ_TEXT
        and raw.FPDFTextObj_GetTextRenderMode(each) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    ]
    text_areas = [area_of(page, each) for each in texts]
    marked_up = False
    for kind, annotation in _annotations(page):
        if kind != raw.FPDF_ANNOT_INK and kind not in _COVERING_ANNOTATIONS:
            marked_up |= bool(raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN))
    if not text_areas and not marked_up and area == WHOLE_PAGE:
        return None
    for each in texts:
        raw.FPDFPageObj_SetIsActive(each, False)
    return HandwritingLayer(draw_area(page, *size, area, max_pixels), area, tuple(text_areas))


def _annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, raw.FPDF_ANNOTATION]]:
    """Yield the kind and the handle of each annotation. A handle is valid only until the next one is yielded."""
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _handwriting_area(page: pdfium.PdfPage, items: list[pdfium.PdfObject]) -> RelativeBox:
    """Return the part of the page that holds its pictures and strokes, or the whole page unless that part is small.

    A small part is drawn by itself, so that it keeps its resolution.
    """
    areas = [area_of(page, each) for each in items if each.type == raw.FPDF_PAGEOBJ_IMAGE or is_stroke(each)]
    if not areas or raw.FPDF_ANNOT_INK in [kind for kind, _ in _annotations(page)]:
        return WHOLE_PAGE
    boxes = np.array(areas)
    low, high = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    is_sliver = ((high - low) * page.get_size()).min() < PDF_RENDERING.min_cropped_side
    if is_sliver or (high - low).prod() > PDF_RENDERING.max_cropped_share:
        return WHOLE_PAGE
    return (*low.tolist(), *(high - low).tolist())
