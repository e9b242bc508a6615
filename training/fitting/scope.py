"""Fitting a model's scope: its populations, a calibration for each, and one for each pair that enough people wrote."""

from itertools import combinations

import numpy as np

from examiner_app.engine.calibration import Calibration
from examiner_app.engine.scope import Population, Scope
from examiner_app.engine.two_hands import single_hand_log_lr_of
from examiner_app.evidence.guard import is_within

from .calibration import calibrate, common_weights, with_two_hands
from .populations import populations_of, scripts_of
from .searches import lineups, search
from .specimens import Described
from .trials import joined, sides_of, trials_between

STEP, MOST_STEPS = 0.15, 20
"""By which a threshold is raised, in log10 ratios."""


def fit_scope(specimens: list[Described]) -> Scope | None:
    scripts = scripts_of(specimens)
    populations = populations_of(specimens, scripts)
    if not populations:
        return None
    inside = {
        each.script: [one for one in specimens if scripts.get(one.page) == each.script and is_within(one.profile, each)]
        for each in populations
    }
    sides = {each.script: sides_of(inside[each.script], each) for each in populations}
    trials = {(name, name): trials_between(own, own) for name, own in sides.items()}
    common = common_weights(joined(list(trials.values())))
    trials |= {(a, b): trials_between(sides[a], sides[b]) for a, b in combinations(sorted(sides), 2)}
    calibrations = []
    for (first, second), own in trials.items():
        if calibration := calibrate(own, (first, second), common):
            calibration = _with_rare_false_leads(calibration, populations, inside[first], inside[second])
            single_hand_log_lrs = [
                single_hand_log_lr_of(*each.passages, calibration) for each in inside[first] if each.whole
            ]
            sources = sorted({each.page.source for each in inside[first]} & {one.page.source for one in inside[second]})
            named = {"sources": tuple(filter(None, sources)) if len(sources) <= 8 else ()}
            calibrations.append(with_two_hands(calibration, np.array(single_hand_log_lrs)).model_copy(update=named))
    populations = tuple(each for each in populations if any(each.script == one.name for one in calibrations))
    return Scope(populations=populations, calibrations=tuple(calibrations)) if populations else None


def _with_rare_false_leads(
    calibration: Calibration, populations: tuple[Population, ...], questioned: list[Described], known: list[Described]
) -> Calibration:
    """The threshold comes from a fitted tail. It is raised until the product's rule for a lead keeps its promise."""
    suspect = [each for each in lineups(questioned, known) if each[0].profile.amount >= calibration.least_words]
    allowed = calibration.false_lead * len(suspect)
    for _ in range(MOST_STEPS):
        found = search(suspect, Scope(populations=populations, calibrations=(calibration,)))
        suspect = [lineup for lineup, each in zip(suspect, found, strict=True) if each.false_lead]
        if len(suspect) <= allowed:
            break
        calibration = calibration.model_copy(update={"tail_starts": tuple(s + STEP for s in calibration.tail_starts)})
    return calibration


def merged(new: Scope, earlier: Scope | None) -> Scope:
    """The scripts that a recalibration did not meet keep what they had."""
    renewed = {each.script for each in new.populations}
    kept = [each for each in earlier.populations if each.script not in renewed] if earlier else []
    theirs = [each for each in earlier.calibrations if renewed.isdisjoint(each.scripts)] if earlier else []
    return Scope(populations=(*new.populations, *kept), calibrations=(*new.calibrations, *theirs))
