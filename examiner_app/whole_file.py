"""Writing a file so that a crash or a full disk leaves the old one or the new one, and harms no other."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

CONFIDENTIAL = 0o660
"""For cases and reports: the owner and, as far as the umask allows, the group, but never every account."""


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A new name beside `path` to write to. When the block ends, that file is flushed to disk and renamed to `path`."""
    partial = path.with_name(f"{uuid4().hex}.partial")
    try:
        partial.touch(mode, exist_ok=False)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
        _flush_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def _flush_folder(folder: Path) -> None:
    """Makes the rename last. Windows and some shares cannot open or flush a folder."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
