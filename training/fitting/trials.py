"""Every comparison between specimens from different pages that the product would give a ratio for."""

from dataclasses import dataclass

import numpy as np

from examiner_app.engine.pooling import scores_of
from examiner_app.engine.scope import Population
from examiner_app.evidence.basis import together
from examiner_app.evidence.guard import standing_in
from examiner_app.evidence.pooled import Pooled

from ..data.store import StoredPage
from .specimens import Described

MOST_DIFFERENT = 200_000


@dataclass(frozen=True, eq=False)
class Trials:
    """One entry for each pair."""

    scores: np.ndarray
    first: np.ndarray
    second: np.ndarray
    """The two amounts of writing."""
    same: np.ndarray
    against_page: np.ndarray
    """Whether one side at least is a whole page, as known writing mostly is."""
    writers: np.ndarray
    """(pairs, 2): the writers' numbers."""
    oddness: np.ndarray
    """(pairs, 2)."""
    flawed: np.ndarray
    """How many of the two are flawed copies. Two strangers who both are have the very same flaw."""
    source: np.ndarray
    """A number for the part of the collection."""

    def where(self, chosen: np.ndarray) -> "Trials":
        return Trials(*(part[chosen] for part in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Side:
    """A specimen, or several of one writer pooled as exemplars are."""

    pooled: Pooled
    pages: frozenset[StoredPage]
    writer: str
    source: str
    whole: bool
    flaw: tuple[str, float] | None
    oddness: float


def sides_of(specimens: list[Described], population: Population) -> list[Side]:
    """Each specimen, each two whole pages of a writer together, and each page's short excerpts together."""
    wholes: dict[str, list[Described]] = {}
    excerpts: dict[StoredPage, list[Described]] = {}
    for each in specimens:
        if each.whole:
            wholes.setdefault(each.page.writer, []).append(each)
        elif not each.flaw and each.profile.amount < 10:
            excerpts.setdefault(each.page, []).append(each)
    groups = [[each] for each in specimens] + [own for own in excerpts.values() if len(own) > 2]
    groups += [[own[index - 1], own[index]] for own in wholes.values() if len(own) > 2 for index in range(len(own))]
    sides, standings = [], {each.profile: standing_in(each.profile, population) for each in specimens}
    for group in groups:
        pool, oddness = together([each.profile for each in group], standings)
        pages, first = frozenset(each.page for each in group), group[0]
        sides.append(Side(pool, pages, first.page.writer, first.page.source, first.whole, first.flaw, oddness))
    return sides


def trials_between(rows: list[Side], columns: list[Side]) -> Trials:
    """Strangers are paired within a source, where they share a language, a scanner and often a text, or by their flaw.

    Any others are too easy to tell apart. `rows` and `columns` are the same list for trials within one script.
    """
    sides, count = rows + columns, len(rows)
    writers, sources, flaws = (
        np.unique([str(getattr(side, name)) for side in sides], return_inverse=True)[1]
        for name in ("writer", "source", "flaw")
    )
    whole, flawed = np.array([(side.whole, bool(side.flaw)) for side in sides]).T
    same = writers[:count, None] == writers[count:]
    alike = sources[:count, None] == sources[count:]
    if (alike & ~same).mean() < 0.1:
        alike[:], sources[:] = True, 0  # the names only look as if they gave sources
    both_flawed = flawed[:count, None] & flawed[count:]
    wanted = same | np.where(both_flawed, flaws[:count, None] == flaws[count:], alike)
    a, b = np.nonzero(np.triu(wanted, 1) if rows is columns else wanted)
    chance = np.random.default_rng(0).random(len(a)) * len(a) / MOST_DIFFERENT
    kept = both_flawed[a, b] | (whole[a] & whole[count + b]) | (chance < np.where(whole[a] | whole[count + b], 2, 0.5))
    kept[same[a, b]] = [rows[i].pages.isdisjoint(columns[j].pages) for i, j in np.stack([a, b], 1)[same[a, b]]]
    a, b = a[kept], b[kept]
    vectors = np.array([side.pooled.vector for side in sides])
    amounts, oddness = np.array([(side.pooled.amount, side.oddness) for side in sides]).T
    pairs = np.stack([a, count + b], 1)
    return Trials(
        scores_of(vectors[:count], vectors[count:])[a, b].astype(float),
        amounts[a],
        amounts[count + b],
        same[a, b],
        whole[pairs].any(1),
        writers[pairs],
        oddness[pairs],
        flawed[pairs].sum(1),
        sources[a],
    )
