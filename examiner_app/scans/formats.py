"""Detects a file's format from its first bytes, whatever the file is named."""

import re

from examiner_app.scans.page import ScanError

HEADER_BYTES = 1024
"""The number of bytes that are needed to detect a format. A PDF's header may lie anywhere within them."""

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
PASSWORD_CAUSE = "The file is password-protected. Save a copy without the password."
RAW_CAMERA_CAUSE = f"Raw camera files cannot be read. {_CONVERT}"
_UNREADABLE = {
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|.{257}ustar": "Examiner reads only ZIP archives. Unpack this one first.",
    rb"SQLite format 3": "The file is a case file or another database, not an image.",
    rb"AT&TFORM": f"DjVu files cannot be read. {_CONVERT}",
    rb"8BPS": f"Photoshop files cannot be read. {_CONVERT}",
    rb"\xff\x0a|\x00\x00\x00\x0cJXL ": f"JPEG XL files cannot be read. {_CONVERT}",
    rb"II\*\x00....CR\x02|....ftypcrx |FUJIFILMCCD|IIR[OS]|IIU\x00": RAW_CAMERA_CAUSE,
}


def _refusal(header: bytes) -> str | None:
    return next((text for pattern, text in _UNREADABLE.items() if re.match(pattern, header, re.DOTALL)), None)


def readable_format(header: bytes) -> str | None:
    """Return Pillow's name for the format, "PDF", "ZIP", "OLE" or "e-mail", or None if it cannot be read."""
    if _refusal(header):
        return None
    header = header[:HEADER_BYTES]
    kinds = [kind for kind, pattern in _READABLE.items() if re.match(pattern, header, re.DOTALL)]
    # A short e-mail can show an attached PDF's header within these bytes. Its other attachments must be read too.
    if kinds == ["PDF", "e-mail"] and re.search(rb"(?im)^Content-Type:\s*multipart/", header):
        return "e-mail"
    return next(iter(kinds), None)


def detect_format(data: bytes) -> str:
    """Return the name of the file's format, or raise `ScanError` with the cause if it cannot be read."""
    kind = readable_format(data[:HEADER_BYTES])
    if kind is None:
        raise ScanError(unreadable_cause(data[:HEADER_BYTES]))
    return kind


def unreadable_cause(header: bytes) -> str:
    """Return the message that explains why a file that starts with these bytes cannot be read."""
    return _refusal(header) or ("The file is not an image or a PDF." if header else "The file is empty.")


def damage_error(kind: str, page: int | None = None) -> ScanError:
    """Return the error for a damaged file of this format. `page` is the damaged page's index, counted from 0."""
    name = {"JPEG2000": "JPEG 2000", "WEBP": "WebP", "HEIF": "HEIC", "PPM": "PNM"}.get(kind, kind)
    where = f" at page {page + 1}" if page else ""
    return ScanError(f"The {name} file is truncated or damaged{where}. Copy or scan it again.")
