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
    """Return a digest of all that the search for a group's writer depends on.

    The latest check of the exemplars stands for the collections and the model.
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
    """Return whether a group has been searched, and it or the known writing has changed since."""
    search = search_of(contents, group)
    return search is not None and search.basis != search_basis(contents, group)


def candidate_name(contents: Contents, candidate: GroupCandidate) -> str:
    """Return a candidate's name, also if the candidate's collection cannot be opened."""
    return contents.name(candidate.writer) if candidate.writer in contents.writers else candidate.label


def strength_text(contents: Contents, candidate: GroupCandidate) -> str:
    """Return a candidate's likelihood ratio with its wording, or the words that say that there is none."""
    strength = wording(candidate.log10_lr, verbal_scale(contents.details))
    if candidate.log10_lr is None:
        return strength
    return f"likelihood ratio {ratio_text(candidate.log10_lr, candidate.at_limit)}, {strength}"


def extent_text(group: SeriesGroup, search: GroupSearch) -> str:
    """Return the sentences that say how many documents and writers a search compared."""
    text = (
        f"The program took {counted(len(search.compared), 'document')} as one person's writing, and compared it with "
        f"{counted(search.searched, 'known writer')}. The result assumes that the group has one writer."
    )
    if len(search.compared) < len(group.documents):
        text += " Copies, unsuitable documents and later additions to the group were not used."
    return text


def record_search(contents: Contents, group: SeriesGroup, search: GroupSearch) -> Change:
    """Store the result of searching the known writers for the writer of a group that the examiner decided."""
    decision = decision_on(contents, group)
    if decision is None or not set(search.compared) <= set(decision.documents):
        raise CaseError("The group has changed in the meantime. Search again.")
    summary = f"Group {group.number} against {counted(search.searched, 'known writer')}"
    return change("Search for a group's writer", summary, alter(decision, search=search))
