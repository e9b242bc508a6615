"""Finds out whether the examiner has already seen a result for some writing, in whatever file it came."""

from contextlib import suppress

from examiner_app.case.collections.views import stored_profile
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.engine.fingerprint import Fingerprint, are_duplicates


def result_was_seen(case: Case, document: str) -> bool:
    """Return whether the examiner could already see a result for a duplicate of this document.

    Blind mode hides a document's results, but a duplicate would give them away. Handwriting is compared stroke for
    stroke, so a rescan, a crop or a file in another format also counts as a duplicate.
    """
    contents = case.contents
    seen = {*contents.details.shown, *contents.views} - {document}
    files = {contents.exhibit_of(document).sha256, *contents.exhibit_of(document).files}
    for key in seen & contents.signature_results.keys() - contents.documents.keys():
        if any(
            each.document == key and each.original in files for each in case.inputs(contents.signature_results[key])
        ):
            return True
    own = _fingerprints(case, {document})
    return any(are_duplicates(first, second) for second in (_fingerprints(case, seen) if own else ()) for first in own)


def _fingerprints(case: Case, documents: set[str]) -> list[Fingerprint]:
    """Return the fingerprint of every stored revision of these documents, including those that have been removed."""
    found = []
    for output in case.contents.model_outputs.values():
        with suppress(CaseError):  # A damaged output is reported as an alteration.
            if output.document in documents and output.job == "hand" and (profile := stored_profile(case, output)):
                found.append(profile.fingerprint)
    return [each for each in found if len(each.places)]
