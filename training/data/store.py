"""The words of a collection, stored on disk in one file for each page, so that memory does not grow with its size."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from examiner_app.arrays import pack_arrays, unpack_arrays
from examiner_app.atomic_files import write_atomically
from examiner_app.engine.crops import WordCrop
from examiner_app.engine.fingerprint import Fingerprint, fingerprint_of
from examiner_app.layout.pen import SUPERSAMPLING
from examiner_app.layout.tiles import AVERAGE_WORD_WIDTH, RIBBON_GAP


@dataclass(frozen=True, eq=False)
class PageWords(Sequence[np.ndarray]):
    """The binary masks of a page's words, at twice the network's input resolution.

    The strokes keep the thickness that they have in the scan.
    """

    bits: np.ndarray
    table: np.ndarray
    """One row for each word: its offset in `bits`, its height, width and line, and its x and y on the standard page."""

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int | np.integer) -> np.ndarray:  # type: ignore[override]
        start, height, width = self.table[index, :3]
        return np.unpackbits(self.bits[start : start + -(-height * width // 8)], count=height * width).reshape(
            -1, width
        )

    @property
    def lines(self) -> np.ndarray:
        """The line number of each word."""
        return self.table[:, 3]

    @property
    def origins(self) -> np.ndarray:
        """The x and y of each word on the size-normalised page, of shape (words, 2)."""
        return self.table[:, 4:]


@dataclass(frozen=True)
class StoredPage:
    """A page of a collection whose words have been extracted to a file."""

    writer: str
    name: str
    digest: str
    """The first 12 hexadecimal digits of the SHA-256 of the scan that the page came from."""
    file: Path = field(repr=False)
    """Where the words are stored. The `repr` identifies the page in checkpoints, and this may be a temporary path."""
    amount: float
    """The length of the page's writing, in average words."""
    source: str = ""
    """The part of the collection that the page belongs to. The writers of one source share a language and a scanner."""

    def words(self) -> PageWords:
        """Load the page's word masks. Recently used pages are cached."""
        return _load(self.file)

    def fingerprint(self) -> Fingerprint:
        """Load the word thumbnails by which duplicates of the page are found."""
        arrays = unpack_arrays(self.file.read_bytes())
        return Fingerprint(arrays["thumbnails"], arrays["places"])


def save_words(file: Path, masks: Sequence[np.ndarray], words: Sequence[WordCrop]) -> None:
    """Write a page's word masks, with the words' positions and fingerprint, to a file that `StoredPage` can read."""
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
    write_atomically(file, pack_arrays(arrays, compress=False))


def stored_amount(file: Path) -> float:
    """Return the length of the writing in a file from `save_words`, in average words."""
    return float((_load(file).table[:, 2] / SUPERSAMPLING + RIBBON_GAP).sum() / AVERAGE_WORD_WIDTH)


@lru_cache(maxsize=2000)
def _load(file: Path) -> PageWords:
    arrays = unpack_arrays(file.read_bytes())
    return PageWords(arrays["bits"], arrays["table"])
