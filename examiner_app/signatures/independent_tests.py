"""Results on signers who took no part in training, tuning or calibrating a released model.

A card is sealed when its model is trained, so it can hold only figures from the calibration signers, which are too
favourable. Cases keep a copy of the card's validation text, so a model is recognised here by that text.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class ErrorRates:
    """A signature model's error rates, as fractions, in one test condition.

    A comparison for which the program gave no likelihood ratio is counted as if the ratio were 1.
    """

    condition: str
    questioned: int
    equal_error: float
    cllr: float
    misleading_imitations: float
    misleading_genuine: float


@dataclass(frozen=True)
class IndependentTest:
    """A signature model's error rates on signers who took no part in training, tuning or calibrating it."""

    signers: int
    rates: tuple[ErrorRates, ...]
    disguised_low: float
    """The fraction of disguised signatures that got a log10 ratio of -1 or less."""


_TESTS = {
    "212e51ca7655dae5": IndependentTest(
        46,
        (
            ErrorRates("Six known signatures", 671, 0.096, 0.36, 0.015, 0.009),
            ErrorRates("Two known signatures", 365, 0.193, 0.55, 0.0, 0.022),
            ErrorRates(
                "Six known signatures, questioned signature on a photocopied form", 365, 0.122, 0.47, 0.027, 0.017
            ),
        ),
        0.49,
    )
}


def independent_test(validation: Mapping[str, str]) -> IndependentTest | None:
    """Return the independent test of the model whose card has this validation text, or None if there was none."""
    return _TESTS.get(hashlib.sha256(json.dumps(dict(validation), sort_keys=True).encode()).hexdigest()[:16])
