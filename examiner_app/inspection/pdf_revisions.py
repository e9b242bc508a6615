"""Finds the earlier versions that a PDF keeps. A program that saves incrementally appends its changes to the file."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pikepdf

from ..scans.formats import HEADER_BYTES

MAX_REVISIONS = 50
"""Of a file with more revisions, only the first and the latest are compared. Each one is read in full."""
_END = re.compile(rb"startxref\s+(\d{1,12})\s+%%EOF[ \t]*(\r\n|\r|\n)?")
_CROSS_REFERENCES = re.compile(rb"\s*(xref|\d+\s+\d+\s+obj)")
_NOT_DRAWN = {"/Parent", "/P", "/Dest", "/A", "/AA", "/B", "/Metadata", "/PieceInfo", "/LastModified", "/Length"}
"""Keys that lead away from a page, or that do not change its look."""


@dataclass(frozen=True, eq=False)
class Revision:
    """One version of a PDF."""

    number: int
    """Its number, from 1 for the oldest."""
    digests: list[bytes]
    """For each page, a hash of everything that it is drawn from."""


def revision_ends(data: bytes) -> list[int]:
    """Return the length in bytes of each revision, from the oldest. The last is the whole file."""
    header, ends = max(0, data.find(b"%PDF-", 0, HEADER_BYTES)), []
    for found in _END.finditer(data):
        # A linearized file has an early marker that points at 0, and an embedded PDF's markers point at nothing.
        start = int(found[1])
        if 0 < start < found.start() and any(_CROSS_REFERENCES.match(data, start + shift) for shift in (0, header)):
            ends.append(found.end())
    return [*(end for end in ends if data.find(b"%%EOF", end) >= 0), len(data)]


def read_revision(data: bytes, number: int) -> Revision | None:
    """Read one saved version of a PDF from its bytes, or return None if that version cannot be opened."""
    try:
        with pikepdf.open(io.BytesIO(data)) as pdf:
            _remove_signatures(pdf)
            streams: dict[tuple[int, int], bytes] = {}
            return Revision(
                number, [hashlib.sha256(b"".join(_parts(page.obj, streams))).digest() for page in pdf.pages]
            )
    except (pikepdf.PasswordError, pikepdf.PdfError):
        return None


def without_signatures(data: bytes) -> bytes:
    """Return the PDF without the visible boxes of its digital signatures. Signing a page does not revise it."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        if not _remove_signatures(pdf):
            return data
        pdf.save(saved := io.BytesIO(), compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return saved.getvalue()


def _remove_signatures(pdf: pikepdf.Pdf) -> bool:
    removed = False
    for page in pdf.pages:
        if isinstance(listed := page.obj.get("/Annots"), pikepdf.Array):
            kept = [each for each in listed if not _is_signature(each)]
            removed |= len(kept) < len(listed)
            page.obj.Annots = pikepdf.Array(kept)
            if not kept:
                del page.obj.Annots
    return removed


def _is_signature(annotation: pikepdf.Object) -> bool:
    """Return whether an annotation is the box of a field that has been signed digitally."""
    fields = [annotation, annotation.get("/Parent")] if isinstance(annotation, pikepdf.Dictionary) else []
    values = [each.get("/V") for each in fields if isinstance(each, pikepdf.Dictionary)]
    return any(isinstance(each, pikepdf.Dictionary) and "/ByteRange" in each for each in values)


def _parts(page: pikepdf.Object, streams: dict[tuple[int, int], bytes]) -> Iterator[bytes]:
    """Yield the bytes of all that a page refers to. `streams` keeps the hashes of the streams that pages share."""
    waiting, seen = [page], set()
    while waiting:
        item = waiting.pop()
        if not isinstance(item, pikepdf.Dictionary | pikepdf.Stream | pikepdf.Array):
            yield item.unparse() if isinstance(item, pikepdf.Object) else repr(item).encode()
        elif not item.is_indirect or item.objgen not in seen:
            seen.add(item.objgen)
            if isinstance(item, pikepdf.Array):
                waiting += list(item)
                continue
            if isinstance(item, pikepdf.Stream):
                if item.objgen not in streams:
                    streams[item.objgen] = hashlib.sha256(item.read_raw_bytes()).digest()
                yield streams[item.objgen]
            keys = sorted(set(item.keys()) - _NOT_DRAWN)
            yield ascii(keys).encode()
            waiting += [item[key] for key in keys]
