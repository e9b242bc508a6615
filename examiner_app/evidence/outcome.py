"""Whether a ranking deserves an examiner's time."""

from collections.abc import Sequence

import numpy as np

from ..engine.card import Calibration
from .results import Candidate, Caution, CautionKind, Outcome

MARGIN = 0.5
"""A lead's ratio is at least three times its nearest rival's."""
CROWDED = 2.0
UNUSUAL = Caution(
    CautionKind.UNUSUAL_POPULATION,
    "These writers resemble one another more than the model's reference population does, so the ratios overstate the "
    "evidence. Recalibrate the model on writing of this kind.",
)
SEVERAL = Caution(
    CautionKind.SEVERAL_MATCHES,
    "More than one candidate matches closely. Unless one person is enrolled twice, some of these ratios mislead: each "
    "sets its writer against the reference population, not against the other candidates.",
)
LEAST_WORDS = 4.5
"""No model gives a ratio for less, whatever its calibration found: three long words may be a signature."""


def least_words(calibration: Calibration | None) -> float:
    return max(LEAST_WORDS, calibration.least_words if calibration else 0)


def bounded(
    strengths: np.ndarray, questioned: float, known: np.ndarray, calibration: Calibration | None
) -> list[float | None]:
    """The log10 ratios that may be reported: none for too little writing, and none beyond what was measured."""
    least = least_words(calibration)
    if calibration is None or questioned < least:
        return [None] * len(strengths)
    ratios = np.clip(strengths, calibration.lowest, calibration.highest).tolist()
    return [ratio if amount >= least else None for ratio, amount in zip(ratios, known.tolist(), strict=True)]


def crowding(strengths: np.ndarray, questioned: float, known: np.ndarray, calibration: Calibration) -> float:
    """How far the ordinary candidates' log10 ratios lie above the reference population's, beyond what chance allows.

    Writers of another script or school all resemble one another to a model that has not met their kind. A lead must
    stand out from them too. The best quarter of the candidates is set aside, since the true writer may be there.
    """
    if len(strengths) < 2:
        return 0.0
    mean, deviation = calibration.spread(questioned, amount := float(np.median(known)), same=False)
    usual, spread = calibration.unbounded(np.array([mean, mean + deviation]), questioned, amount)
    ordinary = np.sort(strengths)[: len(strengths) - max(1, len(strengths) // 4)]
    return max(0.0, float(np.median(ordinary) - usual - (spread - usual) * (0.5 + 2 / np.sqrt(len(ordinary)))))


def field_warnings(
    strengths: np.ndarray, questioned: float, known: np.ndarray, calibration: Calibration | None
) -> list[Caution]:
    """Signs, among the candidates taken together, that their ratios cannot all be believed."""
    if calibration is None or questioned < least_words(calibration):
        return []
    if crowding(strengths, questioned, known, calibration) > CROWDED:
        return [UNUSUAL]
    passing = strengths >= calibration.threshold(len(strengths), np.minimum(questioned, known))
    return [SEVERAL] if passing.sum() > 1 else []


def decide(
    strengths: np.ndarray,
    known: np.ndarray,
    questioned: float,
    warnings: Sequence[Caution],
    candidates: Sequence[Candidate],
    calibration: Calibration | None,
) -> tuple[Outcome, str]:
    """`strengths` and `known`, the amounts of known writing, are in the candidates' order."""
    least = least_words(calibration)
    if questioned < least:
        return Outcome.TOO_LITTLE_WRITING, (
            f"The writing is as long as {questioned:.1f} average words, and at least {least:g} are needed."
        )
    if len(strengths) == 0:
        return Outcome.NO_LEAD, "There is no known writing to compare it with."
    if calibration is None:
        return Outcome.NO_LEAD, "This model is not calibrated, so it cannot say whether the first candidate stands out."
    searched = "the one writer" if len(strengths) == 1 else f"the {len(strengths):,} writers"
    threshold = calibration.threshold(len(strengths), min(questioned, known[0]))
    if strengths[0] < threshold:
        return (
            Outcome.NO_LEAD,
            f"No match is closer than chance would give among {searched} searched. The writer may not be known.",
        )
    if strengths[0] < threshold + crowding(strengths, questioned, known, calibration):
        return Outcome.NO_LEAD, "The other candidates resemble this writing too, and the first does not stand out."
    if known[0] < least:
        return Outcome.NO_LEAD, "The first candidate has too little known writing for a lead."
    if len(strengths) > 1 and strengths[0] - strengths[1] < MARGIN:
        return Outcome.NO_LEAD, "The first two candidates match about equally well, so neither stands out."
    first = candidates[0]
    for warning in warnings:
        if (
            warning.kind is CautionKind.UNLIKE_STYLES
            and warning.writer == first.writer
            and first.exemplars[0] in warning.documents
        ):
            return Outcome.NO_LEAD, "The first candidate's known writing is in another style, which was not validated."
        if warning.kind is CautionKind.DUPLICATE and warning.writer != first.writer:
            return Outcome.NO_LEAD, "The questioned writing is a copy of another writer's exemplar."
    return Outcome.LEAD, f"The first candidate matches more closely than chance would give among {searched} searched."
