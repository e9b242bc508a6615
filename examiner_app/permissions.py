"""Tells whether this account may write to a file or folder, on Windows too."""

import os
import sys
from pathlib import Path
from uuid import uuid4

HAS_ACCESS_LISTS = sys.platform == "win32"
"""Whether `os.access` sees only a file's read-only attribute, and not its access list or a share's permissions."""


def may_write(path: Path) -> bool:
    """Return whether an existing file can be changed, or a file can be created in an existing folder."""
    if not os.access(path, os.W_OK):
        return False
    # Elsewhere no file is opened, because closing it would release the locks that SQLite holds on it.
    return not HAS_ACCESS_LISTS or _opens_for_writing(path)


def _opens_for_writing(path: Path) -> bool:
    try:
        if path.is_dir():
            (trial := path / f"{uuid4().hex}.partial").touch(exist_ok=False)
            trial.unlink()
        else:
            os.close(os.open(path, os.O_RDWR))
    except OSError:
        return False
    return True
