"""Analyses scans in worker processes, because threads alone would spend much of their time waiting for the GIL."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from ..engine.description import Description, Profile
from ..engine.model import Model
from ..engine.recognizer import shipped_recognizer
from ..layout.elements import PageLayout
from ..models.files import ModelError
from ..models.runtime import set_default_device
from ..provenance import source_digests
from ..scans.page import Page
from .batch import worker_count
from .describe import describe_layouts, lay_out_scan

_T = TypeVar("_T")
_Analysis = Callable[[Iterable[PageLayout]], _T]
_ModelAnalysis = Callable[[Model, Iterable[PageLayout]], _T]
MIN_FILES_FOR_WORKERS = 16
"""With fewer files than this, starting worker processes takes more time than it saves."""
_STALL_SECONDS = 60.0
"""A worker that spends longer on one page is taken to be stuck, which happens to libraries that run out of memory."""
_MALLOC_SETTINGS = {-1: 128 << 20, -3: 32 << 20}
"""The values of glibc's `M_TRIM_THRESHOLD` and `M_MMAP_THRESHOLD`, in bytes."""


class _Worker:
    """One worker process with a pipe of its own, so that its death or stall affects only the thread that uses it.

    The worker sends None when it has started and before each page. It answers a job with a list that holds the result,
    or with an empty list if the job failed.
    """

    def __init__(self, model: Path | None) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, other_end = context.Pipe()
        self._lock, self._started = threading.Lock(), False
        with other_end:
            self.process = context.Process(target=_serve, args=(other_end, model), daemon=True)
            self.process.start()

    def run(self, analyse: _Analysis[_T], scan: bytes | Page) -> list[_T] | None:
        """Return the worker's answer to a job, or None if the worker is busy, is still starting or is dead."""
        if self.pipe.closed or not self._lock.acquire(blocking=False):
            return None
        try:
            with suppress(OSError, EOFError, MemoryError):
                self._started = self._started or self.pipe.poll()
                if not self._started:
                    return None
                self.pipe.send((source_digests(), analyse, scan))
                while self.pipe.poll(_STALL_SECONDS):
                    if (answer := self.pipe.recv()) is not None:
                        return list(answer)
            self.process.kill()
            self.pipe.close()
            return []
        finally:
            self._lock.release()


class WorkerProcesses:
    """A pool of worker processes that run layout analysis and the handwriting model on scans.

    There is one worker fewer than there are cores, and the pool is meant to be called from one thread per core. If no
    worker is free, or a worker fails, stalls or is killed, the calling thread does the work itself.
    """

    def __init__(self) -> None:
        self.allowed = False
        """Only Examiner's entry points set this. Each worker would rerun a script that has no `__main__` guard."""
        self._workers: list[_Worker] = []

    def expect(self, files: int, model: Path | None = None) -> None:
        """Start the worker processes if the number of `files` to come justifies it. They load `model` immediately."""
        if self.allowed and not self._workers and files >= MIN_FILES_FOR_WORKERS:
            with suppress(OSError):
                for _ in range(worker_count() - 1):
                    self._workers.append(_Worker(model))

    def lay_out(self, scan: bytes | Page) -> list[PageLayout]:
        """Return the layout of each page of a file, or of one decoded page."""
        return self._run(list, list, scan)

    def profile(self, model: Model, data: bytes) -> Profile | None:
        """Return the handwriting embedding and its summary values for a file, or None if it has no handwriting."""
        return self._run_model(_profile, model, data)

    def description(self, model: Model, page: Page) -> Description:
        """Return the model's full description of one decoded page."""
        return self._run_model(describe_layouts, model, page)

    def _run_model(self, analyse: _ModelAnalysis[_T], model: Model, scan: bytes | Page) -> _T:
        """Only the main process uses a GPU. The workers then do just the page layout."""
        if model.device.is_gpu:
            return analyse(model, self.lay_out(scan) if self._workers else lay_out_scan(scan))
        return self._run(partial(analyse, model), partial(_with_own_model, analyse, model.path, model.sha256), scan)

    def _run(self, here: _Analysis[_T], in_worker: _Analysis[_T], scan: bytes | Page) -> _T:
        answers = (worker.run(in_worker, scan) for worker in self._workers)
        found = next((each for each in answers if each is not None), [])
        return found[0] if found else here(lay_out_scan(scan))

    def close(self) -> None:
        """Kill the workers without waiting for their jobs. `expect` can start new ones."""
        running, self._workers = self._workers, []
        for worker in running:
            worker.process.kill()
            worker.process.join()


processes = WorkerProcesses()


def keep_freed_memory() -> None:
    """Make glibc keep the memory that one page's images freed, so that the next page can reuse it."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting in _MALLOC_SETTINGS.items():
            mallopt(*setting)


def _serve(pipe: Connection, model: Path | None) -> None:
    """Answer jobs in a worker process until the pipe closes, as it does when the main process ends."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        set_default_device("cpu")  # otherwise each worker would take a share of the GPU's memory
        cv2.setNumThreads(1)
        threadpool_limits(1)
        keep_freed_memory()
        if model:
            with suppress(ModelError):
                _load_model(model)
                shipped_recognizer()
        report_progress = partial(pipe.send, None)
        report_progress()
        while True:
            expected_method, analyse, scan = pipe.recv()
            answer = []
            # On failure the caller repeats the job and gets the exception itself, whose type pickling could lose.
            with suppress(Exception):
                if source_digests() == expected_method:  # a worker started after an upgrade has different code
                    answer = [analyse(lay_out_scan(scan, checkpoint=report_progress))]
            pipe.send(answer)
    finally:
        os._exit(0)  # the libraries' exit handlers can deadlock after a failed allocation


def _with_own_model(analyse: _ModelAnalysis[_T], path: Path | None, sha256: str, layouts: Iterable[PageLayout]) -> _T:
    if path is None or (model := _load_model(path)).sha256 != sha256:
        raise ModelError("The model's file has changed since the model was loaded.")
    return analyse(model, layouts)


@lru_cache(1)
def _load_model(path: Path) -> Model:
    return Model.load(path, threads=1)


def _profile(model: Model, layouts: Iterable[PageLayout]) -> Profile | None:
    return describe_layouts(model, layouts, overlay=False).profile
