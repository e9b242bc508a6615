"""One model file: a network, its card and its back end."""

import base64
import hashlib
import json
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ..arrays import unpack_arrays
from ..layout.elements import LAYOUT_VERSION
from ..model_file import DAMAGED, ModelError, is_sealed, read_model_file
from ..provenance import network_digests
from ..runtime import Device, DeviceChoice, Runtime
from .card import BACK_END_KEY, CARD_KEY, FORMAT, ModelCard
from .network import feed_of, run_network
from .pooling import BackEnd, encode_features, residual_sums

__all__ = ["Model", "ModelError", "shipped_model"]

RECALIBRATE = "This model gives no likelihood ratios until it is recalibrated for this version of Examiner."


def shipped_model() -> Path:
    return Path(str(files("examiner_resources") / "grn-compact.onnx"))


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    back_end: BackEnd
    runtime: Runtime
    sha256: str
    path: Path | None = None

    @property
    def device(self) -> Device:
        return self.runtime.device

    @classmethod
    def load(cls, path: Path | None = None, device: DeviceChoice = "auto", *, threads: int = 0) -> "Model":
        """The shipped model, unless `path` names another. `threads` is for one run of the network; 0 is every core."""
        path = path or shipped_model()
        return replace(cls.from_bytes(read_model_file(path), device, threads=threads), path=path)

    @classmethod
    def from_bytes(cls, data: bytes, device: DeviceChoice = "auto", *, threads: int = 0) -> "Model":
        intact, runtime = is_sealed(data), Runtime(data, threads)
        card = read_card(runtime.metadata)
        if card.format > 1 and not intact:  # format 1 has no seal, and gives no ratios
            raise ModelError(DAMAGED)
        if card.format < FORMAT or card.layout_version != LAYOUT_VERSION or card.networks != network_digests():
            card = card.model_copy(update={"scope": None, "limits": (RECALIBRATE, *card.limits)})
        probe = card.inputs_of([np.eye(40, 80, dtype=np.uint8) * np.uint8(255)], [(0, 0)])
        try:
            back_end = BackEnd.from_arrays(unpack_arrays(base64.b64decode(runtime.metadata.pop(BACK_END_KEY))))
            features, _ = run_network(runtime, probe, back_end.sources)
            sums = residual_sums(back_end.levels, encode_features(back_end.levels, features), np.zeros(1, int), 1)
            sound = np.isfinite(back_end.whiten(sums)).all()
        except (KeyError, ValueError, IndexError, BadZipFile) as error:
            raise ModelError("The model is damaged: its back end is missing or does not fit its network.") from error
        if not sound:
            raise ModelError("The model is damaged: its network gives no usable numbers.")
        runtime.choose(device, feed_of(runtime.inputs, probe.items, probe.patch, card.page_branch))
        return cls(card, back_end, runtime, hashlib.sha256(data).hexdigest())


def read_card(metadata: dict[str, str]) -> ModelCard:
    if CARD_KEY not in metadata:
        raise ModelError("This ONNX file is not an Examiner model: it has no model card.")
    try:
        fields = json.loads(metadata[CARD_KEY])
        if fields["format"] > FORMAT:
            raise ModelError("The model was made by a newer version of Examiner.")
        # Earlier formats calibrated another score, which mistook a shared background for a shared hand.
        return ModelCard.model_validate(fields if fields["format"] == FORMAT else fields | {"scope": None})
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError("The model is damaged: its card cannot be read.") from error
