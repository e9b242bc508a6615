"""Which writers a report names. A laboratory's collection is full of people who have nothing to do with the case."""

from functools import lru_cache

from examiner_app.case.contents import Contents, is_borrowed
from examiner_app.case.results import Ranked, RankingResult

FIRST_FEW = 10


def listed_candidates(result: RankingResult) -> list[tuple[int, Ranked]]:
    """With their ranks: the case's own writers, and a collection's among the first few."""
    ranked = enumerate(result.candidates, 1)
    return [(rank, each) for rank, each in ranked if rank <= FIRST_FEW or not is_borrowed(each.writer)]


@lru_cache(1)
def unnamed_writers(contents: Contents) -> frozenset[str]:
    """A collection's writers who are in no list of candidates, and of whom no word was pinned."""
    named: set[str | None] = {each.writer for one in contents.rankings.values() for _, each in listed_candidates(one)}
    pinned = (contents.documents.get(pin.known.document) for pin in contents.pins.values())
    named |= {each.writer for each in pinned if each}
    return frozenset(key for key in contents.writers if is_borrowed(key) and key not in named)
