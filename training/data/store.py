"""The words of a collection, kept on disk one page a file, so that memory does not grow with the collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from examiner_app.arrays import pack, unpack
from examiner_app.engine.crops import WordCrop
from examiner_app.engine.fingerprint import Fingerprint, fingerprint_of
from examiner_app.layout.pen import FINE
from examiner_app.layout.tiles import AVERAGE_WORD, GAP
from examiner_app.whole_file import write_whole


@dataclass(frozen=True, eq=False)
class PageWords(Sequence[np.ndarray]):
    """Word masks at the layout's fine resolution, before the standard pen."""

    bits: np.ndarray
    table: np.ndarray
    """For each word: where its bits start, its height, its width, its line, and its x and y on the standard page."""

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int | np.integer) -> np.ndarray:  # type: ignore[override]
        start, height, width = self.table[index, :3]
        return np.unpackbits(self.bits[start : start + -(-height * width // 8)], count=height * width).reshape(
            -1, width
        )

    @property
    def lines(self) -> np.ndarray:
        return self.table[:, 3]

    @property
    def origins(self) -> np.ndarray:
        return self.table[:, 4:]


@dataclass(frozen=True)
class StoredPage:
    writer: str
    name: str
    digest: str
    """Of the scan that it came from."""
    file: Path
    amount: float
    """Of writing, in average words."""
    source: str = ""
    """The part of the collection that it belongs to. Writers of one source share a language and a scanner."""

    def words(self) -> PageWords:
        return _load(self.file)

    def fingerprint(self) -> Fingerprint:
        arrays = unpack(self.file.read_bytes())
        return Fingerprint(arrays["thumbnails"], arrays["places"])


def save_words(file: Path, masks: Sequence[np.ndarray], words: Sequence[WordCrop]) -> None:
    packed = [np.packbits(mask) for mask in masks]
    starts = np.cumsum([0, *map(len, packed)])
    table = [(start, *mask.shape, w.line, *w.origin) for start, mask, w in zip(starts, masks, words, strict=False)]
    marks = fingerprint_of(words)
    arrays = {
        "bits": np.concatenate(packed),
        "table": np.array(table),
        "thumbnails": marks.thumbnails,
        "places": marks.places,
    }
    write_whole(file, pack(arrays, compress=False))


def amount_in(file: Path) -> float:
    return float((_load(file).table[:, 2] / FINE + GAP).sum() / AVERAGE_WORD)


@lru_cache(maxsize=2000)
def _load(file: Path) -> PageWords:
    arrays = unpack(file.read_bytes())
    return PageWords(arrays["bits"], arrays["table"])
