"""Processes many files in parallel, one per core. A file that cannot be read never stops the others."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from ..scans.files import read_scan_file
from ..scans.page import ScanError

_T = TypeVar("_T")
_MAX_WORKERS = 8
"""Each worker holds a decoded page, so memory sets this limit on a machine with many cores."""


def worker_count() -> int:
    """Return the number of files to process at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


class _OneThread:
    """Limits OpenCV and NumPy to one thread each. The limits are global, so the last user to leave restores them."""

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
def worker_pool(on_abort: Callable[[], None] = lambda: None) -> Iterator[ThreadPoolExecutor]:
    """Provide a pool with up to one thread per core, while OpenCV and NumPy are limited to one thread each.

    Leaving the block drops the jobs that have not started and waits for the others. If an exception ends the block,
    `on_abort` is called before that wait, to release any thread that is blocked on a worker process.
    """
    pool = ThreadPoolExecutor(worker_count())
    with _one_thread:
        try:
            yield pool
        except (Exception, KeyboardInterrupt):
            pool.shutdown(wait=False, cancel_futures=True)
            on_abort()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def for_each_file(
    paths: Sequence[Path], work: Callable[[bytes], _T], on_abort: Callable[[], None] = lambda: None
) -> Iterator[_T | ScanError]:
    """Apply `work` to the bytes of each file, and yield the results or errors in the order of `paths`."""

    def attempt(path: Path) -> _T | ScanError:
        try:
            return work(read_scan_file(path))
        except ScanError as error:
            return ScanError(str(error))  # without the traceback, which holds the file's bytes
        except MemoryError:
            return ScanError("There was not enough memory to read this file.")

    with worker_pool(on_abort) as pool:
        yield from pool.map(attempt, paths)
