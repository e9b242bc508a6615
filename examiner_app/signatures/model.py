"""The signature model: a network, its card, and the forms of stroke that it was validated on."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ..models.base import RECALIBRATE, LoadedModel
from ..models.files import packaged_network
from ..models.runtime import Runtime
from ..models.selection import signature_model_path
from ..provenance import source_digest, source_digests
from ..scans.placed import Origin
from .background_removal import SIGNATURE_INK_NETWORK
from .card import SignatureCard
from .frame import FRAME_COLUMNS, FRAME_ROWS, PART_CELL, STROKE_CELL, frame_transform, render_frame
from .signature import ASSUMED_DPI, Signature
from .similarity import REGRESSION_TERMS, CellFeatures, SignatureFeatures

OUTPUTS = ["whole", "parts", "part_shares", "strokes", "stroke_shares"]


@cache
def signature_method() -> dict[str, str]:
    """Return the SHA-256 of each part of the program that a comparison of signatures depends on, except the model."""
    own = {
        SIGNATURE_INK_NETWORK: hashlib.sha256(packaged_network(SIGNATURE_INK_NETWORK)).hexdigest(),
        "signatures": source_digest("signatures"),
    }
    return {name: source_digests()[name] for name in ("scans", "layout", "suitability.onnx")} | own


@dataclass(frozen=True, eq=False)
class SignatureModel(LoadedModel[SignatureCard]):
    """A loaded signature model."""

    card_type = SignatureCard
    default_threads = 1  # Signatures are small, so each one gets one thread.

    forms: np.ndarray
    """The typical feature vectors of stroke cells. A signature whose cells are far from all of them is unfamiliar."""

    @classmethod
    def default_path(cls) -> Path:
        """Return the file of the signature model that is in use."""
        return signature_model_path()

    @classmethod
    def _assemble(cls, card: SignatureCard, runtime: Runtime, sha256: str, arrays: dict[str, np.ndarray]) -> Self:
        if card.calibration and any(len(each.weights) != len(REGRESSION_TERMS) for each in card.calibration.curves):
            card = card.model_copy(update={"calibration": None, "validation": {}, "limits": (RECALIBRATE,)})
        return cls(card, runtime, sha256, arrays["forms"].astype(np.float32))

    def _example_feed(self) -> dict[str, np.ndarray]:
        return {"frames": np.zeros((1, 2, FRAME_ROWS, FRAME_COLUMNS), np.float32)}

    def describe(self, signature: Signature, matrix: np.ndarray | None = None) -> SignatureFeatures:
        """Return a signature's features. `matrix` replaces the transform that would place it in the network's frame."""
        frame = render_frame(signature.ink, frame_transform(signature.ink) if matrix is None else matrix)
        feed = {"frames": frame[None] * np.float32(1 / 255)}
        whole, parts, part_shares, strokes, stroke_shares = (each[0] for each in self.runtime.run(OUTPUTS, feed))
        cells = CellFeatures.of(parts, part_shares, PART_CELL), CellFeatures.of(strokes, stroke_shares, STROKE_CELL)
        across, down = np.log(signature.strokes.spread / signature.strokes.scale / (signature.dpi or ASSUMED_DPI))
        size = float(across + down) / 2 if signature.origin is Origin.PAGE else None
        return SignatureFeatures(whole, *cells, float(across - down), size, signature.is_bilevel)
