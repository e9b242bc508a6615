"""Issued reports. Each has a number, is kept in the case, and states which report it replaces."""

from examiner_app.case.errors import CaseError
from examiner_app.case.findings.case_state import case_state_digest, is_current_state
from examiner_app.case.keys import Certificate
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.reviews import IssuedReport


def last_issued(contents: Contents) -> IssuedReport | None:
    """Return the issued report with the highest number, if there is one."""
    return max(contents.issued.values(), key=lambda each: each.number, default=None)


def changed_since_issue(contents: Contents, report: IssuedReport) -> bool:
    """Return whether the evidence, an opinion or a name has changed since the report was issued."""
    return not is_current_state(contents, report.state)


def next_report(contents: Contents, reason: str, signer: Certificate | None = None) -> IssuedReport:
    """Return the record for the next report, still without its hash. `reason` says why it replaces the last one.

    `signer` is the certificate of the key that will sign the PDF, or None for a report that is signed on paper.
    """
    last, details = last_issued(contents), contents.details
    if contents.handovers:
        raise CaseError("This is a hand-over copy. Reports must be issued from the full case, where they are numbered.")
    if not (details.examiner.strip() and details.reference.strip()):
        raise CaseError(
            "An issued report must give the case reference and the examiner. Enter both under Case Details."
        )
    if last and not reason.strip():
        raise CaseError(f"Say why this report replaces report {last.number}.")
    others = ["", *(each.reviewer for each in contents.reviews.values() if each.reviewer != details.examiner)]
    if signer and signer.name_agreement(details.examiner) <= max(map(signer.name_agreement, others)):
        raise CaseError(f"This key belongs to {signer.holder}, so it cannot sign a report by {details.examiner}.")
    return IssuedReport(
        number=last.number + 1 if last else 1,
        sha256="",
        examiner=details.examiner,
        replaces=last.number if last else None,
        reason=reason.strip() if last else "",
        state=case_state_digest(contents),
        certificate=signer.pem if signer else "",
        material=tuple(key for key in (*contents.writers, *contents.documents) if not is_collection_id(key)),
    )
