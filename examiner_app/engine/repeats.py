"""Finds pages that occur twice in one document, as when a file holds a preview or a sheet was scanned again."""

from collections.abc import Sequence

import numpy as np

from ..layout.elements import PageLayout
from .crops import WordCrop
from .fingerprint import ALIKE, Fingerprint, are_duplicates, fingerprint_of

SHARED = 0.6
"""The fraction of its words that a page must share to be a copy. Photographs that only overlap are both kept."""
PROBES, SUSPECTS = 5, 3
"""How many of a page's longest words are sought in the other pages, and how many pages are then compared in full."""
AS_FULL = 0.85
"""Of two copies, the one with the higher resolution is kept, unless it has less than this fraction of the writing."""


def repeated_pages(pages: Sequence[PageLayout], crops: Sequence[Sequence[WordCrop]]) -> set[int]:
    """Return the indices of the pages that are left out because they are copies of other pages."""
    written = [(page, own) for page, own in zip(pages, crops, strict=True) if own]
    if len(written) < 2:
        return set()
    marks = [fingerprint_of(own) for _, own in written]
    lengths = [sum(crop.ink.shape[1] for crop in own) for _, own in written]
    fineness = [page.regions[0].size_on_page for page, _ in written]
    repeats: set[int] = set()
    for pair in _suspects(marks):
        if repeats.isdisjoint(pair) and are_duplicates(marks[pair[0]], marks[pair[1]], SHARED):
            full = [each for each in pair if lengths[each] >= AS_FULL * max(lengths[other] for other in pair)]
            repeats |= set(pair) - {max(full, key=lambda each: fineness[each])}
    return {written[number][0].index for number in repeats}


def _suspects(marks: Sequence[Fingerprint]) -> list[tuple[int, int]]:
    """Pair each page with the earlier pages that hold most of its longest words. Ties go to the earlier page."""
    patterns = np.concatenate([each.patterns for each in marks])
    starts, pairs = np.cumsum([0, *(len(each.places) for each in marks)]), []
    for number, each in enumerate(marks[1:], 1):
        probes = patterns[starts[number] + np.argsort(-each.places[:, 2])[:PROBES]]
        hits = (np.maximum.reduceat(patterns[: starts[number]] @ probes.T, starts[:number]) > ALIKE).sum(1)
        pairs += [(other, number) for other in np.argsort(-hits, kind="stable")[:SUSPECTS].tolist() if hits[other]]
    return pairs
