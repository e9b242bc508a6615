"""Whether a result on a signature still holds."""

from functools import lru_cache

from examiner_app.case.contents import Contents
from examiner_app.case.records import Document, digest
from examiner_app.case.results import Input, inputs_digest
from examiner_app.case.signature_results import SignatureResult
from examiner_app.provenance import signature_key
from examiner_app.signatures.model import digest_in_use


def signature_input(contents: Contents, document: Document) -> Input:
    """Its revision covers the pages' scale too, which a signature's size depends on."""
    scales = [contents.page_size(document.id, page).resolution for page in document.pages]
    return contents.input(document).changed(revision=digest([document.revision, scales])[:16])


def signature_inputs(contents: Contents) -> list[Input]:
    return [signature_input(contents, each) for each in contents.documents.values() if each.is_signature]


@lru_cache(2)
def signatures_digest(contents: Contents) -> str:
    return inputs_digest(signature_inputs(contents))


def signature_out_of_date(contents: Contents, result: SignatureResult) -> str:
    """Why it no longer holds, or "" if it does."""
    if result.inputs != signatures_digest(contents):
        return "The signatures have changed since."
    if digest_in_use() not in (None, result.provenance.model):
        return "It was made with another signature model than the one in use."
    if result.provenance.method_key != signature_key():
        return "It was made with another version of the program."
    return ""


def signatures_due(contents: Contents) -> list[Document]:
    """The questioned signatures that have no current result."""
    results = contents.signature_results
    questioned = contents.signatures[None]
    return [each for each in questioned if each.id not in results or signature_out_of_date(contents, results[each.id])]
