"""Searches the known writers for the writer of a group of questioned documents, taken together as one writing."""

from collections.abc import Mapping
from dataclasses import replace

from examiner_app.case.collections.index import IndexOutdated
from examiner_app.case.errors import CaseError
from examiner_app.case.findings.group_searches import search_basis
from examiner_app.case.findings.series import SeriesGroup
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import GroupCandidate, GroupSearch
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.engine.scope import Scope
from examiner_app.evidence.duplicates import duplicate_pairs
from examiner_app.evidence.results import WarningKind
from examiner_app.evidence.writing import comparable_exemplars, pool, writings_of
from examiner_app.workflow.examine import examine, known_writers
from examiner_app.workflow.shortlists import shortlists
from examiner_app.workflow.task import Task

STORED_CANDIDATES = 5
"""The number of writers who are kept with the result."""
_STORED_FIELDS = "writer", "score", "log10_lr", "at_limit", "reference"
_FROM_KNOWN_WRITING = {WarningKind.DUPLICATE, WarningKind.REPEATED_WRITING}
"""A document with such a warning is a copy of an exemplar or was pasted together, and would match for that reason."""


def search_group(holdings: Holdings, model: Model, group: SeriesGroup, task: Task) -> GroupSearch:
    """Rank the known writers against a group of questioned documents that are thought to have one writer.

    The case's results are brought up to date first. The ranking for the group is returned and is not stored. Raise
    CaseError if there are no known writers, or if none of the group's documents can be compared.
    """
    examine(holdings, model, task)
    snapshot, known = holdings.snapshot(), known_writers(holdings, model)
    contents = snapshot.contents
    if known is None or contents.known is None or not snapshot.known.writers:
        raise CaseError(
            "There are no known writers to compare the group with. Add known writers or a collection first."
        )
    usable = (key for key in group.documents if key in contents.documents and not _is_from_known(contents, key))
    outputs = list(filter(None, (holdings.model_output(key, model.sha256) for key in usable)))
    compared, profile = pooled_profile(holdings.profiles(outputs), model.card.scope)
    task.progress(0, 0, "Ranking the writers")
    try:
        (shortlist,) = shortlists(holdings.large, model, [profile])
    except IndexOutdated as error:
        raise CaseError("A collection changed during the search. Search again.") from error
    ranking = shortlist.beside(known).rank(profile, shortlist.unscored)
    scored = [each for each in ranking.candidates if each.score is not None]
    names = {key: each.name for view in shortlist.loans for key, each in view.contents.writers.items()}
    names |= {key: each.name for key, each in contents.writers.items() if is_collection_id(key)}
    best = [
        GroupCandidate(label=names.get(each.writer, ""), **{name: getattr(each, name) for name in _STORED_FIELDS})
        for each in scored[:STORED_CANDIDATES]
    ]
    return GroupSearch(
        basis=search_basis(contents, group),
        compared=compared,
        amount=profile.amount,
        searched=len(scored) + ranking.unlisted,
        outcome=ranking.outcome,
        reason=ranking.reason,
        cautions=tuple(each.message for each in ranking.warnings if not each.writer),
        candidates=tuple(best),
    )


def _is_from_known(contents: Contents, document: str) -> bool:
    result = contents.rankings.get(document)
    return result is not None and any(each.kind in _FROM_KNOWN_WRITING for each in result.warnings)


def pooled_profile(profiles: Mapping[str, Profile | None], scope: Scope | None) -> tuple[tuple[str, ...], Profile]:
    """Combine the profiles (handwriting embeddings) of one writer's documents into one profile for a search.

    Return the ids of the documents that were used, and the combined profile. The script and writing style are taken
    from the longest document that qualifies for a likelihood ratio. Documents in another script or style, documents
    that do not qualify, and duplicates are left out. Raise CaseError if no document has handwriting.
    """
    written = dict(sorted(((key, e) for key, e in profiles.items() if e), key=lambda pair: -pair[1].amount))
    copies = {later for _, later in duplicate_pairs(list(written.values()))}
    writings = [each for index, each in enumerate(writings_of(written, scope)) if index not in copies]
    if not writings:
        raise CaseError("The group has no handwriting that can be compared with the known writing.")
    fullest = next((each for each in writings if not each.check.reason), writings[0])
    chosen = comparable_exemplars(writings, fullest, scope)
    pooled, words = pool(chosen), sum(written[each.documents[0]].words for each in chosen)
    # A profile has one record of quality. The least reliable document's is used, so that pooling never hides a flaw.
    weakest = written[min(chosen, key=lambda each: (each.check.reliability, -each.check.penalty)).documents[0]]
    profile = replace(weakest, vector=pooled.vector, amount=pooled.amount, words=words, proportions=pooled.proportions)
    return pooled.documents, profile
