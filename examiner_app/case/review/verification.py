"""Checks who signed a case's reviews and reports, and that each report belongs to the case's audit trail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings.case_state import is_current_state
from examiner_app.case.keys import Certificate
from examiner_app.case.records.base import sha256
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review import signing
from examiner_app.case.store.audit import AuditEntry


class CheckStatus(StrEnum):
    """The outcome of checking one signature or report."""

    VALID = "valid"
    UNPROVEN = "unproven"
    """Nothing is wrong, but there is no digital signature or no hash by which to prove it."""
    INVALID = "invalid"


@dataclass(frozen=True)
class SignatureCheck:
    """One finding about a signature or a report, with a sentence for the reader."""

    status: CheckStatus
    message: str
    fingerprint: str = ""
    """The SHA-256 of the signer's certificate, if there is one."""


def _signed_by(subject: str, certificate: Certificate, more: str = "") -> SignatureCheck:
    text = f"{subject} has a valid digital signature by {certificate.holder}, with a certificate {certificate.origin}."
    return SignatureCheck(CheckStatus.VALID, f"{text}{more}", certificate.fingerprint)


def check_case_signatures(case: Case) -> Iterator[SignatureCheck]:
    """Check the signings of every review, and every issued report that the case lists."""
    contents = case.contents
    for review in contents.reviews.values():
        for each in review.signings:
            subject = f"The approval of the review by {each.examiner} on {each.time[:10]}"
            if signing.is_forged(review, each):
                yield SignatureCheck(CheckStatus.INVALID, f"{subject} has a digital signature that is not valid.")
            elif certificate := signing.certificate_of(review, each):
                is_current = is_current_state(contents, each.signed)
                more = " It covers the case as it is now." if is_current else " The case has changed since."
                yield _signed_by(subject, certificate, more)
            else:
                yield SignatureCheck(CheckStatus.UNPROVEN, f"{subject} has no digital signature.")
    trail = case.trail() if contents.issued else []
    for report in contents.issued.values():
        if case.has_original(report.sha256):
            yield from _check_report(case.original(report.sha256), f"Report {report.number}", report, trail)
        else:
            text = (
                f"Report {report.number} is not in this copy of the case. To check the report, supply its PDF file as "
                "well."
            )
            yield SignatureCheck(CheckStatus.UNPROVEN, text)


def check_report_file(data: bytes, case: Case | None = None) -> Iterator[SignatureCheck]:
    """Check the digital signature of a report's PDF and, if a case is given, that the report was issued from it."""
    issued = (each for each in (case.contents.issued.values() if case else ()) if each.sha256 == sha256(data))
    report = next(issued, None)
    yield from _check_report(data, "The report", report, case.trail() if case else None)
    if case and report is None:
        yield SignatureCheck(CheckStatus.INVALID, "The report is not one of those that this case lists as issued.")


def _check_report(
    data: bytes, subject: str, report: IssuedReport | None, trail: Sequence[AuditEntry] | None
) -> Iterator[SignatureCheck]:
    from examiner_app.case.review.signed_pdf import read_seal  # slow to import

    try:
        seal = read_seal(data)
    except CaseError as error:
        yield SignatureCheck(CheckStatus.INVALID, f"{subject} cannot be checked. {error}")
        return
    if seal.signer and not seal.is_intact:
        yield SignatureCheck(CheckStatus.INVALID, f"{subject} has been changed since it was digitally signed.")
    elif report and report.certificate != (seal.signer.pem if seal.signer else ""):
        yield SignatureCheck(CheckStatus.INVALID, f"{subject} is not signed with the key that the case records.")
    elif seal.signer:
        yield _signed_by(subject, seal.signer)
    else:
        yield SignatureCheck(CheckStatus.UNPROVEN, f"{subject} has no digital signature. It is to be signed on paper.")
    if trail is not None:
        yield _check_trail_hash(subject, seal.trail_hash, trail)


def _check_trail_hash(subject: str, stated: str, trail: Sequence[AuditEntry]) -> SignatureCheck:
    if not stated:
        text = (
            f"{subject} cannot be checked against the audit trail automatically. Compare the hash that is printed in "
            "it with the hash in the audit trail."
        )
        return SignatureCheck(CheckStatus.UNPROVEN, text)
    # Only the hash of an entry in the present format is computed again when a copy is verified.
    if entry := next((each for each in trail if each.hash == stated and not each.is_legacy), None):
        text = f"{subject} matches this case's audit trail up to entry {entry.number}."
        return SignatureCheck(CheckStatus.VALID, text)
    return SignatureCheck(CheckStatus.INVALID, f"{subject} states a hash that is not in this case's audit trail.")
