"""Reads what PDFium does not report about a PDF: its attachments, its unit of length and the sizes of image masks."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field

import pikepdf

from examiner_app.scans.embedded import EmbeddedFile
from examiner_app.scans.formats import damage_error
from examiner_app.scans.limits import MAX_FILE_BYTES, UnpackBudget, check_page_count, check_page_size

pikepdf.settings.set_qpdf_limits(flate_max_memory=MAX_FILE_BYTES, run_length_max_memory=MAX_FILE_BYTES)

_Size = tuple[int, int]
_MARK_UP = {"/Highlight", "/Underline", "/StrikeOut", "/Squiggly", "/Line", "/Caret", "/Text", "/Popup", "/Link"}
_MARK_UP |= {"/FileAttachment"}
"""The kinds of annotation that are never handwriting and never hide any."""


@dataclass(frozen=True, eq=False)
class PdfStructure:
    """A PDF file prepared for drawing, with the facts about it that PDFium does not report."""

    data: bytes
    """The file with its fields, stamps and other annotations merged into their pages. Mark-up stays separate."""
    units: dict[int, float] = field(default_factory=dict)
    """The number of points in each page's unit of length, by page index."""
    masks: dict[_Size, _Size] = field(default_factory=dict)
    """For each image size, the width and height in pixels of the largest mask that such an image has."""
    attachments: list[EmbeddedFile] = field(default_factory=list)


def read_pdf_structure(data: bytes, budget: UnpackBudget) -> PdfStructure:
    """Read a PDF's structure and attachments, or raise `ScanError` if it is damaged or exceeds a limit."""
    # Both libraries repair a truncated file, and the missing scans then come out as blank pages.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise damage_error("PDF")
    try:
        pdf = pikepdf.open(io.BytesIO(data))
    except (pikepdf.PasswordError, pikepdf.PdfError):
        return PdfStructure(data)  # PDFium repairs the file or reports the cause.
    try:
        with pdf:
            check_page_count(len(pdf.pages))
            units = {number: float(page.obj.get("/UserUnit", 1)) for number, page in enumerate(pdf.pages)}
            masks, attachments = _masks(pdf), list(_attachments(pdf, budget))
            return PdfStructure(_flattened(pdf) or data, units, masks, attachments)
    except (pikepdf.PdfError, pikepdf.DataDecodingError, RuntimeError, TypeError, ValueError, AttributeError) as error:
        raise damage_error("PDF") from error


def _size(image: pikepdf.Object) -> _Size:
    return int(image.get("/Width", 0)), int(image.get("/Height", 0))


def _masks(pdf: pikepdf.Pdf) -> dict[_Size, _Size]:
    """Return the size of the largest mask for each image size. An image that is too large is refused here."""
    masks: dict[_Size, _Size] = {}
    for image in pdf.objects:
        if isinstance(image, pikepdf.Stream) and image.get("/Subtype") == "/Image":
            check_page_size(*(size := _size(image)))
            for mask in (image.get("/SMask"), image.get("/Mask")):
                if isinstance(mask, pikepdf.Stream):
                    masks[size] = max(masks.get(size, size), _size(mask))
    return masks


def _annotations(page: pikepdf.Page) -> list[pikepdf.Dictionary]:
    listed = page.obj.get("/Annots")
    return (
        [each for each in listed if isinstance(each, pikepdf.Dictionary)] if isinstance(listed, pikepdf.Array) else []
    )


def _attachments(pdf: pikepdf.Pdf, budget: UnpackBudget) -> Iterator[EmbeddedFile]:
    """Yield the attachments of the whole file, and then those that are pinned to its pages."""
    pinned = [each.get("/FS") for page in pdf.pages for each in _annotations(page)]
    seen = set()
    for entry in (*(pdf.attachments[name].obj for name in pdf.attachments), *pinned):
        file = entry.EF.get("/F") if isinstance(entry, pikepdf.Dictionary) and "/EF" in entry else None
        if entry is not None and isinstance(file, pikepdf.Stream) and file.objgen not in seen:
            seen.add(file.objgen)
            budget.spend(len(content := file.read_bytes()))
            yield EmbeddedFile(str(entry.get("/UF") or entry.get("/F") or f"attachment {len(seen)}"), content)


def _flattened(pdf: pikepdf.Pdf) -> bytes | None:
    """Return the file with its annotations merged into the pages, or None if there are none to merge."""
    annotated = [(page, own) for page in pdf.pages if (own := _annotations(page))]
    if all(str(each.get("/Subtype")) in _MARK_UP for _, own in annotated for each in own):
        return None
    for page, own in annotated:
        page.obj.Annots = pikepdf.Array([each for each in own if str(each.get("/Subtype")) not in _MARK_UP])
    pdf.generate_appearance_streams()
    pdf.flatten_annotations("screen")
    for page, own in annotated:
        mark_up = [each for each in own if str(each.get("/Subtype")) in _MARK_UP]
        page.obj.Annots = pikepdf.Array([*_annotations(page), *mark_up])
    flat = io.BytesIO()
    pdf.save(
        flat, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none, fix_metadata_version=False
    )
    return flat.getvalue()
