"""Writes files atomically, so that a crash or a full disk leaves either the old file or the complete new one."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import NAMESPACE_URL, uuid4, uuid5

CONFIDENTIAL_MODE = 0o660
"""The permissions of cases and reports: the owner and, if the umask allows, the group, but no other account."""
RENAME_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""The seconds between attempts to rename a file that another program holds open."""


@contextmanager
def atomic_replace(path: Path, mode: int = 0o666, *, exclusive: bool = False) -> Iterator[Path]:
    """Yield a temporary path beside `path` to write to, created with the permissions `mode`.

    If the `with` block ends normally, the temporary file is flushed to disk and renamed to `path`. Otherwise it is
    deleted. A caller that is sure to be the only writer of `path` should set `exclusive`. The temporary name is then
    always the same, so that a temporary file left by a killed process is replaced by the next write.
    """
    partial = path.with_name(f"{(uuid5(NAMESPACE_URL, ascii(path.name)) if exclusive else uuid4()).hex}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(mode, exist_ok=False)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        _rename(partial, path)
        _flush_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path` atomically."""
    with atomic_replace(path) as partial:
        partial.write_bytes(data)


def _rename(source: Path, target: Path) -> None:
    """Rename a file. Windows refuses this for a moment while a virus scanner or a search indexer reads either file."""
    for seconds in RENAME_WAITS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def _flush_folder(folder: Path) -> None:
    """Flush the folder so that a rename survives a power cut. Windows and some network shares cannot do this."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
