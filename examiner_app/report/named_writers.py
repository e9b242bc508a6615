"""Decides which writers a report names, since most people in a collection have nothing to do with the case."""

from examiner_app.case.records import Decision, GroupSearch
from examiner_app.case.records.contents import Contents, is_collection_id
from examiner_app.case.records.results import RankingResult
from examiner_app.evidence.results import Candidate, Outcome

MAX_NAMED_RANK = 10
"""A writer from a collection is named in a ranking down to this rank."""


def listed_candidates(result: RankingResult) -> list[tuple[int, Candidate]]:
    """Return the candidate writers that the report lists for a ranking, each with its rank, counted from 1.

    The case's own writers are always listed. A writer from a collection (other case files that were also searched) is
    listed only down to rank `MAX_NAMED_RANK`.
    """
    ranked = enumerate(result.candidates, 1)
    return [(rank, each) for rank, each in ranked if rank <= MAX_NAMED_RANK or not is_collection_id(each.writer)]


def unnamed_writers(contents: Contents) -> frozenset[str]:
    """Return the ids of the writers whom the report must not name.

    These are the writers from collections (other case files that were also searched) who appear neither in a printed
    ranking nor in any of the examiner's records.
    """
    borrowed = set(filter(is_collection_id, contents.writers))
    if not borrowed:
        return frozenset()
    named: set[str | None] = {each.writer for one in contents.rankings.values() for _, each in listed_candidates(one)}
    for signed in contents.signature_results.values():
        named |= {each.writer for each in signed.candidates[:MAX_NAMED_RANK]} | {each.writer for each in signed.copies}
    mentioned = {text for each in contents.records() if not each.neutral for text in each.texts()}
    named |= mentioned | {contents.documents[key].writer for key in mentioned & contents.documents.keys()}
    return frozenset(borrowed - named)


def writers_of_note(contents: Contents) -> set[str]:
    """Return the ids of the writers who matter to the case's outcome.

    These are the writers whom the program suggested as a lead, meaning a likely writer of questioned material, and
    those who appear in the examiner's opinions, charts or figures.
    """
    searches = filter(None, (each.search for each in contents.decisions.values()))
    rankings: list[RankingResult | GroupSearch] = [*contents.rankings.values(), *searches]
    noted = {each.candidates[0].writer for each in rankings if each.outcome is Outcome.LEAD and each.candidates}
    own_work = (each for each in contents.records() if not each.neutral and not isinstance(each, Decision))
    keys = {key for each in own_work for key in each.owner_ids()}
    noted |= keys | {contents.documents[key].writer or "" for key in keys & contents.documents.keys()}
    return noted & contents.writers.keys()
