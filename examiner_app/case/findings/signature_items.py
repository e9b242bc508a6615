"""What the examiner has decided about each questioned signature, and the program's finding on it in words."""

from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.records import Document
from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_decisions import UNKNOWN_SIGNER, SignatureDecision
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import WarningKind
from examiner_app.scans.placed import Origin
from examiner_app.signatures.results import SignerCandidate
from examiner_app.signatures.wording import signature_headline


def decision_on(contents: Contents, document: str) -> SignatureDecision | None:
    """Return the examiner's decision on a questioned signature, if there is one."""
    return next((each for each in contents.signature_decisions.values() if each.document == document), None)


def outline_digest(document: Document) -> str:
    """Return a digest of the outline and the masks that say which ink a signature document holds."""
    return digest({str(page): e.model_dump(mode="json", exclude_defaults=True) for page, e in document.edits.items()})


def is_confirmed(contents: Contents, document: str) -> bool:
    """Return whether the examiner has confirmed a signature, and its outline has not changed since."""
    decision = decision_on(contents, document)
    return decision is not None and decision.confirmed == outline_digest(contents.documents[document])


def meant_for(contents: Contents, document: str) -> str:
    """Return the id of the writer whose signature this is meant to be, `UNKNOWN_SIGNER`, or "" if nobody has said."""
    decision = decision_on(contents, document)
    return decision.meant_for if decision else ""


def signer_name(contents: Contents, signer: str) -> str:
    """Return the display name of the person whose signature a questioned signature is recorded as meant to be."""
    fixed = {"": "Not stated", UNKNOWN_SIGNER: "A person without known signatures"}
    return fixed.get(signer) or contents.name(signer)


def signatures_beside(contents: Contents, document: str) -> list[Document]:
    """Return every signature document that belongs to the same exhibit (submitted file) as this document."""
    exhibit = contents.documents[document].exhibit
    return [each for each in contents.documents.values() if each.exhibit == exhibit and each.is_signature]


def result_headline(contents: Contents, result: SignatureResult, signer: SignerCandidate) -> tuple[str, str]:
    """Return a short title and a full statement of how a questioned signature compares with one person's signatures."""
    title, text = signature_headline(signer, bool(result.copies), verbal_scale(contents.details))
    if result.undivided:
        return "Several signatures", text
    if any(each.kind == WarningKind.TYPED_NAME and not each.documents for each in result.warnings):
        return "A typed name", text
    if result.questioned and result.questioned.origin != Origin.PAGE:
        return f"A placed {result.questioned.origin}", text
    if result.awaits_signer:
        return "Whose signature is it?", text
    is_anothers = result.meant_for not in ("", signer.writer) and not result.copies
    return "Another person's signature" if is_anothers else title, text
