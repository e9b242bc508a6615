"""Fills GPU batches with the inputs of all the pages that are waiting for the same network."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

_Feed = dict[str, np.ndarray]
_Run = Callable[[list[str], _Feed], list[np.ndarray]]
_BATCH_VALUES = 800_000
"""The number of values that a batch's largest input aims for, which sets the number of items in the batch."""
_MAX_ITEMS = 128
_MAX_PAGES = 8
_PAGE_INPUT = "patches"
"""The name of the network input that has one row for each page. All other inputs have one row for each item."""
_PAGE_INDEX_INPUT = "page_index"
"""The name of the input that gives each item's row in the page input, or -1."""


def batch_size(feed: _Feed) -> int:
    """Return the number of items in each GPU batch of a network that takes these inputs."""
    largest = max(each[0].size for name, each in feed.items() if name != _PAGE_INPUT)
    return int(np.clip(_BATCH_VALUES // largest, 2, _MAX_ITEMS))


@dataclass(eq=False)
class _Request:
    outputs: list[str]
    items: _Feed
    page: np.ndarray | None
    done: int = 0
    parts: list[list[np.ndarray]] = field(default_factory=list)

    @property
    def remaining(self) -> int:
        return len(next(iter(self.items.values()))) - self.done

    @property
    def kind(self) -> tuple:
        return self.outputs, [(name, each.shape[1:]) for name, each in self.items.items()]


class SharedBatches:
    """Runs a network on batches that several threads share.

    While one batch runs, other threads' items queue for the next, so no thread ever waits for a batch to fill. Every
    batch is padded to the same shape, because the GPU would have to tune itself again for each new shape.
    """

    def __init__(self, run: _Run) -> None:
        self._run, self._turn, self._waiting = run, threading.Lock(), list[_Request]()

    def run(self, outputs: list[str], feed: _Feed) -> list[np.ndarray]:
        """Return the named outputs for the inputs of one page, each with one row for each item."""
        items = {name: each for name, each in feed.items() if name != _PAGE_INPUT}
        own = _Request(outputs, items, feed.get(_PAGE_INPUT))
        self._waiting.append(own)
        with self._turn:
            try:
                while own.remaining:
                    others = (each for each in self._waiting[:] if each is not own and each.remaining)
                    self._serve([own, *(each for each in others if each.kind == own.kind)])
            finally:
                self._waiting.remove(own)
        return [np.concatenate(each) for each in zip(*own.parts, strict=True)]

    def _serve(self, requests: list[_Request]) -> None:
        first = requests[0]
        size = batch_size(first.items)
        ends = np.minimum(np.cumsum([each.remaining for each in requests[:_MAX_PAGES]]), size)
        taken = [(each, count) for each, count in zip(requests, np.diff(ends, prepend=0), strict=False) if count]
        feed = {name: np.concatenate([e.items[name][e.done :][:count] for e, count in taken]) for name in first.items}
        if first.page is not None:
            pages = np.repeat(np.arange(len(taken)), [count for _, count in taken])
            feed[_PAGE_INDEX_INPUT] = np.where(feed[_PAGE_INDEX_INPUT] < 0, -1, pages)
            feed[_PAGE_INPUT] = np.concatenate([each.page for each, _ in taken if each.page is not None])
        rows = dict.fromkeys(feed, size) | {_PAGE_INPUT: _MAX_PAGES}
        found = self._run(first.outputs, {name: np.resize(e, (rows[name], *e.shape[1:])) for name, e in feed.items()})
        for (request, count), end in zip(taken, ends, strict=False):
            request.parts.append([each[end - count : end] for each in found])
            request.done += count
