"""What a model file says about itself."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from .inputs import CELLS, InputKind, Inputs, Origins, inputs_of
from .scope import Scope

FORMAT = 2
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
    attention_label: str = "The writing that the model heeds most. Not tested as an explanation of the score."
    scope: Scope | None = None
    """None for a model that gives no ratios. Format 1 had a calibration that knew no scope, which is not read."""

    def inputs_of(self, words: Sequence[np.ndarray], origins: Origins) -> Inputs:
        return inputs_of(self.inputs, words, origins, self.side, self.cells)
