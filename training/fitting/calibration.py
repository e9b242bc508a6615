"""From scores to bounded likelihood ratios and thresholds, measured on writers that the network never saw."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from examiner_app.arrays import concatenated
from examiner_app.engine.calibration import TAIL_WORDS, Calibration, calibration_terms
from examiner_app.evidence.field import LEAST_WORDS

from ..data.split import LEAST_TO_CALIBRATE
from .trials import Trials

FALSE_LEAD = 0.0075
SEARCHED = 100
"""The minimum amounts of writing are measured for a search among this many writers."""
AMOUNTS = (LEAST_WORDS, 6, 8, 10, 15, 20, 30, 45)
PENALTY = 1e-5 * np.array([0, 1, 1, 1, 0, 0.1, 0.1, 0.1])
"""On the square of each weight. It only keeps rare amounts from getting wild ones."""
LEEWAY = np.array([2, 0.5, 0.5, 0.5, 8, 2, 2, 2])
"""How far one script's weights, for natural logs, are expected to lie from those of all scripts together."""
TAIL_PAIRS = 2000
"""With so many pairs of strangers, a script's own tail counts as much as that of all scripts together."""
MARKED, LEAST_MARKED = 0.25, 30
"""The oddness from which a flaw counts as marked, and the pairs with one that it takes to fit anything on them."""
USUAL_SHARED_ODDNESS = 0.2
"""For a collection with fewer. It is also the least, because flaws that training drew mislead less than others."""
DOUBT = 2.0
"""From a third of the way to a limit, no ratio is then below 1 to 10. It is not fitted, for the same reason."""
Scripts = tuple[str, str]


def calibrate(trials: Mapping[Scripts, Trials]) -> list[Calibration]:
    """One for each pairing of scripts in which enough writers have two pages, and scores say something.

    A few dozen writers say little by themselves, so each is drawn toward what all the pairings give together.
    """
    everything = concatenated([each for (first, second), each in trials.items() if first == second])
    shared = _shared_oddness(everything)
    common = _fit(everything, -2.0, np.zeros(len(PENALTY)), PENALTY)
    curves = [curve for scripts, own in trials.items() if (curve := _curve(own, scripts, shared, common))]
    if not curves:
        return []
    parts = [trials[curve.scripts] for curve in curves]
    log10_lrs = [_log10_lrs(curve, own) for curve, own in zip(curves, parts, strict=True)]
    usual_starts, slope = _tail(np.concatenate(log10_lrs), concatenated(parts))
    calibrations = []
    for curve, own, values in zip(curves, parts, log10_lrs, strict=True):
        trust = _stranger_pairs(own) / (_stranger_pairs(own) + TAIL_PAIRS)
        starts = tuple(trust * np.array(_tail(values, own)[0]) + (1 - trust) * np.array(usual_starts))
        whole = curve.model_copy(update={"tail_starts": starts, "tail_slope": slope})
        calibrations.append(whole.model_copy(update=_amounts_needed(whole)))
    return calibrations


def _curve(trials: Trials, scripts: Scripts, shared: float, common: np.ndarray) -> Calibration | None:
    """A calibration whose thresholds are yet to be set."""
    repeated = len(np.unique(trials.writers[trials.same]))
    if repeated < LEAST_TO_CALIBRATE:
        return None
    # A ratio of n to 1 claims that misleading evidence is rarer than one in n, which takes n cases to see. Pairs that
    # share a writer are not independent cases, so only a third of them count.
    lowest, highest = -np.log10(repeated), min(np.log10(_stranger_pairs(trials) / 3), 4.0)
    weights = _fit(trials, lowest, common, 1 / (2 * repeated * LEEWAY**2))
    grid = np.array([1, 5, 20, 60.0])
    if ((calibration_terms(1, grid[:, None], grid) - calibration_terms(0, grid[:, None], grid)) @ weights <= 0).any():
        return None
    clean = trials.where(trials.flawed == 0)
    return Calibration(
        scripts=scripts,
        weights=tuple(weights),
        shared_oddness=shared,
        doubt=DOUBT,
        lowest=lowest,
        highest=highest,
        same_writer=_spread(clean.where(clean.same)),
        different_writer=_spread(clean.where(~clean.same)),
        tail_starts=(0,) * len(TAIL_WORDS),
        tail_slope=1,
        false_lead=FALSE_LEAD,
        least_words=AMOUNTS[0],
        ample_words=AMOUNTS[-1],
        writers=len(np.unique(trials.writers)),
    )


def _stranger_pairs(trials: Trials) -> int:
    return len(np.unique(np.sort(trials.writers[~trials.same], axis=1) @ (1, trials.writers.max() + 1)))


def _log10_lrs(curve: Calibration, trials: Trials) -> np.ndarray:
    return curve.unbounded(trials.scores, trials.first, trials.second, trials.oddness.min(1))


