"""Lists the pictures, drawings and text that were placed on a file's pages, and draws each picture by itself."""

import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pypdfium2.raw as raw

from ..scans.formats import detect_format
from ..scans.limits import UnpackBudget
from ..scans.page import WHOLE_PAGE, RelativeBox
from ..scans.pdf_structure import read_pdf_structure
from ..scans.pdfium_tools import POINTS_PER_INCH, area_of, draw_area, paints_of, relative_box, to_page
from ..scans.placed import Origin, PlacedObject
from ..scans.read import file_parts
from .pdf_objects import PageObjects, opened_page, opened_pdf
from .pdf_pictures import is_masked, is_suspect, sort_pictures

MAX_PICTURE_PIXELS = 4_000_000
"""A larger picture is reduced."""
MAX_PICTURES = 40
"""At most this many of a page's pictures are drawn by themselves."""
ANNOTATION_DPI = 300
STROKE_GAP = 33
"""Vector strokes within this many preview pixels of one another, which is 0.3 inches, form one drawing."""
LETTER_GAP = 15
"""Text objects within this many preview pixels of one another form one piece of text."""
_OFFICE_FOLDERS = "word/media/", "ppt/media/", "xl/media/", "Pictures/"
_Masks = Mapping[tuple[int, int], tuple[int, int]]


def placed_objects(data: bytes, pages: Collection[int] | None = None) -> dict[int, list[PlacedObject]]:
    """Return the pictures, drawings and text that are separate objects on each page of a PDF or Word file.

    `pages` limits the search to those page indices. Raises ScanError if the file cannot be read.
    """
    if detect_format(data) not in ("PDF", "ZIP", "e-mail", "OLE"):
        return {}
    found: dict[int, list[PlacedObject]] = {}
    for part in file_parts(data)[0]:
        wanted = [index for index in part.pages if pages is None or index in pages]
        if any(f"/{part.name}".count(f"/{each}") for each in _OFFICE_FOLDERS):
            found |= {index: [PlacedObject(WHOLE_PAGE, over_scan=True)] for index in wanted}
        elif wanted and detect_format(part.file.data) == "PDF":
            structure = read_pdf_structure(part.file.data, UnpackBudget())
            with opened_pdf(structure.data) as document:
                for index in wanted:
                    with opened_page(document, index - part.pages.start) as objects:
                        found[index] = list(_on_page(objects, structure.masks))
    return found


def _on_page(objects: PageObjects, masks: _Masks) -> Iterator[PlacedObject]:
    pictures = sort_pictures(objects, masks)
    over_scan = bool(pictures.scan)
    for number, index in enumerate(pictures.others):
        if number < MAX_PICTURES and is_suspect(objects, pictures, index):
            yield _picture(objects, index, masks, over_scan)
        else:
            yield PlacedObject(area_of(objects.page, objects.items[index]), over_scan=over_scan)
    for group in objects.groups(np.flatnonzero(objects.strokes & (objects.shares > 0)), STROKE_GAP):
        yield PlacedObject(objects.area(group), Origin.DRAWING, over_scan=over_scan)
    # Recognised text is often kept beneath a scan, where it does not show.
    is_on_top = np.arange(len(objects.items)) > max((*pictures.scan, *pictures.layers), default=-1)
    for group in objects.groups(
        np.flatnonzero(objects.texts & ~objects.unpainted & is_on_top & (objects.shares > 0)), LETTER_GAP
    ):
        yield PlacedObject(objects.area(group), Origin.TEXT, over_scan=over_scan)
    if not over_scan:  # Whatever else such a page shows, such as ink that is stored as filled outlines, is drawn too.
        yield PlacedObject(WHOLE_PAGE, Origin.DRAWING)
    for area, is_drawing in _annotations(objects)[:MAX_PICTURES]:
        width, height = (round(each * ANNOTATION_DPI / POINTS_PER_INCH) for each in objects.page.get_size())
        with objects.leaving_out(range(len(objects.items))):
            pixels = draw_area(objects.page, width, height, area, MAX_PICTURE_PIXELS)
        yield PlacedObject(area, Origin.DRAWING if is_drawing else Origin.PICTURE, pixels, over_scan=over_scan)


def _picture(objects: PageObjects, index: int, masks: _Masks, over_scan: bool) -> PlacedObject:
    """Draw a picture without what lies under it or shows it through. Whatever covers it on the page still does."""
    image = objects.items[index]
    (columns, rows), matrix = masks.get(size := image.get_px_size(), size), image.get_matrix().multiply(to_page(image))
    across, down = columns / max(math.hypot(matrix.a, matrix.b), 1e-6), rows / max(math.hypot(matrix.c, matrix.d), 1e-6)
    if (abs(matrix.b) > abs(matrix.a)) != (objects.page.get_rotation() % 180 == 90):
        across, down = down, across

    def covers(other: int) -> bool:
        if objects.pictures[other]:
            return not is_masked(objects, other, masks)
        return bool(objects.paths[other] and not objects.strokes[other] and "fill" in paints_of(objects.items[other]))

    near = np.flatnonzero(objects.shared_with(objects.bounds[index] + [-0.01, -0.01, 0.01, 0.01]) > 0).tolist()
    area, (width, height) = area_of(objects.page, image), objects.page.get_size()
    with objects.leaving_out(each for each in near if each < index or (each > index and not covers(each))):
        pixels = draw_area(objects.page, round(width * across), round(height * down), area, MAX_PICTURE_PIXELS)
    return PlacedObject(area, Origin.PICTURE, pixels, down / across, over_scan)


def _annotations(objects: PageObjects) -> list[tuple[RelativeBox, bool]]:
    """Return the area of each stamp, signature field and ink annotation, and whether it is ink."""
    found = []
    for number in range(raw.FPDFPage_GetAnnotCount(objects.page)):
        annotation, rectangle = raw.FPDFPage_GetAnnot(objects.page, number), raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        # The value of a text field is a string, and that of a signed field is a dictionary.
        is_signed = raw.FPDFAnnot_GetValueType(annotation, b"V") in (
            raw.FPDF_OBJECT_DICTIONARY,
            raw.FPDF_OBJECT_REFERENCE,
        )
        is_wanted = kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK) or (kind == raw.FPDF_ANNOT_WIDGET and is_signed)
        if is_wanted and raw.FPDFAnnot_GetRect(annotation, rectangle):
            box = np.array(
                relative_box(objects.page, (rectangle.left, rectangle.bottom, rectangle.right, rectangle.top))
            )
            low, high = box[:2].clip(0, 1), (box[:2] + box[2:]).clip(0, 1)
            if ((high - low) * objects.page.get_size()).min() > 4:
                found.append(((*low.tolist(), *(high - low).tolist()), kind == raw.FPDF_ANNOT_INK))
        raw.FPDFPage_CloseAnnot(annotation)
    return found
