"""Searches for the writers of specimens, by the product's own rules for a ratio and a lead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from examiner_app.engine.scope import Scope
from examiner_app.evidence.gallery import Gallery
from examiner_app.evidence.outcome import candidate_of, decide
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.writing import Writing, comparable_exemplars, pool

from .specimens import DescribedSpecimen

Exemplars = tuple[DescribedSpecimen, ...]
Lineup = tuple[DescribedSpecimen, Mapping[str, Exemplars]]
"""A questioned specimen, and the exemplars of each known writer, its own among them."""


@dataclass(frozen=True, eq=False)
class Search:
    """The result of ranking candidate writers for one validation sample whose true writer is known.

    `lead` says whether the program suggested a writer. `own` and `strangers` are the log10 likelihood ratios of the
    true writer and of the other candidates.
    """

    questioned: DescribedSpecimen
    rank: int
    """The rank of the true writer, counted from 1."""
    lead: bool
    false_lead: bool
    """Whether there is a lead once the true writer is taken out."""
    own: float
    strangers: np.ndarray
    """The reported log10 ratios, NaN where withheld. For a flawed copy, only of the strangers who share its flaw."""
    writers: int
    """The number of writers who were searched, including the true one."""


def lineups(
    questioned: Sequence[DescribedSpecimen], known: Sequence[DescribedSpecimen], exemplars: int = 1
) -> Iterator[Lineup]:
    """Yield test searches, each a questioned sample paired with the known pages of every candidate writer.

    `exemplars` is the number of whole pages for each candidate. If the questioned sample has a simulated scan defect,
    each wrong candidate is represented by a copy with the same defect, where one exists.
    """
    pages: dict[str, list[DescribedSpecimen]] = {}
    copies: dict[tuple[str, float] | None, dict[str, Exemplars]] = {}
    for each in known:
        if each.whole:
            pages.setdefault(each.page.writer, []).append(each)
        elif each.flaw:
            copies.setdefault(each.flaw, {})[each.page.writer] = (each,)
    usual = {writer: tuple(own[:exemplars]) for writer, own in pages.items()}
    for each in questioned if len(pages) > 2 else ():
        own = tuple(other for other in pages.get(each.page.writer, ()) if other.page != each.page)[:exemplars]
        if len(own) == exemplars:
            yield each, usual | copies.get(each.flaw, {}) | {each.page.writer: own}


def search(chosen: Sequence[Lineup], scope: Scope | None) -> list[Search]:
    """Run test searches, each of which ranks candidate writers for one sample whose true writer is known.

    Each search is repeated without the true writer, to see whether the program then suggests a wrong one.
    """

    @cache
    def writing(specimen: DescribedSpecimen) -> Writing:
        return Writing.of(specimen.profile, scope)

    def is_lead(questioned: Writing, members: list[Writing]) -> tuple[bool, np.ndarray, np.ndarray]:
        found = Gallery(members, scope).compare(questioned)
        first = candidate_of(questioned, "", members[best := int(found.strengths.argmax())], found, best)
        return decide(questioned, found, first, len(members))[0] is Outcome.LEAD, found.strengths, found.log10_lrs

    searches = []
    for specimen, known in chosen:
        questioned, own = writing(specimen), list(known).index(specimen.page.writer)
        members = [
            writing(each[0])
            if len(each) == 1
            else pool(comparable_exemplars(list(map(writing, each)), questioned, scope))
            for each in known.values()
        ]
        lead, strengths, log10_lrs = is_lead(questioned, members)
        false_lead = is_lead(questioned, members[:own] + members[own + 1 :])[0]
        counted = [index != own and each[0].flaw == specimen.flaw for index, each in enumerate(known.values())]
        rank = int((strengths >= strengths[own]).sum())
        searches.append(Search(specimen, rank, lead, false_lead, log10_lrs[own], log10_lrs[counted], len(members)))
    return searches
