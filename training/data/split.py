"""Splitting the writers into those that train a network and those held out to calibrate and validate it."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from examiner_app.grouping import group_by

from .collection import writer_source
from .store import StoredPage

MIN_TRAINING_WRITERS = 2
MIN_CALIBRATION_WRITERS = 20
"""Calibration needs this many unseen writers with several scans. Fewer say too little about how writing varies."""
MAX_HELD_OUT_WRITERS = 300
"""The limit applies separately to writers with several scans and to writers with one."""


@dataclass(frozen=True)
class WriterSplit:
    """The pages for training and the held-out pages. No writer has pages in both."""

    training: list[StoredPage]
    held_out: list[StoredPage]


def pages_by_writer(pages: Iterable[StoredPage]) -> dict[str, list[StoredPage]]:
    """Group pages by their writer's name, keeping their order."""
    return group_by(pages, lambda page: page.writer)


def stable_shuffle(names: Iterable[str]) -> list[str]:
    """Sort names by their hashes, which gives an order that looks random and is the same in every run."""
    return sorted(names, key=lambda name: hashlib.sha256(name.encode(errors="replace")).hexdigest())


def writers_with_several_pages(pages: Iterable[StoredPage]) -> list[str]:
    """Return the names of the writers who have more than one page."""
    return [writer for writer, own in pages_by_writer(pages).items() if len(own) > 1]


def pages_of_unseen_writers(pages: list[StoredPage], seen: Collection[str]) -> list[StoredPage]:
    """Return the pages of the writers on whom a network has not been trained.

    `seen` holds the digests of the scans that it was trained on. One such scan excludes all of its writer's pages.
    """
    familiar = {page.writer for page in pages if page.digest in seen}
    return [page for page in pages if page.writer not in familiar]


def split_writers(pages: list[StoredPage], seen: Collection[str]) -> WriterSplit:
    """Split the pages by writer into a training set and a held-out set for calibration and validation.

    About half of the writers with several pages are held out, or a fifth if the collection is too small for
    calibration. A tenth of the writers with one page are also held out. Each of these two groups is limited to
    `MAX_HELD_OUT_WRITERS`. `seen` holds the digests of the scans that the starting network was trained on, and the
    writers of those scans are never held out.
    """
    writers, fresh = pages_by_writer(pages), pages_by_writer(pages_of_unseen_writers(pages, seen))
    several = set(writers_with_several_pages(pages))
    enough = len(several & set(fresh)) >= MIN_CALIBRATION_WRITERS and len(writers) >= 2 * MIN_CALIBRATION_WRITERS
    wanted = max(len(several) // 2, MIN_CALIBRATION_WRITERS) if enough else len(several) // 5
    held = _stratified_sample(several, fresh, min(wanted, MAX_HELD_OUT_WRITERS))
    held |= _stratified_sample(
        set(writers) - several, fresh, min((len(writers) - len(several)) // 10, MAX_HELD_OUT_WRITERS)
    )
    return WriterSplit(
        [page for page in pages if page.writer not in held], [page for page in pages if page.writer in held]
    )


def _stratified_sample(writers: set[str], eligible: Collection[str], count: int) -> set[str]:
    """Choose `count` eligible writers, taking as nearly as possible the same share of the writers of every source."""
    sizes, taken, shares = Counter(map(writer_source, writers)), Counter[str](), {}
    for writer in stable_shuffle(writers.intersection(eligible)):
        taken[source := writer_source(writer)] += 1
        shares[writer] = (taken[source] - 0.5) / sizes[source]
    return set(sorted(shares, key=shares.__getitem__)[:count])
