"""A detected signature together with everything that is needed to compare it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..evidence.results import WarningKind
from ..scans.page import MM_PER_INCH
from .copy_detection import CentreLine
from .model import SignatureModel
from .results import SignatureDefect, SignatureMeasurements
from .scope import degradation_measures, find_defect
from .signature import Signature
from .similarity import SignatureFeatures


@dataclass(frozen=True, eq=False)
class SignatureSpecimen:
    """A signature prepared for comparison, with its features and the id of the document that it comes from.

    It also records any defect that prevents the program from giving the signature a likelihood ratio.
    """

    document: str
    signature: Signature
    features: SignatureFeatures
    obstacle: SignatureDefect | None
    quarters: int = 0
    """The number of anticlockwise quarter turns that were applied to the signature."""

    @classmethod
    def of(cls, document: str, signature: Signature, model: SignatureModel, quarters: int = 0) -> "SignatureSpecimen":
        """Rotate a signature by `quarters`, compute its features and check it for defects."""
        signature = signature.turned(quarters) if quarters else signature
        features, calibration = model.describe(signature), model.card.calibration
        obstacle = find_defect(signature, features, model.forms, calibration.limits if calibration else {})
        return cls(document, signature, features, obstacle, quarters)

    @cached_property
    def centre_line(self) -> CentreLine:
        """The centre line, for detecting copies."""
        return CentreLine(self.signature.strokes)

    @cached_property
    def degradation(self) -> np.ndarray:
        """Three measures of how poor a copy the signature is: estimated damage, log blur and log(outline count + 2)."""
        return degradation_measures(self.signature)

    @property
    def is_typed(self) -> bool:
        """Whether it is a name in a font, and not handwriting."""
        return self.obstacle is not None and self.obstacle.kind is WarningKind.TYPED_NAME

    def measured(self, score: float | None = None) -> SignatureMeasurements:
        """Return the signature's position and measurements. For a known signature, pass its similarity `score`."""
        signature, strokes = self.signature, self.signature.strokes
        width, height = (
            round(each / signature.dpi * MM_PER_INCH, 1) if signature.dpi else None for each in strokes.extent
        )
        figures = round(strokes.proportion, 2), round(strokes.slant, 1), round(strokes.rise, 1)
        place = self.document, signature.page, signature.box
        about = signature.kind.value, signature.origin.value, _doubt(signature)
        return SignatureMeasurements(*place, width, height, *figures, score and round(score, 3), self.quarters, *about)


def _doubt(signature: Signature) -> str:
    if signature.cut:
        return "The signature is cut off."
    if signature.may_have_lost_ink or signature.is_crossed_by_stray_lines:
        return "Removing the marks that touch the signature may have removed a part of it too."
    return ""
