"""The text recognizer, called the reader in the window: a CTC network that gives letter probabilities along a line."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..models.base import BaseCard, LoadedModel
from ..models.files import packaged_network, resource_path
from ..models.runtime import Runtime
from ..provenance import READER
from .line_image import LINE_HEIGHT

FRAME_WIDTH = 4
"""The number of image columns that one output frame covers."""
CHUNK_WIDTH = 1024
"""A long image is read in chunks of this many columns, so that the network's input always has one shape."""
CHUNK_OVERLAP = 64
"""The margin on each side of a chunk, in columns. It is as wide as the network's field of view."""


class RecognizerCard(BaseCard, frozen=True):
    """The metadata that is stored in a text recognizer's model file."""

    kind, card_key, arrays_key = "reader", "examiner.reader", "examiner.reader.arrays"

    format: int = 1
    alphabet: str
    """The characters that the network knows. Output 0 is the CTC blank, and output n is the nth character."""
    scripts: tuple[str, ...]
    lines_seen: int


@dataclass(frozen=True, eq=False)
class TextRecognizer(LoadedModel[RecognizerCard]):
    """A loaded text recognition network with its card and the parameters that were fitted after training."""

    card_type = RecognizerCard

    arrays: dict[str, np.ndarray]
    """The fitted parameters: letter extents, the spelling model and the reference population's letter forms."""

    @classmethod
    def default_path(cls) -> Path:
        """Return the file of the shipped recognizer."""
        packaged_network(READER)  # If the file is damaged, this raises an error that says to reinstall the program.
        return resource_path(READER)

    @classmethod
    def _assemble(cls, card: RecognizerCard, runtime: Runtime, sha256: str, arrays: dict[str, np.ndarray]) -> Self:
        return cls(card, runtime, sha256, arrays)

    def _example_feed(self) -> dict[str, np.ndarray]:
        return {"line": np.zeros((1, 1, LINE_HEIGHT, CHUNK_WIDTH + 2 * CHUNK_OVERLAP), np.float32)}

    def predict(self, image: np.ndarray) -> np.ndarray:
        """Return the (frames, 1 + alphabet size) probabilities for a line image from `join_words`."""
        chunks, inner = split_into_chunks(image), slice(CHUNK_OVERLAP // FRAME_WIDTH, -CHUNK_OVERLAP // FRAME_WIDTH)
        step = len(chunks) if self.device.is_gpu else 1
        batches = ({"line": np.ascontiguousarray(chunks[at : at + step])} for at in range(0, len(chunks), step))
        found = [piece for batch in batches for piece in self.runtime.run(["chances"], batch)[0][:, inner]]
        return np.concatenate(found)[: image.shape[1] // FRAME_WIDTH]


def split_into_chunks(image: np.ndarray) -> np.ndarray:
    """Cut a line image into overlapping network inputs of shape (chunks, 1, rows, columns), with values 0 to 1."""
    padded = np.pad(image, ((0, 0), (CHUNK_OVERLAP, -image.shape[1] % CHUNK_WIDTH + CHUNK_OVERLAP))) / np.float32(255)
    return sliding_window_view(padded, CHUNK_WIDTH + 2 * CHUNK_OVERLAP, 1)[:, ::CHUNK_WIDTH].swapaxes(0, 1)[:, None]


@cache
def shipped_recognizer() -> TextRecognizer:
    """Return the text recognizer that ships with the program. It is loaded once and uses one thread.

    It runs on the CPU, because its text can decide whether a likelihood ratio is withheld, and that decision must not
    depend on the device.
    """
    return TextRecognizer.load(device="cpu", threads=1)


def ctc_best_path(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Decode (frames, outputs) probabilities greedily, dropping blanks and merging repeats.

    Returns three arrays with an entry for each character: its output index, its first frame, and the frame after its
    last.
    """
    best = probabilities.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    ends, written = np.append(starts[1:], len(best)), best[starts] > 0
    return best[starts][written], starts[written], ends[written]


def greedy_decode(probabilities: np.ndarray, alphabet: str) -> str:
    """Return the text of the most probable path through (frames, outputs) probabilities."""
    return "".join(alphabet[output - 1] for output in ctc_best_path(probabilities)[0])


def capital_fraction(text: str) -> float:
    """Return the fraction of the cased letters in `text` that are capitals, or 0 if there are none."""
    capitals = sum(map(str.isupper, text))
    return capitals / max(capitals + sum(map(str.islower, text)), 1)
