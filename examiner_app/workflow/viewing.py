"""What the window looks at again and again, kept in memory only: pages, descriptions and words."""

import threading
from collections.abc import Callable, Iterable

import numpy as np
from cachetools import LRUCache

from examiner_app.case.holdings import Holdings
from examiner_app.case.pictures import crops
from examiner_app.case.records import Document, Place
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
        self._crops: LRUCache[tuple[Place, object], np.ndarray] = LRUCache(
            120_000_000, getsizeof=lambda each: each.nbytes
        )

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
        documents = self.holdings.snapshot().contents.documents
        keys = {place: (place, _masks(documents.get(place.document), place.page)) for place in places}
        with self._mutex:
            kept = {place: self._crops[key] for place, key in keys.items() if key in self._crops}
        cut = crops(self.holdings, keys.keys() - kept.keys(), checkpoint)
        with self._mutex:
            self._crops.update({keys[place]: each.pixels for place, each in cut.items()})
        return kept | {place: each.pixels for place, each in cut.items()}


def _masks(document: Document | None, page: int) -> object:
    return document and (document.edits_on(page).masks, document.edits_on(page).shapes)
