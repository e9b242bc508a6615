"""What PDFium does not tell about a PDF: its attachments, its unit of length, and how fine its pictures' masks are."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field

import pikepdf

from examiner_app.scans.containers import Member
from examiner_app.scans.kinds import damaged
from examiner_app.scans.limits import MAX_FILE_BYTES, Allowance, check_page_count, check_page_size

pikepdf.settings.set_qpdf_limits(flate_max_memory=MAX_FILE_BYTES, run_length_max_memory=MAX_FILE_BYTES)

Size = tuple[int, int]
MARK_UP = {"/Highlight", "/Underline", "/StrikeOut", "/Squiggly", "/Line", "/Caret", "/Text", "/Popup", "/Link"}
MARK_UP |= {"/FileAttachment"}
"""Annotations that are never handwriting, and hide none."""


@dataclass(frozen=True, eq=False)
class Structure:
    data: bytes
    """The file, with its fields, stamps and other annotations made part of their pages. Mark-up stays apart."""
    units: dict[int, float] = field(default_factory=dict)
    """By page, the points in its unit of length."""
    masks: dict[Size, Size] = field(default_factory=dict)
    """The size of the finest mask that a picture of each size has."""
    attachments: list[Member] = field(default_factory=list)


def structure_of(data: bytes, allowance: Allowance) -> Structure:
    # Both libraries repair a file that breaks off, and the missing scans then come out as blank pages.
    end = data.rfind(b"%%EOF")
    if end < 0 or data.find(b" obj", end) >= 0:
        raise damaged("PDF")
    try:
        pdf = pikepdf.open(io.BytesIO(data))
    except (pikepdf.PasswordError, pikepdf.PdfError):
        return Structure(data)  # PDFium names the cause, if it cannot mend it
    try:
        with pdf:
            check_page_count(len(pdf.pages))
            units = {number: float(page.obj.get("/UserUnit", 1)) for number, page in enumerate(pdf.pages)}
            masks, attachments = _masks(pdf), list(_attachments(pdf, allowance))
            return Structure(_flattened(pdf) or data, units, masks, attachments)
    except (pikepdf.PdfError, pikepdf.DataDecodingError, RuntimeError, TypeError, ValueError, AttributeError) as error:
        raise damaged("PDF") from error


def _size(image: pikepdf.Object) -> Size:
    return int(image.get("/Width", 0)), int(image.get("/Height", 0))


def _masks(pdf: pikepdf.Pdf) -> dict[Size, Size]:
    """Also refuses a picture that is too large, before any page is drawn."""
    masks: dict[Size, Size] = {}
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


def _attachments(pdf: pikepdf.Pdf, allowance: Allowance) -> Iterator[Member]:
    """Those of the whole file, then those pinned to its pages."""
    pinned = [each.get("/FS") for page in pdf.pages for each in _annotations(page)]
    seen = set()
    for entry in (*(pdf.attachments[name].obj for name in pdf.attachments), *pinned):
        file = entry.EF.get("/F") if isinstance(entry, pikepdf.Dictionary) and "/EF" in entry else None
        if entry is not None and isinstance(file, pikepdf.Stream) and file.objgen not in seen:
            seen.add(file.objgen)
            allowance.take(len(content := file.read_bytes()))
            yield Member(str(entry.get("/UF") or entry.get("/F") or f"attachment {len(seen)}"), content)


def _flattened(pdf: pikepdf.Pdf) -> bytes | None:
    """None if there is nothing to flatten."""
    annotated = [(page, own) for page in pdf.pages if (own := _annotations(page))]
    if all(str(each.get("/Subtype")) in MARK_UP for _, own in annotated for each in own):
        return None
    for page, own in annotated:
        page.obj.Annots = pikepdf.Array([each for each in own if str(each.get("/Subtype")) not in MARK_UP])
    pdf.generate_appearance_streams()
    pdf.flatten_annotations("screen")
    for page, own in annotated:
        mark_up = [each for each in own if str(each.get("/Subtype")) in MARK_UP]
        page.obj.Annots = pikepdf.Array([*_annotations(page), *mark_up])
    flat = io.BytesIO()
    pdf.save(
        flat, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none, fix_metadata_version=False
    )
    return flat.getvalue()
