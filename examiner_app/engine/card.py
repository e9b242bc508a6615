"""What a model file says about itself."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from .inputs import CELLS, InputKind, NetworkInputs, Origins, inputs_of, normalized_inputs
from .normalization import Proportions, measure_proportions
from .scope import Scope

FORMAT = 3
CARD_KEY, BACK_END_KEY = "examiner.card", "examiner.back_end"
_Count = Annotated[int, Field(gt=0, le=128)]


class ModelCard(BaseModel, frozen=True, allow_inf_nan=False):
    format: int = FORMAT
    name: str
    arch: str
    preset: str
    options: dict[str, str] = {}
    """The network's options that differ from the preset's."""
    inputs: InputKind
    side: int = Field(default=0, ge=0, le=1024)
    """The size of the page branch's square, and of the words' where those are square."""
    cells: tuple[_Count, _Count] = CELLS
    """The rows and columns of a tile's finest feature map."""
    normalizes: bool = False
    """Whether the network was trained on writing with its slant and width normalised."""
    layout_version: int
    networks: dict[str, str] = {}
    """The SHA-256 of each of the layout's networks that it was calibrated with."""
    page_branch: bool = True
    started_from: str
    inputs_seen: int
    """Tiles or windows, over every run that led to these weights."""
    training_data: str
    trained_on: tuple[str, ...] = ()
    """Short digests of the scans that the network has seen, so that they are never used to calibrate it."""
    terms: str
    limits: tuple[str, ...] = ()
    validation: dict[str, str] = {}
    attention_label: str = "Strokes that the model gives most weight. This has not been tested as an explanation."
    scope: Scope | None = None
    """What the model was validated on, or None if it gives no ratios."""

    def inputs_of(
        self, words: Sequence[np.ndarray], origins: Origins, proportions: Proportions | None = None
    ) -> NetworkInputs:
        """Return what this model's network is fed for the words of one page, which lie at `origins` on it."""
        make = partial(inputs_of, self.inputs, side=self.side, cells=self.cells)
        if self.normalizes:
            return normalized_inputs(words, origins, (proportions or measure_proportions(words)).correction(), make)
        return make(words, origins)
