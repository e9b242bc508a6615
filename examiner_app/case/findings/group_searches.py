"""The search for the writer of a group: whether it still holds, its wording, and the edit that stores it."""

from examiner_app.case.errors import CaseError
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.findings.series import SeriesGroup, decision_on
from examiner_app.case.records import GroupCandidate, GroupSearch
from examiner_app.case.records.base import digest
from examiner_app.case.records.changes import alter, change
from examiner_app.case.records.contents import Change, Contents, is_collection_id
from examiner_app.evidence.wording import ratio_text, wording
from examiner_app.text import counted

SEARCH_OUT_OF_DATE = "The group or the known writing has changed since this search."


def search_basis(contents: Contents, group: SeriesGroup) -> str:
    """Return a digest of the inputs to the search for the writer of a group of questioned documents.

    It shows when a stored search is out of date. The contents of external collections and the model are not hashed
    directly, but through what the latest automatic check of the known writing recorded about them.
    """
    known = contents.known
    checked = known and [known.inputs, known.provenance.model, known.provenance.method_key]
    own = (each.id for each in contents.documents.values() if each.writer and not is_collection_id(each.id))
    documents = (contents.input(contents.documents[key]) for key in sorted({*group.documents, *own}))
    inputs = [each.model_dump(exclude_defaults=True) for each in documents]
    return digest([checked, inputs, sorted(contents.collections)])[:16]


def search_of(contents: Contents, group: SeriesGroup) -> GroupSearch | None:
    """Return the stored search for a group's writer, if there is one. It may be out of date."""
    decision = decision_on(contents, group)
    return decision.search if decision else None


def is_out_of_date(contents: Contents, group: SeriesGroup) -> bool:
    """Return whether the stored search for the writer of a group of questioned documents is out of date.

    It is if the group or the known writing has changed since. A group that was never searched gives False.
    """
    search = search_of(contents, group)
    return search is not None and search.basis != search_basis(contents, group)


def candidate_name(contents: Contents, candidate: GroupCandidate) -> str:
    """Return a candidate writer's name, or the label stored with the search result if the writer is not loaded.

    That happens, for example, when the collection that holds the writer cannot be opened.
    """
    return contents.name(candidate.writer) if candidate.writer in contents.writers else candidate.label


def strength_text(contents: Contents, candidate: GroupCandidate) -> str:
    """Return a candidate writer's likelihood ratio followed by its phrase on the case's verbal scale.

    If the candidate has no likelihood ratio, the text says so.
    """
    strength = wording(candidate.log10_lr, verbal_scale(contents.details))
    if candidate.log10_lr is None:
        return strength
    return f"likelihood ratio {ratio_text(candidate.log10_lr, candidate.at_limit)}, {strength}"


def extent_text(group: SeriesGroup, search: GroupSearch) -> str:
    """Return sentences that say how many of a group's documents were compared with how many known writers."""
    text = (
        f"The program took {counted(len(search.compared), 'document')} as one person's writing, and compared it with "
        f"{counted(search.searched, 'known writer')}. The result assumes that the group has one writer."
    )
    if len(search.compared) < len(group.documents):
        text += " Copies, unsuitable documents and later additions to the group were not used."
    return text


def record_search(contents: Contents, group: SeriesGroup, search: GroupSearch) -> Change:
    """Return the change that stores the result of searching the known writers for the author of a group of documents.

    The group consists of questioned documents that are attributed to one writer. The result is stored with the
    examiner's decision on the group. Raises CaseError if there is no such decision, or if it no longer covers all the
    documents that were compared.
    """
    decision = decision_on(contents, group)
    if decision is None or not set(search.compared) <= set(decision.documents):
        raise CaseError("The group has changed in the meantime. Search again.")
    summary = f"Group {group.number} against {counted(search.searched, 'known writer')}"
    return change("Search for a group's writer", summary, alter(decision, search=search))
