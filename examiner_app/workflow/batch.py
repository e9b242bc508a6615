"""Many files at once, one to a core. A file that cannot be read never stops the rest."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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


@contextmanager
def worker_pool() -> Iterator[ThreadPoolExecutor]:
    """One worker a core, with OpenCV's and NumPy's own pools kept from fighting them. Leaving drops waiting work."""
    before, pool = cv2.getNumThreads(), ThreadPoolExecutor(workers())
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(before)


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
