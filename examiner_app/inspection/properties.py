"""Reads what PDFs and images state about their making: programs, devices, authors and dates."""

import io
import re
import struct
from collections.abc import Mapping
from contextlib import suppress

import pikepdf
from pikepdf.models.metadata import decode_pdf_date
from PIL import ExifTags, Image

from ..scans.images import open_image
from ..text import printable

MAX_VALUE_LENGTH = 300
"""A longer value is cut to this many characters."""
_PDF_KEYS = {"/Title": "title", "/Author": "author", "/Creator": "created with", "/Producer": "producer"}
_PDF_DATES = {"/CreationDate": "created", "/ModDate": "modified"}
_EXIF_TAGS = {
    ExifTags.Base.Make: "device maker",
    ExifTags.Base.Model: "device",
    ExifTags.Base.Software: "producer",
    ExifTags.Base.Artist: "author",
    ExifTags.Base.DateTimeOriginal: "created",
    ExifTags.Base.DateTime: "modified",
}
_PNG_KEYS = {"Software": "producer", "Author": "author", "Creation Time": "created"}
_XMP_FIELDS = {
    "CreatorTool": "created with",
    "CreateDate": "created",
    "ModifyDate": "modified",
    "softwareAgent": "edited with",
}
Properties = tuple[tuple[str, str], ...]


def tidy_properties(stated: Mapping[str, object]) -> Properties:
    """Return the properties that have a value, as text that is safe to show."""
    texts = ((name, printable(str(value or "").strip("\0 \r\n"))[:MAX_VALUE_LENGTH]) for name, value in stated.items())
    return tuple((name, text) for name, text in texts if text)


def pdf_properties(data: bytes) -> Properties:
    """Return the properties in a PDF's information dictionary, and those that only its XMP metadata has."""
    stated: dict[str, object] = {}
    with (
        suppress(pikepdf.PdfError, pikepdf.PasswordError, pikepdf.DataDecodingError),
        pikepdf.open(io.BytesIO(data)) as pdf,
    ):
        info = pdf.trailer.get("/Info")
        for key, name in (_PDF_KEYS | _PDF_DATES).items():
            if isinstance(info, pikepdf.Dictionary) and isinstance(value := info.get(key), pikepdf.String):
                stated[name] = str(value)
                with suppress(ValueError):
                    stated[name] = decode_pdf_date(str(value)).isoformat(" ") if key in _PDF_DATES else str(value)
        if isinstance(xmp := pdf.Root.get("/Metadata"), pikepdf.Stream):
            stated = _xmp_properties(xmp.read_bytes()) | stated
    return tidy_properties(stated)


def image_properties(data: bytes, kind: str) -> Properties:
    """Return the properties in an image's EXIF, XMP and text fields. `kind` is Pillow's name for the format."""
    stated: dict[str, object] = {}
    with (
        suppress(OSError, ValueError, SyntaxError, TypeError, struct.error),
        open_image(data, kind) as image,
    ):
        stated |= _xmp_properties(xmp if isinstance(xmp := image.info.get("xmp"), bytes) else b"")
        stated |= {name: image.info[key] for key, name in _PNG_KEYS.items() if key in image.info}
        exif = Image.Image.getexif(image)  # The PNG reader's own method would decode all the pixels.
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        stated |= {name: tags[tag] for tag, name in _EXIF_TAGS.items() if tag in tags}
    return tidy_properties(stated)


def _xmp_properties(packet: bytes) -> dict[str, object]:
    """Return the values of a few fields, which XMP may write as attributes or as elements."""
    text, stated = packet.decode(errors="replace"), dict[str, object]()
    for field, name in _XMP_FIELDS.items():
        if values := re.findall(rf":{field}(?:=[\"']|>)([^\"'<\s][^\"'<]*)", text):
            stated[name] = "; ".join(dict.fromkeys(values))
    return stated
