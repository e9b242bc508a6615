"""Loads pages for the window, and caches the descriptions and word images that it shows repeatedly."""

import threading
from collections.abc import Callable, Iterable

import numpy as np
from cachetools import LRUCache

from examiner_app.case.figures.pictures import crops
from examiner_app.case.holdings import Holdings
from examiner_app.case.masking import page_masks
from examiner_app.case.records import WordPlace
from examiner_app.case.records.results import ModelOutput
from examiner_app.engine.description import Description
from examiner_app.scans.page import Page

SHOWN_PIXELS = 150_000_000
"""A page with up to this many pixels, which is A4 at 1200 dpi, is shown at full resolution."""


class ViewCache:
    """Loads a case's pages, stored analyses and word images for display, and may be used from any thread.

    Analyses and word images are cached in memory, and are never cached on disk.
    """

    def __init__(self, holdings: Holdings) -> None:
        self.holdings = holdings
        self._mutex = threading.Lock()
        self._descriptions: LRUCache[str, Description] = LRUCache(48)
        self._crops: LRUCache[tuple[WordPlace, object], np.ndarray] = LRUCache(
            120_000_000, getsizeof=lambda each: each.nbytes
        )

    def page(self, document: str, original: str, index: int, max_pixels: int = SHOWN_PIXELS) -> Page:
        """Decode one page of a document without applying its masks. `original` is the SHA-256 of its file."""
        (page,) = self.holdings.unmasked_pages(document, original, [index], max_pixels)
        return page

    def description(self, reading: ModelOutput) -> Description | None:
        """Return a document's word images, features and attention maps from its stored analysis, or None if it has
        none."""
        with self._mutex:
            found = self._descriptions.get(reading.key)
        if found is None and (found := self.holdings.description(reading)) is not None:
            with self._mutex:
                self._descriptions[reading.key] = found
        return found

    def crops(self, places: Iterable[WordPlace], checkpoint: Callable[[], None]) -> dict[WordPlace, np.ndarray]:
        """Return the image of each word, with masked regions hidden. Words that cannot be read are left out."""
        contents = self.holdings.snapshot().contents
        keys = {place: (place, page_masks(contents, place.original, place.page)) for place in places}
        with self._mutex:
            kept = {place: self._crops[key] for place, key in keys.items() if key in self._crops}
        cut = crops(self.holdings, keys.keys() - kept.keys(), checkpoint)
        with self._mutex:
            self._crops.update({keys[place]: each.pixels for place, each in cut.items()})
        return kept | {place: each.pixels for place, each in cut.items()}
