"""Tells what a file is from its first bytes, whatever it is named."""

import re

from examiner_app.scans.page import ScanError

HEAD = 1024
"""The bytes needed to tell. A PDF's header may lie anywhere within them."""

_READABLE = {
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "JPEG2000": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
    "AVIF": rb"....ftyp(avi[fs]|mif1.{4,20}avif)",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "PPM": rb"P[1-6]\s+[#\d]",
    "ZIP": rb"PK(\x03\x04|\x05\x06)",
    "OLE": rb"\xd0\xcf\x11\xe0",
    "PDF": rb".*%PDF-\d",
    "e-mail": rb"(From \S+ [^\n]*\n)?([!-9;-~]+:[^\n]*\n([ \t][^\n]*\n)*)*?"
    rb"(?i:Received|Return-Path|Delivered-To|Message-ID|MIME-Version|Content-Type|DKIM-Signature|ARC-Seal|X-[\w-]+):",
}

_CONVERT = "Save the page as PNG, TIFF or PDF."
_UNREADABLE = {
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|.{257}ustar": "Of archives, only ZIP files can be read. Unpack it first.",
    rb"SQLite format 3": "The file is a case file or another database, not an image.",
    rb"AT&TFORM": f"DjVu files cannot be read. {_CONVERT}",
    rb"8BPS": f"Photoshop files cannot be read. {_CONVERT}",
    rb"\xff\x0a|\x00\x00\x00\x0cJXL ": f"JPEG XL files cannot be read. {_CONVERT}",
    rb"II\*\x00....CR\x02|....ftypcrx |FUJIFILMCCD|IIR[OS]|IIU\x00": f"Raw camera files cannot be read. {_CONVERT}",
}


def _refusal(head: bytes) -> str | None:
    return next((text for pattern, text in _UNREADABLE.items() if re.match(pattern, head, re.DOTALL)), None)


def readable_kind(head: bytes) -> str | None:
    """Pillow's name for the format, or "PDF", or that of a container. None for anything else."""
    if _refusal(head):
        return None
    return next((kind for kind, pattern in _READABLE.items() if re.match(pattern, head[:HEAD], re.DOTALL)), None)


def kind_of(data: bytes) -> str:
    kind = readable_kind(data[:HEAD])
    if kind is None:
        raise ScanError(why_unreadable(data[:HEAD]))
    return kind


def why_unreadable(head: bytes) -> str:
    return _refusal(head) or ("The file is not an image or a PDF." if head else "The file is empty.")


def damaged(kind: str, page: int | None = None) -> ScanError:
    name = {"JPEG2000": "JPEG 2000", "WEBP": "WebP", "HEIF": "HEIC", "PPM": "PNM"}.get(kind, kind)
    where = f" at page {page + 1}" if page else ""
    return ScanError(f"The {name} file is truncated or damaged{where}. Copy or scan it again.")