def _shared_oddness(trials: Trials) -> float:
    """The discount that brings the upper tail of strangers who share a flaw down to that of clean strangers."""
    both, strangers = trials.oddness.min(1), ~trials.same & (np.minimum(trials.first, trials.second) > 10)
    marked, clean = strangers & (trials.flawed == 2) & (both > MARKED), strangers & (trials.flawed == 0)
    if min(marked.sum(), clean.sum()) < LEAST_MARKED:
        return USUAL_SHARED_ODDNESS
    excess = np.quantile(trials.scores[marked], 0.9) - np.quantile(trials.scores[clean], 0.9)
    return max(USUAL_SHARED_ODDNESS, float(excess / both[marked].mean()))


def _fit(trials: Trials, lowest: float, expected: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """Logistic regression with a floor under the ratio, as reported ratios have, drawn toward the `expected` weights.

    A few writers change their hand between pages. The floor answers for them, so they do not flatten the whole curve.
    """
    trials = trials.where(trials.flawed == 0)
    terms = calibration_terms(trials.scores, trials.first, trials.second)
    sign, importance, start = np.where(trials.same, 1.0, -1.0), _balancing(trials), expected * np.log(10)

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        floored = np.logaddexp(odds, lowest * np.log(10))
        slopes = -sign * expit(-sign * floored) * np.exp(odds - floored)
        pull = stiffness * (weights - start)
        loss = importance @ np.logaddexp(0, -sign * floored) + pull @ (weights - start)
        return loss, (importance * slopes) @ terms + 2 * pull

    return np.asarray(minimize(cost, start, jac=True, method="BFGS").x / np.log(10))


def _balancing(trials: Trials) -> np.ndarray:
    """Both propositions weigh the same for every pairing of amounts, so that an amount by itself is no evidence."""
    bins = np.sort(np.digitize([trials.first, trials.second], [2.5, 6, 14, 30]), axis=0)
    cell = (bins[0] * 5 + bins[1]) * 2 + trials.same
    counts = np.bincount(cell, minlength=50)
    # Pages against pages are few among the trials and most of casework.
    casework = np.where(np.arange(25) % 5 == 4, 1.0, 0.15) + 2 * (np.arange(25) == 24)
    importance = np.repeat(casework * np.minimum(np.minimum(counts[0::2], counts[1::2]) / 30, 1), 2)
    # The pairs of a source grow with the square of its writers, which would let the largest speak for all.
    shares = np.where(trials.same, 1.0, np.bincount(trials.source)[trials.source] ** -0.5)
    weights = importance[cell] * shares / np.bincount(cell, shares)[cell]
    return np.asarray(weights / weights.sum())


def _spread(trials: Trials) -> tuple[float, ...]:
    terms, scores = calibration_terms(0, trials.first, trials.second)[:, :4], trials.scores
    mean = np.linalg.lstsq(terms, scores)[0]
    deviation = np.linalg.lstsq(terms, np.abs(scores - terms @ mean) * np.sqrt(np.pi / 2))[0]
    return (*mean.tolist(), *deviation.tolist())


def _tail(log10_lrs: np.ndarray, trials: Trials) -> tuple[tuple[float, ...], float]:
    """An exponential tail through the highest of the wrong writers' ratios, with one slope for every amount."""
    nearest = np.abs(np.log(np.minimum(trials.first, trials.second)[:, None] / TAIL_WORDS)).argmin(1)
    usable = ~trials.same & (trials.flawed == 0) & trials.against_page & (np.minimum(trials.first, trials.second) >= 3)
    bands = [log10_lrs[usable & (nearest == band)] for band in range(len(TAIL_WORDS))]
    bands = [band if len(band) >= 150 else log10_lrs[~trials.same] for band in bands]
    tops = [np.sort(band)[-max(30, len(band) // 200) :] for band in bands]
    slope = max(float(np.concatenate([top - top[0] for top in tops]).mean() * np.log(10)), 0.3)
    starts = (
        top.mean() + slope * (np.log10(1e3 * len(top) / len(band)) - 1 / np.log(10))
        for top, band in zip(tops, bands, strict=True)
    )
    return tuple(map(float, starts)), slope


def _amounts_needed(calibration: Calibration) -> dict[str, float]:
    """Against a page, a true writer is a lead half the time with the least, and four times in five with ample."""

    def first_with(margin: float) -> float:
        for amount in AMOUNTS:
            mean, deviation = calibration.spread(amount, 60, same=True)
            if calibration.unbounded(mean - margin * deviation, amount, 60) >= calibration.threshold(SEARCHED, amount):
                return amount
        return AMOUNTS[-1]

    least = min(first_with(0.0), 10)
    return {"least_words": least, "ample_words": max(first_with(0.84), 4 * least)}
