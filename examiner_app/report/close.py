"""The end of the examiner's statement: qualifications, the declaration and the signatures."""

from collections.abc import Iterator
from dataclasses import replace

from examiner_app.case import review
from examiner_app.case.keys import Certificate
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.review import signing
from examiner_app.report.data import ReportData
from examiner_app.report.elements import (
    MUTED,
    SMALL,
    STRONG,
    Cell,
    ReportElement,
    Rule,
    Space,
    bidi_isolate,
    caption,
    keep_together,
    paragraph,
    table,
)
from examiner_app.text import in_groups


def close_section(source: ReportData) -> Iterator[ReportElement]:
    """Yield the report's closing section: the examiner's qualifications and declaration, and the audit trail's hash.

    The caller must put the elements from `signature_blocks` directly after it.
    """
    details = source.contents.details
    if details.qualifications.strip():
        yield from caption(f"Qualifications of {bidi_isolate(details.examiner) or 'the examiner'}")
        yield from paragraph(details.qualifications.strip())
    if details.declaration.strip():
        yield from caption("Declaration")
        yield from paragraph(details.declaration.strip())
    stated = {"qualifications": details.qualifications, "declaration": details.declaration}
    if lacking := [name for name, text in stated.items() if not text.strip()]:
        yield from paragraph(f"The case file has no {' and no '.join(lacking)} for this examiner.")
    text = "This statement was written from a case file that records every change to the case."
    if source.trail:
        last = source.trail[-1]
        text += (
            " A later alteration of that record can be detected with the hash (digital fingerprint) of its entry "
            f"{last.number}, which is {last.hash}."
        )
    # The signatures must never be alone on a page, apart from the text that is signed.
    yield from keep_together(replace(each, keep_with_previous=True) for each in paragraph(text, SMALL))


def signature_blocks(contents: Contents, issue: IssuedReport | None) -> Iterator[ReportElement]:
    """Yield a line to sign on, or the particulars of a digital signature, for the examiner and any reviewer."""
    reviewed, examiner = review.latest_review(contents), contents.details.examiner
    signers = [(examiner, "Examiner")]
    if reviewed:
        signers = [(reviewed.examiner, "Examiner"), (reviewed.reviewer, "Reviewer")]
        signers += [(examiner, "Examiner")] * (examiner not in dict(signers))

    def block(name: str, role: str) -> Cell:
        approval = signing.signing_of(reviewed, name) if reviewed else None
        texts, certificate = [f"{role}."], None
        if reviewed and name in (reviewed.examiner, reviewed.reviewer):
            texts.append(signing.signature_text(contents, reviewed, name))
            if approval and name not in signing.unsigned_examiners(contents, reviewed):
                certificate = signing.certificate_of(reviewed, approval)
        if issue and name == issue.examiner:
            certificate = Certificate.from_pem(issue.certificate) if issue.certificate else None
            texts.append("This PDF is signed digitally." if certificate else "This report is signed on paper.")
        if certificate is None or issue is None:
            return [
                Space(26),
                Rule(MUTED),
                ("Signature and date", SMALL),
                (bidi_isolate(name), STRONG),
                (" ".join(texts), SMALL),
            ]
        texts.append(
            f"The certificate of the signing key is in the name of {bidi_isolate(certificate.holder)}, "
            f"{certificate.origin}."
        )
        fingerprint = f"Its fingerprint is {in_groups(certificate.fingerprint)}."
        return [Space(4), (bidi_isolate(name), STRONG), (" ".join(texts), SMALL), (fingerprint, SMALL)]

    yield from table([1] * max(len(signers), 2), [[block(*each) for each in signers]], ruled=False)
