"""Turning transcribed pages into training lines, which the product's own layout finds."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.crops import crop_words
from examiner_app.engine.line_image import LINE_GAP, NormalizedWord, join_words, normalize_lines
from examiner_app.layout.elements import LAYOUT_VERSION, PageLayout
from examiner_app.layout.serialization import layouts_from_bytes, layouts_to_bytes
from examiner_app.letters.transcript import strip_punctuation
from examiner_app.scans.files import read_scan_file
from examiner_app.workflow.describe import lay_out_scan

from ..data.truth import TruthBox

BOX_END_TOLERANCE = 0.8
"""How much of either end of a truth box may lack ink, in box heights. Punctuation leaves such spaces."""


@dataclass(frozen=True, eq=False)
class TrainingLine:
    """The uint8 image of a line of writing and its text, with the names of its writer and page."""

    writer: str
    page: str
    image: np.ndarray
    spans: np.ndarray
    """The left and right columns of each word in the image, of shape (words, 2)."""
    text: str


def cached_first_page(scan: Path, folder: Path) -> PageLayout:
    """Return the layout of a scan's first page, which is cached in `folder` for later runs."""
    data = read_scan_file(scan)
    kept = folder / f"{hashlib.sha256(data).hexdigest()[:24]}-{LAYOUT_VERSION}.layout"
    if not kept.exists():
        write_atomically(kept, layouts_to_bytes(list(lay_out_scan(data, pages=[0]))))
    return layouts_from_bytes(kept.read_bytes())[0]


def training_line(writer: str, page: str, words: Sequence[NormalizedWord], text: str) -> TrainingLine:
    """Join normalised word images into one line image, and return it as a training example with this text."""
    image, spans = join_words(words)
    return TrainingLine(
        writer, page, image[:, spans[0, 0] : -LINE_GAP].copy(), spans - spans[0, 0], strip_punctuation(text)
    )


def transcribed_lines(writer: str, name: str, page: PageLayout, truth: Sequence[TruthBox]) -> Iterator[TrainingLine]:
    """Yield a page's lines of handwriting as training examples, with their text taken from the boxes in `truth`.

    A ground-truth box is used only if the words detected in one line fill it. A detected word is kept only if all the
    boxes that it overlaps are used. `name` is the name of the page.
    """
    lines, boxes = list(normalize_lines(page, crop_words(page))), np.array([each.box for each in truth])
    shared = [_shared(np.array([word.crop.box for word in line]), boxes) for line in lines]
    owner = np.argmax([part.sum(0) for part in shared], 0) if lines else []
    for number, (line, areas) in enumerate(zip(lines, shared, strict=True)):
        found, own = np.array([word.crop.box for word in line]), np.flatnonzero(np.equal(owner, number))
        inside = areas[:, own] > 0.4 * np.minimum(found[:, 2:].prod(1)[:, None], boxes[own, 2:].prod(1))
        filled = np.array([_fills(found[words], box) for words, box in zip(inside.T, boxes[own], strict=True)], bool)
        kept = inside.any(1) & ~inside[:, ~filled].any(1)
        texts = [truth[int(index)].text for index, words in zip(own, inside.T, strict=True) if kept[words].any()]
        text = re.sub(r" (?='\w{1,2}\b)", "", " ".join(texts))  # tables of words give "'s" a box of its own
        if kept.any() and strip_punctuation(text):
            yield training_line(writer, name, [word for word, keep in zip(line, kept, strict=True) if keep], text)


def _shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, :2] + first[:, None, 2:], second[:, :2] + second[:, 2:])
    return np.asarray(np.maximum(high - low, 0).prod(2))


def _fills(words: np.ndarray, box: np.ndarray) -> bool:
    if not len(words):
        return False
    return bool(
        max(words[:, 0].min() - box[0], box[0] + box[2] - (words[:, 0] + words[:, 2]).max())
        < BOX_END_TOLERANCE * box[3]
    )
