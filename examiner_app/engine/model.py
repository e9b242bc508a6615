"""The handwriting model: a network, its card, and the back end that pools the network's features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ..layout.elements import LAYOUT_VERSION
from ..models.base import RECALIBRATE, LoadedModel
from ..models.files import ModelError, resource_path
from ..models.runtime import Runtime
from ..provenance import network_digests
from .card import FORMAT, ModelCard
from .network import NetworkInputs, feed_of, run_network
from .pooling import BackEnd, encode_features, residual_sums

__all__ = ["Model", "ModelError", "shipped_model"]


def shipped_model() -> Path:
    """Return the file of the handwriting model that comes with the program."""
    return resource_path("grn-compact.onnx")


@dataclass(frozen=True, eq=False)
class Model(LoadedModel[ModelCard]):
    """A loaded writer identification model.

    It gives no likelihood ratios if its calibration is out of date, which means that it has an older file format or was
    calibrated with another version of the page layout analysis.
    """

    card_type = ModelCard

    back_end: BackEnd

    @classmethod
    def default_path(cls) -> Path:
        """Return the file of the shipped model."""
        return shipped_model()

    @classmethod
    def _assemble(cls, card: ModelCard, runtime: Runtime, sha256: str, arrays: dict[str, np.ndarray]) -> Self:
        if card.format < FORMAT or card.layout_version != LAYOUT_VERSION or card.networks != network_digests():
            card = card.model_copy(update={"scope": None, "limits": (RECALIBRATE, *card.limits)})
        back_end = BackEnd.from_arrays(arrays)
        features, _ = run_network(runtime, _probe(card), back_end.sources)
        sums = residual_sums(back_end.levels, encode_features(back_end.levels, features), np.zeros(1, int), 1)
        if not np.isfinite(back_end.whiten(sums)).all():
            raise ModelError("The model file is damaged: it produces invalid results.")
        return cls(card, runtime, sha256, back_end)

    def _example_feed(self) -> dict[str, np.ndarray]:
        probe = _probe(self.card)
        return feed_of(self.runtime.inputs, probe.items, probe.patch, self.card.page_branch)


def _probe(card: ModelCard) -> NetworkInputs:
    """Return the network's inputs for a page with one diagonal stroke."""
    return card.inputs_of([np.eye(40, 80, dtype=np.uint8) * np.uint8(255)], [(0, 0)])
