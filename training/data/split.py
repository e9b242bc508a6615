"""Which writers the network learns from, and which are kept for calibrating and validating it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .collection import source_of
from .store import StoredPage

LEAST_TO_TRAIN = 2
LEAST_TO_CALIBRATE = 20
"""Unseen writers with two scans or more. Fewer say too little about how a hand varies."""
MOST_HELD_OUT = 300
"""Of each sort: writers with several scans, and with one."""


@dataclass(frozen=True)
class Split:
    training: list[StoredPage]
    held_out: list[StoredPage]


def by_writer(pages: Iterable[StoredPage]) -> dict[str, list[StoredPage]]:
    writers = defaultdict(list)
    for page in pages:
        writers[page.writer].append(page)
    return dict(writers)


def shuffled(names: Iterable[str]) -> list[str]:
    """An order that looks random, and stays the same from run to run."""
    return sorted(names, key=lambda name: hashlib.sha256(name.encode(errors="replace")).hexdigest())


def with_several(pages: Iterable[StoredPage]) -> list[str]:
    return [writer for writer, own in by_writer(pages).items() if len(own) > 1]


def unseen(pages: list[StoredPage], seen: Collection[str]) -> list[StoredPage]:
    """The pages of the writers of whom the network has seen no scan."""
    familiar = {page.writer for page in pages if page.digest in seen}
    return [page for page in pages if page.writer not in familiar]


def split(pages: list[StoredPage], seen: Collection[str]) -> Split:
    """Half the writers with several pages and a tenth of the rest are held out, if that is enough to calibrate.

    A smaller collection gives up a fifth of the former, for validation alone.
    """
    writers, fresh = by_writer(pages), by_writer(unseen(pages, seen))
    several = set(with_several(pages))
    enough = len(several & set(fresh)) >= LEAST_TO_CALIBRATE and len(writers) >= 2 * LEAST_TO_CALIBRATE
    wanted = max(len(several) // 2, LEAST_TO_CALIBRATE) if enough else len(several) // 5
    held = _stratified_sample(several, fresh, min(wanted, MOST_HELD_OUT))
    held |= _stratified_sample(set(writers) - several, fresh, min((len(writers) - len(several)) // 10, MOST_HELD_OUT))
    return Split([page for page in pages if page.writer not in held], [page for page in pages if page.writer in held])


def _stratified_sample(writers: set[str], eligible: Collection[str], count: int) -> set[str]:
    """Choose `count` eligible writers, taking as nearly as possible the same share of the writers of every source."""
    sizes, taken, shares = Counter(map(source_of, writers)), Counter[str](), {}
    for writer in shuffled(writers.intersection(eligible)):
        taken[source := source_of(writer)] += 1
        shares[writer] = (taken[source] - 0.5) / sizes[source]
    return set(sorted(shares, key=shares.__getitem__)[:count])
