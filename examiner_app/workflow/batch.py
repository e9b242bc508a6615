"""Many files at once, one to a core. A file that cannot be read never stops the rest."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from ..scans.files import read_file
from ..scans.page import ScanError

Result = TypeVar("Result")
MOST_WORKERS = 8
"""Each holds a decoded page, so memory sets the limit on a machine with many cores."""


def workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


class _OneThread:
    """OpenCV's and NumPy's own pools are set for the whole process, so the last of several users puts them back."""

    def __init__(self) -> None:
        self._mutex, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._mutex:
            if not self._users:
                self._restore.callback(cv2.setNumThreads, cv2.getNumThreads())
                self._restore.enter_context(threadpool_limits(1))
                cv2.setNumThreads(1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._mutex:
            self._users -= 1
            if not self._users:
                self._restore.close()


_one_thread = _OneThread()


@contextmanager
def worker_pool() -> Iterator[ThreadPoolExecutor]:
    """One worker a core, with the libraries' own pools kept from fighting them. Leaving drops waiting work."""
    pool = ThreadPoolExecutor(workers())
    with _one_thread:
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def for_each_file(paths: Sequence[Path], work: Callable[[bytes], Result]) -> Iterator[Result | ScanError]:
    """The results, in the order of `paths`."""

    def attempt(path: Path) -> Result | ScanError:
        try:
            return work(read_file(path))
        except ScanError as error:
            return ScanError(str(error))  # without the traceback, which holds the file's bytes
        except MemoryError:
            return ScanError("There was not enough memory to read it.")

    with worker_pool() as pool:
        yield from pool.map(attempt, paths)
