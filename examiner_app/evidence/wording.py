"""A likelihood ratio in words: support for a proposition, never the probability that it is true."""

import math
from dataclasses import dataclass

from ..engine.calibration import Calibration
from ..text import counted
from .results import Outcome

NEUTRAL = 0.3
"""Ratios between a half and two are given as no support for either proposition."""
OUTCOME_TITLES = {
    Outcome.LEAD: "Lead",
    Outcome.NO_LEAD: "No lead",
    Outcome.TOO_LITTLE_WRITING: "Too little writing",
    Outcome.UNREADABLE: "Unreadable",
}


@dataclass(frozen=True)
class VerbalScale:
    """The phrases in which a laboratory words the strength of a likelihood ratio."""

    steps: tuple[tuple[float, str], ...]
    """Each phrase with the log10 ratio up to which it is used, weakest first."""


DEFAULT_SCALE = VerbalScale(
    ((1, "weak"), (2, "moderate"), (3, "moderately strong"), (4, "strong"), (math.inf, "very strong"))
)


def wording(log10_lr: float | None, scale: VerbalScale = DEFAULT_SCALE) -> str:
    """Word a log10 likelihood ratio on a verbal scale, such as "moderate support for the same writer"."""
    if log10_lr is None:
        return "no validated ratio"
    if abs(log10_lr) < NEUTRAL:
        return "no support either way"
    phrase = next((phrase for bound, phrase in scale.steps if abs(log10_lr) <= bound), scale.steps[-1][1])
    support = phrase if "support" in phrase.lower() else f"{phrase} support"
    return f"{support} for {'the same' if log10_lr > 0 else 'a different'} writer"


def ratio_text(log10_lr: float | None, at_limit: bool = False) -> str:
    """Word a likelihood ratio as one number, such as "about 1,900", "about 1/40" or "at least 1,900".

    It is rounded toward 1, to two significant figures. `at_limit` says that it was cut off at a validated bound.
    """
    if log10_lr is None:
        return "none"
    ratio = 10 ** abs(log10_lr) * (1 + 1e-9)
    step = 10 ** max(0, math.floor(math.log10(ratio)) - 1)
    rounded = f"{int(ratio // step * step):,}"
    number = rounded if log10_lr >= 0 or rounded == "1" else f"1/{rounded}"
    return f"{'at least' if log10_lr >= 0 else 'at most'} {number}" if at_limit else f"about {number}"


def reference_name(calibration: Calibration, with_background: bool) -> str:
    """Return the short name of the reference population behind a likelihood ratio."""
    return f"{calibration.name}, background writers" if with_background else calibration.name


ORDER_NOTE = (
    "The order of the candidates can differ from the order of their scores or likelihood ratios. It also depends on "
    "how much writing each person supplied, and on how unusual that writing is. For a poor copy, the likelihood ratio "
    "is moved closer to 1, which supports neither proposition."
)


def reference_text(calibration: Calibration, background_writers: int = 0) -> str:
    """Describe the reference population, and the limits that the size of the calibration puts on a likelihood ratio."""
    sources = f" from the collections {', '.join(calibration.sources)}," if calibration.sources else ""
    writers = f"{calibration.writers:,} writers{sources} whose writing was not used to train the model."
    if background_writers:
        writers = (
            f"The {background_writers} background writers that the examiner supplied. What their writing explains is "
            f"removed from each score. The ratios were calibrated on {writers}"
        )
    low, high = (ratio_text(each).removeprefix("about ") for each in (calibration.lowest, calibration.highest))
    limits = (
        f"With this number of writers, likelihood ratios below {low} or above {high} cannot be validated, so "
        "none is reported."
    )
    return f"{writers} {limits}"


def chance_text(strangers: float, how_high: str = "this high") -> str:
    """Return a sentence saying that `strangers` unrelated writers are expected to rank this high by chance."""
    count = f"up to about {counted(round(float(f'{strangers:.1g}')), 'unrelated writer')}"
    few = "fewer than one unrelated writer, on average,"
    return f"Chance alone would put {count if strangers >= 0.95 else few} {how_high}."
