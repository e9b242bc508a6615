"""The metadata that is stored in a handwriting model's file."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ..models.base import BaseCard
from .inputs import CELLS, InputKind, inputs_of, normalized_inputs
from .legacy import FIRST_SEALED_FORMAT, upgrade_card
from .network import NetworkInputs, Origins
from .normalization import Proportions, measure_proportions
from .scope import Scope

FORMAT = 3
CARD_KEY, BACK_END_KEY = "examiner.card", "examiner.back_end"
_Count = Annotated[int, Field(gt=0, le=128)]


class ModelCard(BaseCard, frozen=True):
    """A handwriting model's architecture, inputs, training history, validation and calibration."""

    kind, card_key, arrays_key = "model", CARD_KEY, BACK_END_KEY

    format: int = FORMAT
    arch: str
    preset: str
    options: dict[str, str] = Field(default_factory=dict)
    """The network's options that differ from the preset's."""
    inputs: InputKind
    side: int = Field(default=0, ge=0, le=1024)
    """The side in pixels of the page branch's square patch, and of each word's image if that is square too."""
    cells: tuple[_Count, _Count] = CELLS
    """The rows and columns of a tile's finest feature map."""
    normalizes: bool = False
    """Whether the network was trained on writing with its slant and width normalised."""
    layout_version: int
    networks: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each of the layout's networks that it was calibrated with."""
    page_branch: bool = True
    """Whether the network is given a patch of the page as well as the words."""
    started_from: str
    inputs_seen: int
    """The number of training examples, summed over every run that led to these weights."""
    trained_on: tuple[str, ...] = ()
    """Short digests of the scans that the network has seen, so that they are never used to calibrate it."""
    attention_label: str = (
        "The colours show the strokes to which the model pays most attention. It has not been tested whether "
        "these strokes really decide the score."
    )
    scope: Scope | None = None
    """What the model was validated on, or None if it gives no ratios."""

    @classmethod
    def upgrade(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Convert a stored model card's fields to the current format, dropping any calibration of an earlier format."""
        return upgrade_card(fields)

    @property
    def requires_seal(self) -> bool:
        """Whether model files of this format must hold their own checksum. Older ones give no likelihood ratios."""
        return self.format >= FIRST_SEALED_FORMAT

    def inputs_of(
        self, words: Sequence[np.ndarray], origins: Origins, proportions: Proportions | None = None
    ) -> NetworkInputs:
        """Return what this model's network is fed for the words of one page, which lie at `origins` on it."""
        make = partial(inputs_of, self.inputs, side=self.side, cells=self.cells)
        if self.normalizes:
            return normalized_inputs(words, origins, (proportions or measure_proportions(words)).correction(), make)
        return make(words, origins)
