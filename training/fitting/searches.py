"""Specimens searched among unseen writers, by the product's own rules for a ratio and a lead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from examiner_app.engine.scope import Scope
from examiner_app.evidence.basis import Basis, basis_of
from examiner_app.evidence.field import field_of
from examiner_app.evidence.guard import standing_of
from examiner_app.evidence.outcome import candidates_of, decide
from examiner_app.evidence.results import Outcome

from .specimens import Described

Exemplars = tuple[Described, ...]
Lineup = tuple[Described, Mapping[str, Exemplars]]
"""A questioned specimen, and the exemplars of each known writer, its own among them."""


@dataclass(frozen=True, eq=False)
class Search:
    questioned: Described
    rank: int
    """Of the true writer, from 1."""
    lead: bool
    false_lead: bool
    """Whether there is a lead once the true writer is taken out."""
    own: float
    strangers: np.ndarray
    """The reported log10 ratios, NaN where withheld. For a flawed copy, only of the strangers who share its flaw."""


def lineups(questioned: Sequence[Described], known: Sequence[Described], exemplars: int = 1) -> Iterator[Lineup]:
    """So many whole pages of every writer. A stranger with a copy that shares the questioned flaw is known by it."""
    pages: dict[str, list[Described]] = {}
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
    @cache
    def basis(exemplars: Exemplars, script: str | None) -> Basis:
        standings = {each.profile: standing_of(each.profile, scope) for each in exemplars}
        return basis_of({str(number): each for number, each in enumerate(standings)}, standings, script, scope)

    found = []
    for questioned, known in chosen:
        profile, writer = questioned.profile, questioned.page.writer
        standing = standing_of(profile, scope)
        bases = {name: basis(own, standing.script) for name, own in known.items()}
        fields = [field_of(profile, standing, each, scope) for each in (bases, _without(bases, writer))]
        ranked = [list(candidates_of(field)) for field in fields]
        lead, false_lead = (decide(*pair, ())[0] is Outcome.LEAD for pair in zip(fields, ranked, strict=True))
        ratios = {each.writer: np.nan if each.log10_lr is None else each.log10_lr for each in ranked[0]}
        strangers = [ratios[name] for name, own in known.items() if name != writer and own[0].flaw == questioned.flaw]
        rank = fields[0].writers.index(writer) + 1
        found.append(Search(questioned, rank, lead, false_lead, ratios[writer], np.array(strangers)))
    return found


def _without(bases: Mapping[str, Basis], writer: str) -> dict[str, Basis]:
    return {name: basis for name, basis in bases.items() if name != writer}
