"""A signature with all that comparing needs of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .copies import Trace
from .finding import Signature
from .guard import obstacle_of, wear
from .likeness import Features
from .model import SignatureModel
from .results import Measured, Obstacle

MM_PER_INCH = 25.4


@dataclass(frozen=True, eq=False)
class Specimen:
    document: str
    signature: Signature
    features: Features
    obstacle: Obstacle | None
    quarters: int = 0

    @classmethod
    def of(cls, document: str, signature: Signature, model: SignatureModel, quarters: int = 0) -> "Specimen":
        signature = signature.turned(quarters) if quarters else signature
        features, calibration = model.describe(signature), model.card.calibration
        obstacle = obstacle_of(signature, features, model.forms, calibration.limits if calibration else {})
        return cls(document, signature, features, obstacle, quarters)

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.signature.strokes)

    @cached_property
    def wear(self) -> np.ndarray:
        return wear(self.signature)

    def measured(self, score: float | None = None) -> Measured:
        signature, strokes = self.signature, self.signature.strokes
        width, height = (
            round(each / signature.dpi * MM_PER_INCH, 1) if signature.dpi else None for each in strokes.extent
        )
        figures = round(strokes.extent[0] / strokes.extent[1], 2), round(strokes.slant, 1), round(strokes.rise, 1)
        return Measured(
            self.document,
            signature.page,
            signature.box,
            width,
            height,
            *figures,
            score and round(score, 3),
            self.quarters,
        )
