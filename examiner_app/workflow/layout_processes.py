"""Laying out many files in processes of their own. Threads would spend much of the time waiting for Python's lock."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress

import cv2
from threadpoolctl import threadpool_limits

from ..layout.model import PageLayout
from ..runtime import set_usual_device
from ..scans.page import ScanError
from .batch import workers
from .describe import lay_out_scan

LEAST_FILES = 32
"""With fewer, starting the processes costs more than they save."""
MALLOC_SETTINGS = {-1: 128 << 20, -3: 32 << 20}
"""glibc's `M_TRIM_THRESHOLD` and `M_MMAP_THRESHOLD`. It then keeps one page's freed pictures for the next page."""


class LayoutProcesses:
    """What they cannot do, because the system refuses or ends them, is done in the calling thread."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def expect(self, files: int) -> None:
        """Starts them if that pays, and does not wait."""
        if self._pool or workers() == 1 or files < LEAST_FILES:
            return
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            self._pool = ProcessPoolExecutor(workers(), multiprocessing.get_context("spawn"), _prepare)
            for _ in range(workers()):
                self._pool.submit(int)
        _keep_freed_memory()

    def lay_out(self, data: bytes) -> Iterable[PageLayout]:
        """As `lay_out_scan`, for one thread a core."""
        if self._pool:
            with suppress(BrokenExecutor, OSError):
                return self._pool.submit(_lay_out, data).result()
        return lay_out_scan(data)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _keep_freed_memory() -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting in MALLOC_SETTINGS.items():
            mallopt(*setting)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_usual_device("cpu")  # each process would take a share of the GPU's memory
    cv2.setNumThreads(1)
    threadpool_limits(1)
    _keep_freed_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _lay_out(data: bytes) -> list[PageLayout]:
    try:
        return list(lay_out_scan(data))
    except ScanError as error:
        raise ScanError(str(error)) from None  # its kinds cannot all be pickled
