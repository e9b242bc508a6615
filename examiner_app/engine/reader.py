"""The reader: a network that gives, for every few columns of a line, the chance of each letter (CTC)."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BaseModel, ValidationError

from ..arrays import unpack
from ..model_file import DAMAGED, ModelError, is_sealed, packaged_network, read_model_file
from ..provenance import READER
from ..runtime import DeviceChoice, Runtime
from .line_image import ROWS

FORMAT = 1
CARD_KEY, ARRAYS_KEY = "examiner.reader", "examiner.reader.arrays"
FRAME = 4
"""The columns that one output stands for."""
PIECE, OVERLAP = 1024, 64
"""Columns. A long image is read in pieces of one shape, each with a margin as wide as the network sees."""


class ReaderCard(BaseModel, frozen=True, allow_inf_nan=False):
    format: int = FORMAT
    name: str
    alphabet: str
    """Output 0 is no letter, and output n is the nth of these."""
    scripts: tuple[str, ...]
    lines_seen: int
    training_data: str = ""
    terms: str = ""
    validation: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class Reader:
    card: ReaderCard
    runtime: Runtime
    arrays: dict[str, np.ndarray]
    """What was fitted after the network: the letters' extents, and the reference population's letter forms."""
    sha256: str

    @classmethod
    def load(cls, path: Path | None = None, device: DeviceChoice = "auto", *, threads: int = 0) -> "Reader":
        """The shipped reader, unless `path` names another."""
        return cls.from_bytes(read_model_file(path) if path else packaged_network(READER), device, threads=threads)

    @classmethod
    def from_bytes(cls, data: bytes, device: DeviceChoice = "auto", *, threads: int = 0) -> "Reader":
        intact, runtime = is_sealed(data), Runtime(data, threads)
        if CARD_KEY not in runtime.metadata:
            raise ModelError("This ONNX file is not an Examiner reader.")
        try:
            card = ReaderCard.model_validate_json(runtime.metadata[CARD_KEY])
            arrays = unpack(base64.b64decode(runtime.metadata.pop(ARRAYS_KEY)))
        except (ValidationError, KeyError, ValueError, BadZipFile) as error:
            raise ModelError("The reader is damaged, or was made by a newer version of Examiner.") from error
        if card.format > FORMAT:
            raise ModelError("The reader was made by a newer version of Examiner.")
        if not intact:
            raise ModelError(DAMAGED)
        runtime.choose(device, {"line": np.zeros((1, 1, ROWS, PIECE + 2 * OVERLAP), np.float32)})
        return cls(card, runtime, arrays, hashlib.sha256(data).hexdigest())

    def chances(self, image: np.ndarray) -> np.ndarray:
        """(frames, 1 + letters) for an image from `line_image.joined`."""
        pieces, inner = pieces_of(image), slice(OVERLAP // FRAME, -OVERLAP // FRAME)
        step = len(pieces) if self.runtime.device.name == "cuda" else 1
        batches = ({"line": np.ascontiguousarray(pieces[at : at + step])} for at in range(0, len(pieces), step))
        found = [piece for batch in batches for piece in self.runtime.run(["chances"], batch)[0][:, inner]]
        return np.concatenate(found)[: image.shape[1] // FRAME]


def pieces_of(image: np.ndarray) -> np.ndarray:
    """(pieces, 1, rows, columns), as the network takes them."""
    padded = np.pad(image, ((0, 0), (OVERLAP, -image.shape[1] % PIECE + OVERLAP))) / np.float32(255)
    return sliding_window_view(padded, PIECE + 2 * OVERLAP, 1)[:, ::PIECE].swapaxes(0, 1)[:, None]


@cache
def shipped_reader() -> Reader:
    return Reader.load(threads=1)


def likeliest(chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best path's letters as outputs of the network, the first frame of each, and the one after its last."""
    best = chances.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    ends, written = np.append(starts[1:], len(best)), best[starts] > 0
    return best[starts][written], starts[written], ends[written]


def text_of(chances: np.ndarray, alphabet: str) -> str:
    return "".join(alphabet[output - 1] for output in likeliest(chances)[0])


def share_of_capitals(text: str) -> float:
    capitals = sum(map(str.isupper, text))
    return capitals / max(capitals + sum(map(str.islower, text)), 1)
