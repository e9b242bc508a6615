"""What is reported of each candidate, and whether the first is a lead: a writer who deserves an examiner's time."""

import numpy as np

from ..engine.calibration import Calibration
from .gallery import Comparisons
from .results import Candidate, Outcome
from .scope_check import KNOWN, MIN_WORDS, QUESTIONED
from .wording import chance_text, reference_name
from .writing import Writing

FALSE_LEAD_RATE = 0.0075
"""The share of searches without the true writer that may give a lead."""
MIN_LEAD_LOG10_LR = 1.0
FEW_WRITERS = 4
GAP_RATE = FALSE_LEAD_RATE / 10
"""How rare a gap to the second candidate must be under the fitted tail. The real tail is flatter where the second
candidate lies, so this is stricter than the rate that is wanted."""
MARGIN = 1.0
"""The strength by which a lead must be ahead of the second candidate."""
NEAR_BOUND = 0.05
"""A log10 ratio this close to a bound of its calibration is reported as being at that limit."""
MOST_FOR_A_LEAD = 1000
"""The threshold for a lead rests on a fitted tail, which for a shortlist from more writers would be a guess."""


def lead_threshold(calibration: Calibration, searched: int, runner_up: float = np.inf) -> float:
    """Return the calibrated score that a candidate needs to be suggested as the writer, among `searched` writers.

    The threshold rises with the number of writers, so that a search without the true writer suggests someone in only
    about the fraction `FALSE_LEAD_RATE` of cases. `runner_up` is the second highest calibrated score in the search.

    A candidate who is improbably far ahead of the runner-up needs less, but never less than the threshold for a search
    of `FEW_WRITERS` writers. This is sound because different-writer scores are modelled with an exponential tail, in
    which the gap between the two highest depends neither on their general level nor on their number.
    """
    among_all, among_few = (
        calibration.strength_at_rate(FALSE_LEAD_RATE / max(count, 1))
        for count in (searched, min(searched, FEW_WRITERS))
    )
    return float(np.clip(runner_up - calibration.tail_slope * np.log10(GAP_RATE), among_few, among_all))


def surplus_over_threshold(comparisons: Comparisons, searched: int, runner_up: float = np.inf) -> np.ndarray:
    """Return the margin by which each comparison exceeds the threshold for suggesting its writer as a lead.

    Each calibrated score is first multiplied by its reliability, which is lower for a poor scan or copy. The margin is
    always negative if the log10 likelihood ratio is missing or below `MIN_LEAD_LOG10_LR`. `searched` is the number of
    writers searched, and `runner_up` is the second highest calibrated score.
    """
    calibrations = {id(each): each for each in comparisons.calibrations if each}
    thresholds = {key: lead_threshold(each, searched, runner_up) for key, each in calibrations.items()}
    needed = [thresholds.get(id(each), np.inf) for each in comparisons.calibrations]
    surplus = comparisons.reliabilities * comparisons.strengths - needed
    return np.where(comparisons.log10_lrs >= MIN_LEAD_LOG10_LR, surplus, np.minimum(surplus, -1e-9))


def candidate_of(
    questioned: Writing, writer: str, known: Writing, found: Comparisons, index: int, chance_among: int | None = None
) -> Candidate:
    """Build the ranking entry of one known writer, with score and likelihood ratio.

    `found` holds the comparisons with all the writers, and `index` selects this one. If `chance_among` gives the number
    of writers searched, the entry also says how many would score as high by chance.
    """
    score, log10_lr, calibration = float(found.scores[index]), float(found.log10_lrs[index]), found.calibrations[index]
    if calibration is None:
        withheld = questioned.reason.sentence(QUESTIONED) if questioned.reason else found.reasons[index].sentence(KNOWN)
        return Candidate(writer, score, None, known.documents, "", withheld)
    at_limit = not calibration.lowest + NEAR_BOUND < log10_lr < calibration.highest - NEAR_BOUND
    chance = chance_among and chance_among * calibration.stranger_rate(found.strengths[index])
    reference = reference_name(calibration, found.with_background[index])
    return Candidate(writer, score, log10_lr, known.documents, reference, "", at_limit, chance)


def decide(
    questioned: Writing, comparisons: Comparisons, first: Candidate | None, searched: int
) -> tuple[Outcome, str]:
    """Decide whether the best of `searched` writers is similar enough to be suggested as a lead for the examiner.

    Return the outcome and a sentence that explains it.
    """
    if questioned.amount < MIN_WORDS:
        return Outcome.TOO_LITTLE_WRITING, (
            f"There is too little writing. It equals {questioned.amount:.1f} words of average length, "
            f"and at least {MIN_WORDS:g} are needed."
        )
    if first is None:
        return Outcome.NO_LEAD, "There is no known writing to compare the questioned writing with."
    order = np.argsort(-comparisons.strengths, kind="stable")
    if first.withheld:
        opening = "" if questioned.reason or searched == 1 else "The top candidate has no likelihood ratio. "
        return Outcome.NO_LEAD, opening + first.withheld
    if first.by_chance is not None and searched > MOST_FOR_A_LEAD:
        return Outcome.NO_LEAD, (
            f"This is a shortlist from {searched:,} writers, and no threshold for a lead has been measured among so "
            f"many. {chance_text(first.by_chance, 'as high as the first candidate')}"
        )
    among = "" if searched == 1 else f", even when {searched:,} writers are searched"
    runner_up = comparisons.strengths[order[1]] if len(order) > 1 else np.inf
    if surplus_over_threshold(comparisons, searched, runner_up)[order[0]] < 0:
        if searched == 1:
            return Outcome.NO_LEAD, "The similarity to this person's writing is too low to suggest them as the writer."
        unweighed = " may be a candidate who has no ratio," * bool(np.isnan(comparisons.log10_lrs).any())
        return Outcome.NO_LEAD, (
            f"Even the best match could occur by chance when {searched:,} writers are compared. "
            f"The true writer may be missing from the case,{unweighed} or may have written differently."
        )
    if len(order) > 1 and comparisons.strengths[order[0]] - runner_up < MARGIN:
        return Outcome.NO_LEAD, "The first two candidates match about equally well, so neither stands out."
    return Outcome.LEAD, f"The writing is more similar to this person's than is usual between different writers{among}."
