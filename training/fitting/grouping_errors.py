"""Measures how often the grouping of a series joins two writers, and how often it keeps one writer's pages apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Self

from examiner_app.engine.scope import Scope
from examiner_app.evidence.series import link

from .measures import specimens_by_population
from .specimens import DescribedSpecimen

MAX_PAGES = 200
"""The size of the test series. It is about the largest that a case has."""


@dataclass(frozen=True)
class GroupingErrors:
    """Counts of the errors made in clustering pages by writer, measured on pages whose writers are known."""

    pages: int
    writers: int
    groups: int
    """The number of groups of two or more pages."""
    mixed_groups: int
    """How many of those hold pages by more than one writer."""
    pairs: int
    """The number of pairs of pages that have one writer."""
    missed_pairs: int
    """How many of those pairs are not in one group."""

    @classmethod
    def of(cls, writers: Sequence[str], groups: Sequence[Sequence[int]]) -> Self:
        """Count the errors of `groups`, which hold indices into the list of each page's writer."""
        members = [Counter(writers[index] for index in group) for group in groups if len(group) > 1]
        pairs = sum(comb(count, 2) for count in Counter(writers).values())
        joined = sum(comb(count, 2) for each in members for count in each.values())
        mixed = sum(len(each) > 1 for each in members)
        return cls(len(writers), len(set(writers)), len(members), mixed, pairs, pairs - joined)

    @property
    def text(self) -> str:
        """The errors in words, for a model's card."""
        return (
            f"in a series of {self.pages} pages by {self.writers} writers, {self.mixed_groups} of {self.groups} groups "
            f"held more than one writer, and {self.missed_pairs} of {self.pairs} pairs of pages by one writer were "
            "not grouped together"
        )


def measure_grouping(specimens: list[DescribedSpecimen], scope: Scope | None) -> dict[str, GroupingErrors]:
    """Cluster whole validation pages by writer, as is done for questioned documents, and count the errors.

    Each population of writers is clustered separately, and the results are keyed by its name. A population is left out
    if it has only one writer, or if no writer has more than one page.
    """
    found = {}
    for name, own in specimens_by_population(specimens, scope).items() if scope else ():
        pages = list({each.page: each for each in own if each.whole}.values())[:MAX_PAGES]
        writers = [each.page.writer for each in pages]
        if 1 < len(set(writers)) < len(writers):
            series = link({str(index): each.profile for index, each in enumerate(pages)}, scope)
            found[name] = GroupingErrors.of(writers, series.groups)
    return found
