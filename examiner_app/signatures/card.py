"""What a signature model says about itself, and its calibration."""

import numpy as np
from pydantic import BaseModel, Field

FORMAT = 1
CARD_KEY, FORMS_KEY = "examiner.signature_card", "examiner.signature_forms"


class Curve(BaseModel, frozen=True, allow_inf_nan=False):
    """The log10 ratio as a linear function of `likeness.terms`, for so many references and one kind of copy."""

    references: int = Field(ge=1)
    bilevel: bool
    """Whether it is for comparisons in which either side has lost its greys."""
    weights: tuple[float, ...]


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    """Against imitations, on signers whom the network never saw."""

    curves: tuple[Curve, ...] = Field(min_length=1)
    lowest: float = Field(le=0)
    highest: float = Field(ge=0)
    limits: dict[str, float]
    """The most of each of `guard.readings` that was validated."""
    signers: int
    sources: tuple[str, ...] = ()
    disguised: int = 0
    disguised_low: float = 0.0
    """How many disguised signatures were measured, and the share of them that got 1 to 10 or less."""

    def unbounded(self, terms: np.ndarray, references: int, bilevel: bool) -> float:
        """Between the numbers of references that were fitted, it is interpolated. Beyond them, more add nothing."""
        curves = [each for each in self.curves if each.bilevel == bilevel]
        return float(np.interp(references, [each.references for each in curves], [terms @ e.weights for e in curves]))


class SignatureCard(BaseModel, frozen=True, allow_inf_nan=False):
    format: int = FORMAT
    name: str
    started_from: str
    signatures_seen: int
    """Over every run that led to these weights."""
    trained_on: tuple[str, ...] = ()
    """Short digests of the signers whom the network has seen, so that they never calibrate it."""
    training_data: str = ""
    terms: str = ""
    limits: tuple[str, ...] = ()
    validation: dict[str, str] = {}
    calibration: Calibration | None = None
    """None for a model that gives no ratios."""
