"""The digest of everything that the opinions mean, which signing a review or issuing a report vouches for."""

from weakref import WeakKeyDictionary

from examiner_app.case.blind import record_key
from examiner_app.case.findings import opinions
from examiner_app.case.records import RECEIPT_FIELDS, SERIES, Opinion
from examiner_app.case.records.base import digest
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.reviews import IssuedReport
from examiner_app.case.store import legacy

_CASE_FIELDS = {"reference", "examiner", "laboratory", "request", "same_writer", "different_writer", "scale", "grades"}
_CASE_FIELDS |= {"client", "client_reference", "method", "declaration", "qualifications"}
_EXHIBIT_FIELDS = {"number", "date", "form", "source", "notes", *RECEIPT_FIELDS}
_states: WeakKeyDictionary[Contents, tuple[str, str]] = WeakKeyDictionary()


def case_state_digest(contents: Contents) -> str:
    """Return the SHA-256 of the evidence, the opinions, the names and all else that the examiner states in a report.

    The digest is the same for a case and for the copy of it that is handed over to another party. Fields that have
    their default value are left out, so that adding a field to the file format does not change the digest.
    """
    return _digests(contents)[0]


def is_current_state(contents: Contents, state: str) -> bool:
    """Return whether the case is unchanged since the digest `state` was computed to sign it or to issue a report.

    `state` comes from `case_state_digest`, or is the equivalent digest that case file format 2 stores.
    """
    return state in _digests(contents)


def _digests(contents: Contents) -> tuple[str, str]:
    if contents not in _states:
        subjects = SERIES, *(each.id for each in contents.all_questioned)
        findings = [opinions.program_finding(contents, each) for each in subjects]
        said = [e.model_dump(mode="json", exclude={"time"}, exclude_defaults=True) for e in contents.opinions.values()]
        evidence = digest([opinions.compared_material(contents, contents.documents.values()), findings, said])
        writers = {key: each.name for key, each in contents.writers.items() if not is_collection_id(key)}
        meaning = [evidence, writers, _context(contents), _working_notes(contents), _groups(contents)]
        _states[contents] = digest(meaning), legacy.format_2_state(evidence, writers)
    return _states[contents]


def _context(contents: Contents) -> object:
    """Return what says which case, question, exhibits and people the opinions are about."""
    documents = {
        key: [each.name, contents.exhibit_of(key).model_dump(include=_EXHIBIT_FIELDS, exclude_defaults=True)]
        for key, each in contents.documents.items()
        if not is_collection_id(key)
    }
    named = [opinions.writer_name(contents, each) for each in contents.opinions.values()]
    notes = {key: each.notes for key, each in contents.writers.items() if each.notes and not is_collection_id(key)}
    return [contents.details.model_dump(include=_CASE_FIELDS, exclude_defaults=True), documents, named, notes]


def _groups(contents: Contents) -> object:
    """Return the examiner's groups with their numbers, names and searches."""
    return [each.model_dump(mode="json", exclude_defaults=True) for each in contents.decisions.values()]


def _working_notes(contents: Contents) -> object:
    """Return the wording and subjects of the examiner's figures, charts, measurements, findings and removals."""
    reviewers = {key for each in contents.reviews.values() for key in each.working}
    return {
        record_key(each): [sorted(each.free_texts()), sorted(each.owner_ids()), getattr(each, "accepted", None)]
        for each in contents.records()
        if not (each.neutral or isinstance(each, Opinion | IssuedReport) or record_key(each) in reviewers)
    }
