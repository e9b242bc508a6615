"""Scans on disk: reading one, and finding them in a lab's folders."""

import re
from pathlib import Path

from examiner_app.scans.limits import check_file_size
from examiner_app.scans.page import ScanError


def read_file(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise ScanError(f"The file cannot be opened: {error.strerror}.") from error


def _natural(path: Path) -> list[list[str | int]]:
    return [[int(p) if i % 2 else p for i, p in enumerate(re.split(r"(\d+)", n.casefold()))] for n in path.parts]


def scans_in(folder: Path) -> list[Path]:
    found = (p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))
    return sorted((p for p in found if p.suffix.lower() not in {".db", ".txt", ".md", ".ini"}), key=_natural)


def writers_in(folder: Path) -> dict[str, list[Path]]:
    return {p.name: scans for p in sorted(folder.iterdir(), key=_natural) if p.is_dir() and (scans := scans_in(p))}
