"""Brings a case's signature comparisons up to date."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from examiner_app.case.figures.signature_sheet import signatures_in
from examiner_app.case.findings.signature_status import signature_inputs, signatures_digest, signatures_due
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import ResultWarning, WarningKind
from examiner_app.layout.analysis import MAX_DECODED_PIXELS
from examiner_app.models.files import ModelError
from examiner_app.models.runtime import default_device
from examiner_app.models.selection import signature_model_digest
from examiner_app.provenance import signature_key
from examiner_app.scans.page import PageMemoryError, ScanError
from examiner_app.scans.read import read_pages
from examiner_app.signatures.comparison import KnownSignatures
from examiner_app.signatures.detection import find_signatures
from examiner_app.signatures.model import SignatureModel, signature_method
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_app.signatures.wording import low_ratio_caveat, signature_reference_text
from examiner_app.text import counted
from examiner_app.workflow.batch import worker_pool
from examiner_app.workflow.model_notes import made_by, names_in, stored_warnings
from examiner_app.workflow.task import Task


def specimens_in_scan(model: SignatureModel, data: bytes, name: str = "") -> list[SignatureSpecimen]:
    """Find and describe every possible signature in a file."""
    pages = read_pages(data, max_pixels=MAX_DECODED_PIXELS)
    return [SignatureSpecimen.of(name, each, model) for page in pages for each in find_signatures(page)]


def specimens_in_case(
    holdings: Holdings, contents: Contents, model: SignatureModel, task: Task, failed: Callable[[str, str], None]
) -> dict[str, list[SignatureSpecimen]]:
    """Find and describe the signatures of each signature document, and return them by document id.

    `failed` receives the id of each document that cannot be read, and the reason.
    """

    def read(document: Document) -> list[SignatureSpecimen]:
        try:
            return [
                SignatureSpecimen.of(document.id, e, model)
                for e in signatures_in(holdings, contents, document.id, task.checkpoint)
            ]
        except PageMemoryError:  # this is not the document's fault, so no result may be based on it
            raise
        except ScanError as error:
            failed(document.id, str(error))
            return []

    documents, found = [each for each in contents.documents.values() if each.is_signature], {}
    with worker_pool() as pool:
        for done, (document, specimens) in enumerate(zip(documents, pool.map(read, documents), strict=True)):
            task.progress(done, len(documents), "Comparing signatures")
            found[document.id] = specimens
    return found


def by_signer(
    contents: Contents, found: dict[str, list[SignatureSpecimen]]
) -> dict[str, dict[str, list[SignatureSpecimen]]]:
    """Group the known signatures by writer id, and then by document id."""
    return {key: {each.id: found[each.id] for each in own} for key, own in contents.signatures.items() if key and own}


@lru_cache(1)
def _model(digest: str | None, device: str) -> SignatureModel:
    """Load the signature model. The arguments only make it load again when the file or the chosen device changes."""
    try:
        return SignatureModel.load()
    except ModelError as error:
        raise ModelError(f"The signature model cannot be used. {error}") from error


def examine_signatures(holdings: Holdings, task: Task) -> None:
    """Compare each questioned signature that has no current result."""
    contents = holdings.snapshot().contents
    if not (due := signatures_due(contents)):
        return
    model, unreadable = _model(signature_model_digest(), default_device()), dict[str, str]()
    found = specimens_in_case(holdings, contents, model, task, unreadable.__setitem__)
    known = KnownSignatures(model, by_signer(contents, found))
    picked = {each.id: known.pick(found[each.id]) for each in contents.signatures[None]}
    made = made_by(holdings.case, model, signature_method(), signature_key())
    results, calibration = [], model.card.calibration
    failures = [ResultWarning(WarningKind.UNREADABLE, cause, None, (key,)) for key, cause in sorted(unreadable.items())]
    for document in due:
        task.checkpoint()
        compared = known.compare(next(iter(picked[document.id]), None), (e for own in picked.values() for e in own))
        own = *compared.warnings, *_several(len(found[document.id]))
        warnings = tuple(stored_warnings(contents, [*own, *known.warnings, *failures]))
        result = SignatureResult(
            subject=document.id,
            provenance=made,
            inputs=signatures_digest(contents),
            warnings=warnings,
            names=names_in(contents, warnings, (each.writer for each in compared.candidates)),
            questioned=compared.questioned,
            candidates=compared.candidates,
            copies=compared.copies,
            reference=signature_reference_text(calibration),
            caveat=low_ratio_caveat(calibration),
        )
        results.append(result)
    what = contents.name(due[0].id) if len(due) == 1 else f"{len(due)} questioned signatures"
    against = counted(len(found) - len(picked), "known signature")
    summary = f"{what} against {against}, model {model.sha256[:12]}"
    holdings.case.store_results(results, signature_inputs(contents), "Compare signatures", summary)


def _several(count: int) -> Iterator[ResultWarning]:
    if count > 1:
        message = (
            f"The program found {count} possible signatures in this document. Check that it compared the right one."
        )
        yield ResultWarning(WarningKind.SEVERAL_SIGNATURES, message)
