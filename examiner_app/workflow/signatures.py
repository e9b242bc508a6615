"""Brings a case's signature comparisons up to date."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from examiner_app.case.figures.signature_sheet import signatures_in, signatures_in_file
from examiner_app.case.findings.signature_items import meant_for, signatures_beside
from examiner_app.case.findings.signature_status import signature_inputs, signatures_digest, signatures_due
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Document
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.results import ResultWarning, WarningKind
from examiner_app.models.files import ModelError
from examiner_app.models.runtime import default_device
from examiner_app.models.selection import signature_model_digest
from examiner_app.provenance import signature_key
from examiner_app.scans.page import PageMemoryError, ScanError
from examiner_app.signatures.comparison import UNKNOWN_NAME, KnownSignatures, without_ratio
from examiner_app.signatures.model import SignatureModel, signature_method
from examiner_app.signatures.results import SignatureComparison, SignerCandidate
from examiner_app.signatures.specimen import SignatureSpecimen
from examiner_app.signatures.wording import low_ratio_caveat, signature_reference_text
from examiner_app.text import counted
from examiner_app.workflow.batch import worker_pool
from examiner_app.workflow.model_notes import made_by, names_in, stored_warnings
from examiner_app.workflow.task import Task


def specimens_in_scan(model: SignatureModel, data: bytes, name: str = "") -> list[SignatureSpecimen]:
    """Find and describe every possible signature in a file."""
    return [SignatureSpecimen.of(name, each, model) for each in signatures_in_file(data)]


def specimens_in_case(
    holdings: Holdings, contents: Contents, model: SignatureModel, task: Task, failed: Callable[[str, str], None]
) -> dict[str, list[SignatureSpecimen]]:
    """Find the signatures in a case's signature documents, and return them with their features, by document id.

    For each document that cannot be read, `failed` is called with its id and the reason.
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
    """Group a case's known signatures by writer id, and then by document id.

    `found` maps the id of each signature document to the signatures that were found in it.
    """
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
        signer = meant_for(contents, document.id)
        compared = _compared(known, picked[document.id], (each for own in picked.values() for each in own), signer)
        is_unknown = any(each.kind == WarningKind.UNKNOWN_NAME for each in compared.warnings)
        if awaits_signer := is_unknown and len(signatures_beside(contents, document.id)) > 1:
            compared = _awaiting_signer(compared)
        warnings = tuple(stored_warnings(contents, [*compared.warnings, *known.warnings, *failures]))
        result = SignatureResult(
            subject=document.id,
            provenance=made,
            inputs=signatures_digest(contents),
            warnings=warnings,
            names=names_in(contents, warnings, (each.writer for each in compared.candidates)),
            questioned=compared.questioned,
            candidates=compared.candidates,
            copies=compared.copies,
            undivided=tuple(each.measured() for each in picked[document.id] if len(picked[document.id]) > 1),
            meant_for=signer,
            awaits_signer=awaits_signer,
            reference=signature_reference_text(calibration),
            caveat=low_ratio_caveat(model.card),
        )
        results.append(result)
    what = contents.name(due[0].id) if len(due) == 1 else f"{len(due)} questioned signatures"
    against = counted(len(found) - len(picked), "known signature")
    summary = f"{what} against {against}, model {model.sha256[:12]}"
    holdings.case.store_results(results, signature_inputs(contents), "Compare signatures", summary)


def _compared(
    known: KnownSignatures, own: Sequence[SignatureSpecimen], questioned: Iterable[SignatureSpecimen], signer: str
) -> SignatureComparison:
    """Compare a document's signature. If it has several, none may stand for the others, so there is no ratio."""
    if len(own) < 2:
        return known.compare(next(iter(own), None), questioned, signer or None)
    cause = (
        f"This document has {len(own)} signatures or sets of initials, and one result cannot stand for all of them. "
        "Each gets a result of its own once they are separated."
    )
    first = known.compare(own[0])
    candidates = (
        SignerCandidate(each.writer, None, None, withheld=cause, is_comparable=False) for each in first.candidates
    )
    return SignatureComparison(first.questioned, tuple(candidates))


def _awaiting_signer(compared: SignatureComparison) -> SignatureComparison:
    """Withhold the ratios of what may be another party's signature, because they presume whose it is meant to be."""
    cause = (
        f"{UNKNOWN_NAME} It will get a likelihood ratio once the examiner has said whose signature it is meant to be."
    )
    candidates = (without_ratio(each, cause) for each in compared.candidates)
    warnings = (each for each in compared.warnings if each.kind != WarningKind.UNKNOWN_NAME and not each.writer)
    return replace(compared, candidates=tuple(candidates), warnings=tuple(warnings))
