"""Fitting a model's scope: its populations, a calibration for each, and one for each pair that enough people wrote."""

from itertools import combinations

from scipy.stats import binom

from examiner_app.engine.calibration import Calibration
from examiner_app.engine.scope import Population, Scope
from examiner_app.evidence.guard import standing_in

from .calibration import calibrate
from .populations import populations_of, scripts_of
from .searches import lineups, search
from .specimens import Described
from .trials import sides_of, trials_between
from .two_hands import two_hands_limits

STEP, MOST_STEPS = 0.15, 20
"""By which a threshold is raised, in log10 ratios."""
MOST_SOURCES = 8
"""More are writers' own names that happen to have a hyphen."""


def fit_scope(specimens: list[Described]) -> Scope | None:
    scripts = scripts_of(specimens)
    populations = populations_of(specimens, scripts)
    if not populations:
        return None
    own = {each.script: [one for one in specimens if scripts.get(one.page) == each.script] for each in populations}
    inside = {
        each.script: [one for one in own[each.script] if standing_in(one.profile, each).script] for each in populations
    }
    sides = {each.script: sides_of(inside[each.script], each) for each in populations}
    trials = {(name, name): trials_between(own, own) for name, own in sides.items()}
    trials |= {(a, b): trials_between(sides[a], sides[b]) for a, b in combinations(sorted(sides), 2)}
    calibrations = []
    for calibration in calibrate(trials):
        first, second = (inside[name] for name in calibration.scripts)
        calibration = _with_rare_false_leads(calibration, populations, first, second)
        sources = {each.page.source for each in first} & {each.page.source for each in second} - {""}
        named = {"sources": tuple(sorted(sources)) if len(sources) <= MOST_SOURCES else ()}
        calibrations.append(calibration.model_copy(update=named | {"two_hands": two_hands_limits(first)}))
    populations = tuple(each for each in populations if any(each.script == one.name for one in calibrations))
    return Scope(populations=populations, calibrations=tuple(calibrations)) if populations else None


def _with_rare_false_leads(
    calibration: Calibration, populations: tuple[Population, ...], questioned: list[Described], known: list[Described]
) -> Calibration:
    """The threshold comes from a fitted tail. It is raised while the product's own rule clearly breaks its promise.

    One writer's specimens are not independent searches, so each writer with a false lead counts once. Two strangers
    who write alike count twice, and a few such are to be expected.
    """
    suspect = [each for each in lineups(questioned, known) if each[0].profile.amount >= calibration.least_words]
    pages = len({each.page for each, _ in suspect})
    allowed = max(2, binom.ppf(0.9, pages, calibration.false_lead))
    for _ in range(MOST_STEPS):
        found = search(suspect, Scope(populations=populations, calibrations=(calibration,)))
        suspect = [lineup for lineup, each in zip(suspect, found, strict=True) if each.false_lead]
        if len({each.page.writer for each, _ in suspect}) <= allowed:
            break
        calibration = calibration.model_copy(update={"tail_starts": tuple(s + STEP for s in calibration.tail_starts)})
    return calibration


def merged(new: Scope, earlier: Scope | None) -> Scope:
    """The scripts that a recalibration did not meet keep what they had."""
    renewed = {each.script for each in new.populations}
    kept = [each for each in earlier.populations if each.script not in renewed] if earlier else []
    theirs = [each for each in earlier.calibrations if renewed.isdisjoint(each.scripts)] if earlier else []
    return Scope(populations=(*new.populations, *kept), calibrations=(*new.calibrations, *theirs))
