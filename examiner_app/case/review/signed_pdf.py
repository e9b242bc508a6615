"""Binds an issued PDF to the audit trail, gives it a standard digital signature (PAdES), and checks both offline."""

import io
import logging
import warnings
from dataclasses import dataclass

import pikepdf
from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption

from examiner_app.case.errors import CaseError
from examiner_app.case.keys import Certificate, SigningKey

with warnings.catch_warnings(action="ignore"):  # pyHanko imports algorithms that `cryptography` has deprecated.
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign import fields, signers, validation
    from pyhanko_certvalidator import ValidationContext

TRAIL_HASH = "/ExaminerTrailHash"
"""The entry of the PDF's document information that repeats the trail's hash, which the report also prints."""

# pyHanko logs a traceback for every certificate that no authority vouches for.
for _name in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def seal_pdf(data: bytes, trail_hash: str, key: SigningKey | None) -> bytes:
    """Return the PDF with the trail's hash in its document information and, if there is a key, signed with it."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pdf.docinfo[TRAIL_HASH] = trail_hash
        pdf.save(stamped := io.BytesIO())
    if key is None:
        return stamped.getvalue()
    signer = signers.SimpleSigner.load_pkcs12_data(key.to_pkcs12(NoEncryption()), other_certs=())
    about = signers.PdfSignatureMetadata("Examiner", md_algorithm="sha256", subfilter=fields.SigSeedSubFilter.PADES)
    return bytes(signers.sign_pdf(IncrementalPdfFileWriter(stamped), about, signer).getbuffer())


@dataclass(frozen=True)
class PdfSeal:
    """The audit trail hash and the signer's certificate in a report's PDF, and whether its signature is valid."""

    trail_hash: str
    """The hash of the audit trail when the report was issued, or "" if the file does not state one."""
    signer: Certificate | None
    """The certificate of the first digital signature, or None if the file has none."""
    is_intact: bool
    """Whether that signature is valid and covers the whole file. It is False if there is no signature."""


def read_seal(data: bytes) -> PdfSeal:
    """Check a PDF's digital signature without the network. Raises CaseError if the file cannot be read as a PDF."""
    try:
        with pikepdf.open(io.BytesIO(data)) as pdf:
            trail_hash = str(pdf.docinfo.get(TRAIL_HASH, ""))
        signature = next(iter(PdfFileReader(io.BytesIO(data), strict=False).embedded_regular_signatures), None)
        if signature is None:
            return PdfSeal(trail_hash, None, False)
        offline = ValidationContext(trust_roots=[signature.signer_cert], allow_fetching=False)
        status = validation.validate_pdf_signature(signature, offline, offline, skip_diff=True)
        is_whole = status.coverage is validation.SignatureCoverageLevel.ENTIRE_FILE
        signer = Certificate(x509.load_der_x509_certificate(signature.signer_cert.dump()))
    except Exception as error:  # Damage surfaces as the errors of several parsers.
        raise CaseError("The file is not a PDF, or it has been damaged.") from error
    return PdfSeal(trail_hash, signer, status.intact and status.valid and is_whole)
