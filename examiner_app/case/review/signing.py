"""The two examiners' signatures on a finished review. Each signs with a key, or else by hand on the printed report."""

from contextlib import suppress

from examiner_app.case.blind import review_in_progress
from examiner_app.case.errors import CaseError
from examiner_app.case.findings.case_state import case_state_digest, is_current_state
from examiner_app.case.keys import Certificate, SigningKey
from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.reviews import Review, Signing
from examiner_app.case.review import comparisons, latest_review


def _statement(review: Review, signing: Signing) -> str:
    """Return the text that a key signs. It binds the state of the case to one person's role in one review."""
    roles = [review.id, review.examiner, review.reviewer, review.informed, review.ended]
    return "Examiner review " + digest([roles, signing.examiner, signing.remarks, signing.time, signing.signed])


def certificate_of(review: Review, signing: Signing) -> Certificate | None:
    """Return the certificate of a valid digital signature, or None if there is no such signature or it is invalid."""
    with suppress(ValueError):
        certificate = Certificate.from_pem(signing.certificate)
        if certificate.has_signed(_statement(review, signing), signing.signature):
            return None if _objection(review, signing.examiner, certificate) else certificate
    return None


def _objection(review: Review, examiner: str, certificate: Certificate) -> str:
    """Return why a key may not sign for one of the two examiners, or "" if it may."""
    other = review.reviewer if examiner == review.examiner else review.examiner
    for signing in (each for each in review.signings if each.examiner == other and each.certificate):
        if certificate.has_same_key(Certificate.from_pem(signing.certificate)):
            return f"This key has already been used to sign as {other}. One person cannot sign as both examiners."
    if certificate.name_agreement(examiner) <= certificate.name_agreement(other):
        return f"This key belongs to {certificate.holder}, so it cannot sign for {examiner}."
    return ""


def signing_of(review: Review, examiner: str) -> Signing | None:
    """Return the latest record that one examiner approved a review, if there is one."""
    return next((each for each in reversed(review.signings) if each.examiner == examiner), None)


def is_forged(review: Review, signing: Signing) -> bool:
    """Return whether an examiner's approval of a review claims a digital signature that is not valid."""
    return bool(signing.certificate or signing.signature) and certificate_of(review, signing) is None


def unsigned_examiners(contents: Contents, review: Review) -> list[str]:
    """Return the names of those of the two examiners who have not approved the case in its present state."""
    latest = {name: signing_of(review, name) for name in (review.examiner, review.reviewer)}
    return [
        name
        for name, signing in latest.items()
        if signing is None or is_forged(review, signing) or not is_current_state(contents, signing.signed)
    ]


def missing_signatures_text(contents: Contents, review: Review) -> str:
    """Return a sentence that says who has yet to sign, or "" if both have signed."""
    names = " or ".join(unsigned_examiners(contents, review))
    return f"The current version of the case is not signed by {names}." if names else ""


def signature_text(contents: Contents, review: Review, examiner: str) -> str:
    """Return a sentence that says whether, when and how an examiner signed, and whether the case has changed since."""
    signing = signing_of(review, examiner)
    if signing is None:
        return "Has not signed the review."
    if is_forged(review, signing):
        return "The digital signature made in this examiner's name is not valid."
    how = "Signed the review digitally" if signing.certificate else "Approved the review without a key"
    if not is_current_state(contents, signing.signed):
        return f"{how} on {signing.time[:10]}, but the case has changed since."
    return f"{how} on {signing.time[:10]}." + ("" if signing.certificate else " The report is to be signed by hand.")


def sign(contents: Contents, examiner: str, remarks: str, key: SigningKey | None = None) -> Change:
    """Record that one of the two examiners approves the case in its present state. A disagreement requires `remarks`.

    Without a key, the record proves nothing about who made it, and reports leave a line to sign by hand.
    """
    review = latest_review(contents)
    if review is None or review_in_progress(contents) or examiner not in (review.examiner, review.reviewer):
        raise CaseError("Only the two examiners of a finished review can sign it.")
    if not remarks.strip() and any(each.differs for each in comparisons(contents, review)):
        raise CaseError("The two opinions differ. Say how the difference was settled, or that it remains.")
    signing = Signing(examiner=examiner, remarks=remarks.strip(), signed=case_state_digest(contents))
    if key:
        if objection := _objection(review, examiner, key.certificate):
            raise CaseError(objection)
        signing = signing.changed(certificate=key.certificate.pem, signature=key.sign(_statement(review, signing)))
    elif any(each.examiner == examiner and each.certificate for each in review.signings):
        raise CaseError(f"{examiner} has signed this review with a key before, so a key is needed to sign it again.")
    signed = review.changed(signings=(*review.signings, signing))
    return Change("Sign review" if key else "Approve review", signing.remarks, (Step(review, signed),), examiner)
