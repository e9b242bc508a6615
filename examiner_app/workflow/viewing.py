"""What the window looks at again and again, kept in memory only: pages, descriptions and words."""

import threading
from collections.abc import Callable, Iterable

import numpy as np
from cachetools import LRUCache

from examiner_app.case.holdings import Holdings
from examiner_app.case.pictures import crops
from examiner_app.case.records import Place
from examiner_app.case.results import Reading
from examiner_app.engine.description import Description
from examiner_app.scans.page import Page

SHOWN_PIXELS = 150_000_000
"""Up to A4 at 1200 dpi, a page is shown with every pixel that it has."""


class Viewer:
    """Safe on any thread."""

    def __init__(self, holdings: Holdings) -> None:
        self.holdings = holdings
        self._mutex = threading.Lock()
        self._descriptions: LRUCache[str, Description] = LRUCache(48)
        self._crops: LRUCache[Place, np.ndarray] = LRUCache(120_000_000, getsizeof=lambda each: each.nbytes)

    def page(self, document: str, original: str, index: int, max_pixels: int = SHOWN_PIXELS) -> Page:
        (page,) = self.holdings.pages(document, original, [index], max_pixels)
        return page

    def description(self, reading: Reading) -> Description | None:
        with self._mutex:
            found = self._descriptions.get(reading.key)
        if found is None and (found := self.holdings.description(reading)) is not None:
            with self._mutex:
                self._descriptions[reading.key] = found
        return found

    def crops(self, places: Iterable[Place], checkpoint: Callable[[], None]) -> dict[Place, np.ndarray]:
        wanted = set(places)
        with self._mutex:
            kept = {place: self._crops[place] for place in wanted if place in self._crops}
        fresh = {place: each.pixels for place, each in crops(self.holdings, wanted - kept.keys(), checkpoint).items()}
        with self._mutex:
            self._crops.update(fresh)
        return kept | fresh
