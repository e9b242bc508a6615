"""Extracting the words from a collection's scans with the product's own layout, and leaving out duplicate pages."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.crops import crop_words, supersampled_masks
from examiner_app.engine.fingerprint import ALIKE, are_duplicates
from examiner_app.layout.analysis import NO_EDITS
from examiner_app.layout.elements import PageEdits
from examiner_app.provenance import layout_stage_key
from examiner_app.scans.page import Page, ScanError
from examiner_app.workflow.batch import worker_pool
from examiner_app.workflow.describe import lay_out_scan

from ..progress import ProgressReporter
from .collection import TrainingScan, writer_source
from .store import StoredPage, save_words, stored_amount

MIN_PAGE_WORDS = 3
PROBES = 3
"""How many long words of each page are sought in the other pages, to find duplicates."""
PROBES_AT_ONCE = 6000


@dataclass(frozen=True)
class Extraction:
    """The pages whose words were extracted, and the scans or pages that were skipped."""

    pages: list[StoredPage]
    skipped: list[tuple[str, str]]
    """The name of each skipped scan or page, and the reason."""


def extract_words(scans: list[TrainingScan], folder: Path, progress: ProgressReporter) -> Extraction:
    """Store the words of each scan in `folder`, unless they are already there, and leave out duplicate pages."""
    folder.mkdir(parents=True, exist_ok=True)
    pages, skipped = [], []
    with worker_pool() as pool:
        for done, part in enumerate(pool.map(lambda scan: _extract(scan, folder), scans), 1):
            pages += part.pages
            skipped += part.skipped
            progress.count("Finding words", done, len(scans))
    copies = _copies(pages)
    skipped += [(pages[copy].name, f"It is a copy of {pages[first].name}.") for copy, first in sorted(copies.items())]
    return Extraction([page for index, page in enumerate(pages) if index not in copies], skipped)


def _extract(scan: TrainingScan, folder: Path) -> Extraction:
    try:
        data = scan.read()
        digest = hashlib.sha256(data).hexdigest()[:12]
        key = hashlib.sha256(
            repr((digest, layout_stage_key(), scan.pages, scan.edits, scan.upper_share)).encode()
        ).hexdigest()[:24]
        index = folder / f"{key}.json"
        if not index.exists():
            write_atomically(index, json.dumps(_cut(scan, data, folder, key)).encode())
    except ScanError as error:
        return Extraction([], [(scan.name, str(error))])
    pages = []
    for number in (numbers := json.loads(index.read_bytes())):
        file, name = folder / f"{key}-{number}.npz", scan.name if numbers == [0] else f"{scan.name}, page {number + 1}"
        pages.append(StoredPage(scan.writer, name, digest, file, stored_amount(file), writer_source(scan.writer)))
    return Extraction(pages, [] if pages else [(scan.name, f"No page has {MIN_PAGE_WORDS} handwritten words or more.")])


def _cut(scan: TrainingScan, data: bytes, folder: Path, key: str) -> list[int]:
    def edits_for(page: Page) -> PageEdits:
        edits = scan.edits.get(page.index, NO_EDITS)
        if scan.upper_share < 1 and page.height > 1.35 * page.width:
            return replace(edits, keep=((0, 0, page.width, round(scan.upper_share * page.height)),))
        return edits

    written = []
    for layout in lay_out_scan(data, pages=scan.pages, edits_for=edits_for):
        if len(layout.words) >= MIN_PAGE_WORDS:
            save_words(folder / f"{key}-{layout.index}.npz", supersampled_masks(layout), crop_words(layout))
            written.append(layout.index)
    return written


def _copies(pages: list[StoredPage]) -> dict[int, int]:
    """Map the index of each duplicate to that of the fuller page which it repeats."""
    copies: dict[int, int] = {}
    for start in range(0, len(pages), PROBES_AT_ONCE // PROBES):
        probes = np.concatenate([_probes(page) for page in pages[start : start + PROBES_AT_ONCE // PROBES]])
        for index, page in enumerate(pages):
            marks = page.fingerprint()
            hits = ((probes @ marks.patterns.T).max(1) > ALIKE).reshape(-1, PROBES).any(1)
            for other in (start + np.flatnonzero(hits)).tolist():
                if other != index and are_duplicates(marks, pages[other].fingerprint()):
                    first, copy = sorted((index, other), key=lambda number: (-pages[number].amount, number))
                    copies.setdefault(copy, first)
    return copies


def _probes(page: StoredPage) -> np.ndarray:
    marks = page.fingerprint()
    thirds = np.array_split(np.resize(np.arange(len(marks.places)), max(PROBES, len(marks.places))), PROBES)
    return np.asarray(marks.patterns[[third[marks.places[third, 2].argmax()] for third in thirds]])
