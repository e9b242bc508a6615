"""Every comparison between specimens from different pages."""

from dataclasses import dataclass

import numpy as np

from examiner_app.engine.pooling import scores_of

from .specimens import Described

MOST_DIFFERENT = 600_000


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

    def where(self, chosen: np.ndarray) -> "Trials":
        return Trials(*(part[chosen] for part in vars(self).values()))


def trials_of(specimens: list[Described]) -> Trials:
    """Writers are paired only within a source: across languages or scanners they are too easy to tell apart."""
    vectors = np.array([each.profile.vector for each in specimens])
    amounts = np.array([each.profile.amount for each in specimens])
    whole = np.array([each.whole for each in specimens])
    writers, pages, sources = (
        np.unique([str(getattr(each.page, name)) for each in specimens], return_inverse=True)[1]
        for name in ("writer", "file", "source")
    )
    comparable = sources[:, None] == sources
    if (comparable & (writers[:, None] != writers)).mean() < 0.1:
        comparable[:] = True  # the names only look as if they gave sources
    a, b = np.nonzero(np.triu(comparable & (pages[:, None] != pages)))
    same = writers[a] == writers[b]
    kept = same | whole[a] | whole[b] | (np.random.default_rng(0).random(len(a)) < MOST_DIFFERENT / max(len(a), 1) / 2)
    a, b = a[kept], b[kept]
    scores = scores_of(vectors, vectors)[a, b].astype(float)
    return Trials(
        scores, amounts[a], amounts[b], same[kept], whole[a] | whole[b], np.stack([writers[a], writers[b]], 1)
    )
