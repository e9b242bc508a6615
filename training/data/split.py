"""Which writers the network learns from, and which are kept for calibrating and validating it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .store import StoredPage

LEAST_TO_TRAIN = 2
LEAST_TO_CALIBRATE = 20
"""Unseen writers with two scans or more. Fewer say too little about how a hand varies."""
MOST_HELD_OUT = 250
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
    held = set(shuffled(several & set(fresh))[: min(wanted, MOST_HELD_OUT)])
    held |= set(shuffled(set(fresh) - several)[: min((len(writers) - len(several)) // 10, MOST_HELD_OUT)])
    return Split([page for page in pages if page.writer not in held], [page for page in pages if page.writer in held])
