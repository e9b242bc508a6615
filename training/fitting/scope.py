"""Fitting a model's scope: its populations, a calibration for each, and one for each pair that enough people wrote."""

from itertools import combinations

import numpy as np

from examiner_app.arrays import concatenate_fields
from examiner_app.engine.pooling import BackEnd
from examiner_app.engine.scope import Scope
from examiner_app.evidence.scope_check import check_scope

from .calibration import Curve, bounds_of, calibration_of, fit_background_credit, fit_curve
from .populations import populations_of, scripts_of
from .specimens import DescribedSpecimen
from .trials import TrialMaker
from .two_hands import two_hands_limits

MOST_SOURCES = 10
"""With more sources than this, they are writers' own names that happen to have a hyphen, and are not listed."""


def fit_scope(specimens: list[DescribedSpecimen], back_end: BackEnd | None = None) -> Scope | None:
    """Fit the likelihood-ratio calibrations and reference statistics for each script in these handwriting samples.

    The result is None if no script has enough writers with two pages. If `back_end`, the model's pooling and
    projection, is given, the calibration also uses embeddings that are shifted to simulate each group of writers being
    absent from the training data.
    """
    scripts = scripts_of(specimens)
    populations = {each.script: each for each in populations_of(specimens, scripts)}
    provisional = Scope.model_construct(populations=tuple(populations.values()), calibrations=())
    inside = {
        name: [e for e in specimens if scripts.get(e.page) == name and not check_scope(e.profile, provisional).reason]
        for name in populations
    }
    maker, curves, calibrations = TrialMaker(inside, provisional, back_end), dict[str, Curve](), []
    for first, second in [*((name, name) for name in populations), *combinations(sorted(populations), 2)]:
        if first != second and not {first, second} <= curves.keys():
            continue
        if not (trials := maker.between(first, second)) or not (bounds := bounds_of(trials)):
            continue
        prior = next(iter(curves.values()), None)
        if prior and first != second:
            prior = Curve(prior.weights, np.array([curves[name].penalties[0] for name in (first, second)]))
        curve = fit_curve(trials, bounds, prior, fixed_penalties=first != second)
        if not (calibration := calibration_of((first, second), trials, curve, bounds)):
            continue
        sources = {each.page.source for each in inside[first]} & {each.page.source for each in inside[second]} - {""}
        more: dict[str, object] = {"sources": tuple(sorted(sources)) if len(sources) <= MOST_SOURCES else ()}
        if first == second:
            curves[first], more["two_hands"] = curve, two_hands_limits(inside[first])
            if with_backgrounds := list(maker.with_backgrounds(first)):
                more["background_credit"] = fit_background_credit(concatenate_fields(with_backgrounds), curve, bounds)
        calibrations.append(calibration.model_copy(update=more))
    fitted = tuple(
        populations[name].model_copy(update={"penalty_weights": tuple(curve.penalties[0].tolist())})
        for name, curve in curves.items()
    )
    return Scope(populations=fitted, calibrations=tuple(calibrations)) if fitted else None


def merged(new: Scope, earlier: Scope | None) -> Scope:
    """Combine two sets of likelihood-ratio calibrations: all of `new`, and those of `earlier` for other scripts."""
    renewed = {each.script for each in new.populations}
    kept = [each for each in earlier.populations if each.script not in renewed] if earlier else []
    theirs = [each for each in earlier.calibrations if renewed.isdisjoint(each.scripts)] if earlier else []
    return Scope(populations=(*new.populations, *kept), calibrations=(*new.calibrations, *theirs))
