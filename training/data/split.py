"""Splitting the writers into those that train a network and those held out to calibrate and validate it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .collection import writer_source
from .store import StoredPage

LEAST_TO_TRAIN = 2
LEAST_TO_CALIBRATE = 20
"""Calibration needs this many unseen writers with several scans. Fewer say too little about how writing varies."""
MOST_HELD_OUT = 300
"""The limit applies separately to writers with several scans and to writers with one."""


@dataclass(frozen=True)
class Split:
    """The pages for training and the held-out pages. No writer has pages in both."""

    training: list[StoredPage]
    held_out: list[StoredPage]


def by_writer(pages: Iterable[StoredPage]) -> dict[str, list[StoredPage]]:
    """Group pages by their writer's name, keeping their order."""
    writers = defaultdict(list)
    for page in pages:
        writers[page.writer].append(page)
    return dict(writers)


def shuffled(names: Iterable[str]) -> list[str]:
    """Sort names by their hashes, which gives an order that looks random and is the same in every run."""
    return sorted(names, key=lambda name: hashlib.sha256(name.encode(errors="replace")).hexdigest())


def with_several(pages: Iterable[StoredPage]) -> list[str]:
    """Return the names of the writers who have more than one page."""
    return [writer for writer, own in by_writer(pages).items() if len(own) > 1]


def unseen(pages: list[StoredPage], seen: Collection[str]) -> list[StoredPage]:
    """Return the pages of the writers who have no scan whose digest is in `seen`."""
    familiar = {page.writer for page in pages if page.digest in seen}
    return [page for page in pages if page.writer not in familiar]


def split(pages: list[StoredPage], seen: Collection[str]) -> Split:
    """Hold out half the writers with several pages and a tenth of the rest, if that is enough to calibrate.

    In a smaller collection, a fifth of those with several pages are held out, for validation alone. `seen` holds the
    digests of the scans that the starting network was trained on. Their writers are never held out.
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
    sizes, taken, shares = Counter(map(writer_source, writers)), Counter[str](), {}
    for writer in shuffled(writers.intersection(eligible)):
        taken[source := writer_source(writer)] += 1
        shares[writer] = (taken[source] - 0.5) / sizes[source]
    return set(sorted(shares, key=shares.__getitem__)[:count])
