"""The metadata that is stored in a signature model's file, including its calibration."""

import numpy as np
from pydantic import BaseModel, Field

from ..models.base import BaseCard
from .similarity import REGRESSION_TERMS

MAX_SIZE_EFFECT = 0.12
"""Size moves a log10 ratio by at most this much, because it depends on a resolution that a file can state wrongly."""
_SIZE = REGRESSION_TERMS.index("size")


class RegressionWeights(BaseModel, frozen=True, allow_inf_nan=False):
    """Logistic regression weights that turn a signature's similarity measures into a log10 likelihood ratio.

    One set of weights is fitted for each number of known signatures, and separately for black-and-white photocopies and
    for other scans.
    """

    references: int = Field(ge=1)
    bilevel: bool
    """Whether the weights are for comparisons in which either side is a black-and-white copy."""
    weights: tuple[float, ...]


class SignatureCalibration(BaseModel, frozen=True, allow_inf_nan=False):
    """The function from similarity to a likelihood ratio, and the limits within which it was validated.

    It is fitted to genuine signatures and imitations of signers who took no part in training the network.
    """

    curves: tuple[RegressionWeights, ...] = Field(min_length=1)
    lowest: float = Field(le=0)
    highest: float = Field(ge=0)
    """Reported log10 ratios are clamped to the range from `lowest` to `highest`."""
    limits: dict[str, float]
    """The largest validated value of each measure in `scope_measures`."""
    signers: int
    sources: tuple[str, ...] = ()
    disguised: int = 0
    disguised_low: float = 0.0
    """The fraction of the `disguised` signatures measured that got a log10 ratio of -1 or less."""

    def unbounded(self, terms: np.ndarray, references: int, bilevel: bool) -> float:
        """Return the log10 likelihood ratio for the regression terms, before it is clamped.

        The ratio is interpolated between the fitted numbers of references. More references than the largest add
        nothing.
        """
        curves = [each for each in self.curves if each.bilevel == bilevel]
        parts = terms * np.array([each.weights for each in curves])
        parts[:, _SIZE] = parts[:, _SIZE].clip(-MAX_SIZE_EFFECT, MAX_SIZE_EFFECT)
        return float(np.interp(references, [each.references for each in curves], parts.sum(1)))


class SignatureCard(BaseCard, frozen=True):
    """A signature model's name, training history, terms of use, validation and calibration."""

    kind, card_key, arrays_key = "signature model", "examiner.signature_card", "examiner.signature_forms"

    format: int = 1
    started_from: str
    signatures_seen: int
    """The number of training examples, summed over every run that led to these weights."""
    trained_on: tuple[str, ...] = ()
    """Short digests of the signers in the training data, so that they are never used for calibration."""
    calibration: SignatureCalibration | None = None
    """None if the model is not calibrated, in which case it gives no ratios."""
