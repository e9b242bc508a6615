"""Checks that the bytes under each digital signature of a PDF are those that were signed.

Certificates are read, but not traced to an authority or checked for revocation, so nothing is ever fetched.
"""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from .facts import DigitalSignature

if TYPE_CHECKING:
    from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature

logging.getLogger("pyhanko").addHandler(logging.NullHandler())
_LINE_END_BYTES = 2


def has_signatures(data: bytes) -> bool:
    """Return whether a PDF seems to have a digital signature, by a quick search of its raw bytes."""
    return b"/ByteRange" in data


def read_signatures(data: bytes, revision_ends: Sequence[int]) -> Iterator[DigitalSignature]:
    """Yield a PDF's digital signatures in the order of signing.

    `revision_ends` holds the length in bytes of each saved version of the file, and is used to tell which version was
    signed. Each signature's list of the pages that changed after signing is left empty, for the caller to fill in.
    """
    from pyhanko.pdf_utils.reader import PdfFileReader  # It takes half a second to import.

    signatures = []
    # pyHanko raises many kinds of error for a malformed file. The caller reports that no signature could be read.
    with suppress(Exception):
        reader = PdfFileReader(io.BytesIO(data), strict=False)
        if reader.encrypted:
            reader.decrypt("")
        signatures = reader.embedded_regular_signatures
    for each in signatures:
        signer = issuer = signed_at = ""
        intact = revision = None
        with suppress(Exception):
            revision = _signed_revision(data, [int(number) for number in each.byte_range], revision_ends)
            names = each.signer_cert.subject, each.signer_cert.issuer
            signer, issuer = (str(name.native.get("common_name") or name.human_friendly) for name in names)
            signed_at = time.isoformat(" ") if (time := each.self_reported_timestamp) else ""
            intact = _is_intact(each)
        yield DigitalSignature(str(each.field_name), signer, issuer, signed_at, intact, revision, ())


def _signed_revision(data: bytes, byte_range: list[int], ends: Sequence[int]) -> int | None:
    """Return the number of the revision that the signature covers entirely, apart from its own value."""
    start, gap_start, gap_end, rest = byte_range
    if start or not data[gap_start:gap_end].strip(b"<>").isalnum():
        return None
    return next((number for number, end in enumerate(ends, 1) if abs(gap_end + rest - end) <= _LINE_END_BYTES), None)


def _is_intact(signature: "EmbeddedPdfSignature") -> bool | None:
    from pyhanko.sign.validation.generic_cms import validate_sig_integrity

    if signature.signed_data["encap_content_info"]["content"].native is not None:
        return None  # An obsolete kind of signature, which signs a hash of the hash.
    return all(validate_sig_integrity(signature.signer_info, signature.signer_cert, "data", signature.compute_digest()))
