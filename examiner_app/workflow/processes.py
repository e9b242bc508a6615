"""Reading many scans in further processes. Threads alone would spend much of the time waiting for Python's lock."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from ..engine.description import Description, Profile
from ..engine.model import Model
from ..engine.reader import shipped_reader
from ..layout.model import PageLayout
from ..model_file import ModelError
from ..provenance import method
from ..runtime import set_usual_device
from ..scans.page import Page, ScanError
from .batch import workers
from .describe import describe_layouts, lay_out_scan

Result = TypeVar("Result")
Work = Callable[[Model, Iterable[PageLayout]], Result]
LEAST_FILES = 16
"""With fewer, starting the processes costs more than they save."""
MALLOC_SETTINGS = {-1: 128 << 20, -3: 32 << 20}
"""glibc's `M_TRIM_THRESHOLD` and `M_MMAP_THRESHOLD`. It then keeps one page's freed pictures for the next page."""


class Processes:
    """One for each core but this process's, for one calling thread a core.

    What they cannot do, because none is free or the system refuses or ends them, is done in the calling thread.
    """

    def __init__(self) -> None:
        self.allowed = False
        """Examiner's own entry points set it. Each process would run an unprepared caller's script again."""
        self._pool: ProcessPoolExecutor | None = None
        self._free = threading.Semaphore(0)

    def expect(self, files: int, model: Path | None = None) -> None:
        """Starts them if that pays, and does not wait. They load the `model` at once."""
        if self._pool or not self.allowed or workers() == 1 or files < LEAST_FILES:
            return
        self._free = free = threading.Semaphore(0)
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            self._pool = ProcessPoolExecutor(workers() - 1, multiprocessing.get_context("spawn"), _prepare, (model,))
            for _ in range(workers() - 1):
                self._pool.submit(int).add_done_callback(lambda _: free.release())

    def lay_out(self, scan: bytes | Page) -> list[PageLayout]:
        return self._anywhere(partial(_lay_out, scan), partial(_lay_out, scan))

    def profile(self, model: Model, data: bytes) -> Profile | None:
        return self._described(_profile, model, data)

    def description(self, model: Model, page: Page) -> Description:
        return self._described(describe_layouts, model, page)

    def _described(self, work: Work[Result], model: Model, scan: bytes | Page) -> Result:
        """Only this process uses a GPU, and then the others lay out for it."""
        if model.device.name == "cuda":
            return work(model, self.lay_out(scan) if self._pool else lay_out_scan(scan))
        there = partial(_describe, work, model.path, model.sha256, scan)
        return self._anywhere(lambda: work(model, lay_out_scan(scan)), there)

    def _anywhere(self, here: Callable[[], Result], there: Callable[[], Result]) -> Result:
        pool, free = self._pool, self._free
        if pool and free.acquire(blocking=False):
            try:
                with suppress(BrokenExecutor, OSError):
                    found: list[Result] = pool.submit(_by_method, method(), there).result()
                    if found:
                        return found[0]
            finally:
                free.release()
        return here()

    def close(self) -> None:
        """They can be started again."""
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)


processes = Processes()


def keep_freed_memory() -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting in MALLOC_SETTINGS.items():
            mallopt(*setting)


def _prepare(model: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_usual_device("cpu")  # each process would take a share of the GPU's memory
    cv2.setNumThreads(1)
    threadpool_limits(1)
    keep_freed_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if model:
        _attempt(partial(_model, model))
        _attempt(shipped_reader)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _by_method(expected: dict[str, str], work: Callable[[], Result]) -> list[Result]:
    """A process that started after an upgrade has other code than the caller would record."""
    return _attempt(work) if _attempt(method) == [expected] else []


def _attempt(work: Callable[[], Result]) -> list[Result]:
    """Nothing on a failure. The caller then tries too, and meets the error with its kind, which pickling may lose."""
    try:
        return [work()]
    except (ScanError, ModelError, MemoryError):
        return []


def _describe(work: Work[Result], path: Path | None, sha256: str, scan: bytes | Page) -> Result:
    if path is None or (model := _model(path)).sha256 != sha256:
        raise ModelError("The model is not in its file.")
    return work(model, lay_out_scan(scan))


@lru_cache(1)
def _model(path: Path) -> Model:
    return Model.load(path, threads=1)


def _lay_out(scan: bytes | Page) -> list[PageLayout]:
    return list(lay_out_scan(scan))


def _profile(model: Model, layouts: Iterable[PageLayout]) -> Profile | None:
    return describe_layouts(model, layouts, overlay=False).profile
