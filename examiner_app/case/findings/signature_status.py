"""Decides whether the result for a questioned signature is still current."""

from functools import lru_cache

from examiner_app.case.findings.signature_items import meant_for
from examiner_app.case.records import Document
from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.results import ResultInput, inputs_digest
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.models.selection import signature_model_digest
from examiner_app.provenance import signature_key


def signature_input(contents: Contents, document: Document) -> ResultInput:
    """Return the facts about a signature document that a result depends on.

    They include the pages' resolution, because it determines the signature's measured size.
    """
    scales = [contents.page_size(document.id, page).resolution for page in document.pages]
    return contents.input(document).changed(revision=digest([document.revision, scales])[:16])


def signature_inputs(contents: Contents) -> list[ResultInput]:
    """Return the `ResultInput` of every known and questioned signature in the case."""
    return [signature_input(contents, each) for each in contents.documents.values() if each.is_signature]


@lru_cache(2)
def signatures_digest(contents: Contents) -> str:
    """Return a digest of all the case's signatures. A signature result that stores another digest is out of date."""
    return inputs_digest(signature_inputs(contents))


def signature_out_of_date(contents: Contents, result: SignatureResult) -> str:
    """Return the reason why a signature result is out of date, or "" if it is current."""
    if result.inputs != signatures_digest(contents):
        return "The signatures have changed since this result was computed."
    if result.meant_for != meant_for(contents, result.subject):
        return "After this result was computed, the examiner recorded whose signature this is meant to be."
    if signature_model_digest() not in (None, result.provenance.model):
        return "This result was computed with another signature model, not the one now in use."
    if result.provenance.method_key != signature_key():
        return "This result was computed with another version of the program."
    return ""


def signatures_due(contents: Contents) -> list[Document]:
    """Return the questioned signatures that have no current result."""
    results = contents.signature_results
    questioned = contents.signatures[None]
    return [each for each in questioned if each.id not in results or signature_out_of_date(contents, results[each.id])]
