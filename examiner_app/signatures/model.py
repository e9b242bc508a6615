"""The signature model: a network, its card, and the forms of stroke that it was validated on."""

import base64
import hashlib
import os
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..arrays import unpack_arrays
from ..model_file import DAMAGED, ModelError, is_sealed, packaged_network, read_model_file
from ..provenance import source_digest, source_digests
from ..runtime import Device, DeviceChoice, Runtime
from .background_removal import SIGNATURE_INK_NETWORK
from .card import CARD_KEY, FORMAT, FORMS_KEY, SignatureCard
from .detection import ASSUMED_DPI, Signature
from .frame import FRAME_COLUMNS, FRAME_ROWS, PART_CELL, STROKE_CELL, frame_transform, render_frame
from .similarity import REGRESSION_TERMS, CellFeatures, SignatureFeatures

OUTPUTS = ["whole", "parts", "part_shares", "strokes", "stroke_shares"]
CHOICE = "EXAMINER_SIGNATURE_MODEL"
"""The environment variable that names a laboratory's own model."""
RECALIBRATE = "Its ratios are withheld: it was calibrated with another version of Examiner. Calibrate it again."


def model_in_use() -> Path:
    return Path(os.environ.get(CHOICE) or str(files("examiner_resources") / "signature.onnx"))


def digest_in_use() -> str | None:
    """The SHA-256 of that model, if it can be read."""
    try:
        return _digest_of(path := model_in_use(), path.stat().st_mtime_ns)
    except (OSError, ModelError):
        return None


@lru_cache(4)
def _digest_of(path: Path, changed: int) -> str:
    return hashlib.sha256(read_model_file(path)).hexdigest()


@cache
def signature_method() -> dict[str, str]:
    """The SHA-256 of all but the model that goes into a comparison of signatures."""
    own = {
        SIGNATURE_INK_NETWORK: hashlib.sha256(packaged_network(SIGNATURE_INK_NETWORK)).hexdigest(),
        "signatures": source_digest("signatures"),
    }
    return {name: source_digests()[name] for name in ("scans", "layout", "suitability.onnx")} | own


@dataclass(frozen=True, eq=False)
class SignatureModel:
    card: SignatureCard
    forms: np.ndarray
    """Typical vectors of cells. A signature whose cells are far from all of them is strange."""
    runtime: Runtime
    sha256: str

    @property
    def device(self) -> Device:
        return self.runtime.device

    @classmethod
    def load(cls, path: Path | None = None, device: DeviceChoice = "auto", *, threads: int = 1) -> "SignatureModel":
        """The model in use, unless `path` names another. Signatures are small, so each gets one thread."""
        return cls.from_bytes(read_model_file(path or model_in_use()), device, threads=threads)

    @classmethod
    def from_bytes(cls, data: bytes, device: DeviceChoice = "auto", *, threads: int = 1) -> "SignatureModel":
        intact, runtime = is_sealed(data), Runtime(data, threads)
        if CARD_KEY not in runtime.metadata:
            raise ModelError("This ONNX file is not a signature model of Examiner's.")
        if not intact:
            raise ModelError(DAMAGED)
        try:
            card = SignatureCard.model_validate_json(runtime.metadata[CARD_KEY])
            forms = unpack_arrays(base64.b64decode(runtime.metadata[FORMS_KEY]))["forms"].astype(np.float32)
        except (KeyError, ValueError, BadZipFile) as error:
            raise ModelError("The signature model is damaged: its card cannot be read.") from error
        if card.format != FORMAT:
            raise ModelError("The signature model was made by another version of Examiner.")
        if card.calibration and any(len(each.weights) != len(REGRESSION_TERMS) for each in card.calibration.curves):
            card = card.model_copy(update={"calibration": None, "validation": {}, "limits": (RECALIBRATE,)})
        runtime.choose(device, {"frames": np.zeros((1, 2, FRAME_ROWS, FRAME_COLUMNS), np.float32)})
        return cls(card, forms, runtime, hashlib.sha256(data).hexdigest())

    def describe(self, signature: Signature, matrix: np.ndarray | None = None) -> SignatureFeatures:
        """`matrix` overrules the signature's own placing in the frame."""
        frame = render_frame(signature.ink, frame_transform(signature.ink) if matrix is None else matrix)
        feed = {"frames": frame[None] * np.float32(1 / 255)}
        whole, parts, part_shares, strokes, stroke_shares = (each[0] for each in self.runtime.run(OUTPUTS, feed))
        cells = CellFeatures.of(parts, part_shares, PART_CELL), CellFeatures.of(strokes, stroke_shares, STROKE_CELL)
        across, down = np.log(signature.strokes.spread / signature.strokes.scale / (signature.dpi or ASSUMED_DPI))
        return SignatureFeatures(whole, *cells, float(across - down), float(across + down) / 2, signature.is_bilevel)
