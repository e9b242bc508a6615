"""Full batches for a GPU, gathered from whichever pages and documents are waiting for it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

Feed = dict[str, np.ndarray]
Run = Callable[[list[str], Feed], list[np.ndarray]]
BATCH_VALUES, MOST_ITEMS, MOST_PAGES = 800_000, 128, 8
PAGES, PAGE_INDEX = "patches", "page_index"
"""An input with one row a page, and the one that gives each item's page or -1. All others have one row an item."""


@dataclass(eq=False)
class _Request:
    outputs: list[str]
    items: Feed
    page: np.ndarray | None
    done: int = 0
    parts: list[list[np.ndarray]] = field(default_factory=list)

    @property
    def left(self) -> int:
        return len(next(iter(self.items.values()))) - self.done

    @property
    def kind(self) -> tuple:
        return self.outputs, [(name, each.shape[1:]) for name, each in self.items.items()]


class SharedBatches:
    """While one batch runs, other threads' items queue for the next, so none ever waits for a batch to fill.

    Every batch is padded to one shape, as each new shape would be tuned afresh.
    """

    def __init__(self, run: Run) -> None:
        self._run, self._turn, self._waiting = run, threading.Lock(), list[_Request]()

    def run(self, outputs: list[str], feed: Feed) -> list[np.ndarray]:
        """`feed` is of one page."""
        own = _Request(outputs, {name: each for name, each in feed.items() if name != PAGES}, feed.get(PAGES))
        self._waiting.append(own)
        with self._turn:
            try:
                while own.left:
                    self._serve([own, *(e for e in self._waiting[:] if e is not own and e.left and e.kind == own.kind)])
            finally:
                self._waiting.remove(own)
        return [np.concatenate(each) for each in zip(*own.parts, strict=True)]

    def _serve(self, requests: list[_Request]) -> None:
        first = requests[0]
        size = int(np.clip(BATCH_VALUES // max(each[0].size for each in first.items.values()), 2, MOST_ITEMS))
        ends = np.minimum(np.cumsum([each.left for each in requests[:MOST_PAGES]]), size)
        taken = [(each, count) for each, count in zip(requests, np.diff(ends, prepend=0), strict=False) if count]
        feed = {name: np.concatenate([e.items[name][e.done :][:count] for e, count in taken]) for name in first.items}
        if first.page is not None:
            pages = np.repeat(np.arange(len(taken)), [count for _, count in taken])
            feed[PAGE_INDEX] = np.where(feed[PAGE_INDEX] < 0, -1, pages)
            feed[PAGES] = np.concatenate([each.page for each, _ in taken if each.page is not None])
        rows = dict.fromkeys(feed, size) | {PAGES: MOST_PAGES}
        found = self._run(first.outputs, {name: np.resize(e, (rows[name], *e.shape[1:])) for name, e in feed.items()})
        for (request, count), end in zip(taken, ends, strict=False):
            request.parts.append([each[end - count : end] for each in found])
            request.done += count
