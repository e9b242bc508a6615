"""From scores to bounded likelihood ratios and thresholds, measured on writers that the network never saw."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from examiner_app.engine.calibration import TAIL_WORDS, Calibration, calibration_terms, damage_terms
from examiner_app.evidence.outcome import LEAST_WORDS

from ..data.split import LEAST_TO_CALIBRATE
from .trials import Trials

FALSE_LEAD = 0.005
SEARCHED = 100
"""The minimum amounts of writing are measured for a search among this many writers."""
AMOUNTS = (LEAST_WORDS, 6, 8, 10, 15, 20, 30, 45)
FALSE_TWO_HANDS = 0.02
PENALTY = 1e-5 * np.array([0, 1, 1, 1, 0, 0.1, 0.1, 0.1, 0.02, 0.002, 0.02])
"""On the square of each weight. It only keeps rare amounts and flaws from getting wild ones."""
LEEWAY = np.array([2, 0.5, 0.5, 0.5, 8, 2, 2, 2, 1, 1, 1])
"""How far one script's weights, for natural logs, are expected to lie from those of all scripts together."""
FLAWED_SHARES = np.array([1.0, 0.2, 0.2])
"""The importance of trials in which neither, one or both of the copies are flawed."""


def common_weights(trials: Trials) -> np.ndarray:
    """For all scripts together, from which each script's own are fitted."""
    return _fit(trials, -2.0, np.zeros(len(PENALTY)), PENALTY)


def calibrate(trials: Trials, scripts: tuple[str, str], common: np.ndarray) -> Calibration | None:
    """None if too few writers have two pages, or if their scores say nothing."""
    repeated, writers = len(np.unique(trials.writers[trials.same])), len(np.unique(trials.writers))
    if repeated < LEAST_TO_CALIBRATE:
        return None
    # A ratio of n to 1 claims that misleading evidence is rarer than one in n, which takes n cases to see. Pairs that
    # share a writer are not independent cases, so only a third of them count.
    pairs = len(np.unique(np.sort(trials.writers[~trials.same], axis=1) @ (1, trials.writers.max() + 1)))
    lowest, highest = -np.log10(repeated), min(np.log10(pairs / 3), 4.0)
    fitted = _fit(trials, lowest, common, 1 / (2 * repeated * LEEWAY**2))
    weights, clean, terms = fitted[:8], trials.flawed == 0, _terms(trials)
    grid = np.array([1, 5, 20, 60.0])
    if (
        calibration_terms(1, grid[:, None], grid) @ weights <= calibration_terms(0, grid[:, None], grid) @ weights
    ).any():
        return None
    starts, slope = _tail(terms @ fitted, trials)
    calibration = Calibration(
        scripts=scripts,
        weights=tuple(weights),
        damage_weights=tuple(fitted[8:]),
        lowest=lowest,
        highest=highest,
        same_writer=_spread(terms[clean & trials.same, :4], trials.scores[clean & trials.same]),
        different_writer=_spread(terms[clean & ~trials.same, :4], trials.scores[clean & ~trials.same]),
        tail_starts=starts,
        tail_slope=slope,
        false_lead=FALSE_LEAD,
        least_words=AMOUNTS[0],
        ample_words=AMOUNTS[-1],
        two_hands=-10.0,
        writers=writers,
    )
    return calibration.model_copy(update=_amounts_needed(calibration))


def with_two_hands(calibration: Calibration, single_hand_log_lrs: np.ndarray) -> Calibration:
    """`unities` are those of documents in one hand, of which few may be flagged."""
    measured = single_hand_log_lrs[np.isfinite(single_hand_log_lrs)]
    limit = min(1.0, float(np.quantile(measured, FALSE_TWO_HANDS))) if len(measured) >= LEAST_TO_CALIBRATE else -10.0
    return calibration.model_copy(update={"two_hands": limit})


def _terms(trials: Trials) -> np.ndarray:
    by_amount = calibration_terms(trials.scores, trials.first, trials.second)
    return np.hstack([by_amount, damage_terms(trials.scores, *trials.damage.T)])


def _fit(trials: Trials, lowest: float, expected: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """Logistic regression with a floor under the ratio, as reported ratios have, drawn toward the `expected` weights.

    A few writers change their hand between pages. The floor answers for them, so they do not flatten the whole curve.
    """
    terms, sign, importance = _terms(trials), np.where(trials.same, 1.0, -1.0), _balancing(trials)
    start = expected * np.log(10)

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        floored = np.logaddexp(odds, lowest * np.log(10))
        slopes = -sign * expit(-sign * floored) * np.exp(odds - floored)
        pull = stiffness * (weights - start)
        loss = importance @ np.logaddexp(0, -sign * floored) + pull @ (weights - start)
        return loss, (importance * slopes) @ terms + 2 * pull

    # Damage may flatten the curve and shared damage may lower it, but neither may do the opposite.
    bounds = [(None, None)] * (len(start) - 2) + [(None, 0), (None, 0)]
    best = minimize(cost, start, jac=True, method="SLSQP", bounds=bounds, tol=1e-9, options={"maxiter": 300})
    return np.asarray(best.x / np.log(10))


def _balancing(trials: Trials) -> np.ndarray:
    """Both propositions weigh the same for every pairing of amounts and flaws, so that those alone are no evidence."""
    bins = np.sort(np.digitize([trials.first, trials.second], [2.5, 6, 14, 30]), axis=0)
    cell = ((trials.flawed * 5 + bins[0]) * 5 + bins[1]) * 2 + trials.same
    counts = np.bincount(cell, minlength=150)
    # Pages against pages are few among the trials and most of casework.
    casework = np.outer(FLAWED_SHARES, np.where(np.arange(25) % 5 == 4, 1.0, 0.15) + 2 * (np.arange(25) == 24)).ravel()
    casework[50:] = np.maximum(casework[50:], FLAWED_SHARES[2])  # flawed specimens are shorter than a page
    importance = np.repeat(casework * np.minimum(np.minimum(counts[0::2], counts[1::2]) / 30, 1), 2)
    # The pairs of a source grow with the square of its writers, which would let the largest speak for all.
    shares = np.where(trials.same, 1.0, np.bincount(trials.source)[trials.source] ** -0.5)
    weights = importance[cell] * shares / np.bincount(cell, shares)[cell]
    return np.asarray(weights / weights.sum())


def _spread(terms: np.ndarray, scores: np.ndarray) -> tuple[float, ...]:
    mean = np.linalg.lstsq(terms, scores)[0]
    deviation = np.linalg.lstsq(terms, np.abs(scores - terms @ mean) * np.sqrt(np.pi / 2))[0]
    return (*mean.tolist(), *deviation.tolist())


def _tail(log10_lrs: np.ndarray, trials: Trials) -> tuple[tuple[float, ...], float]:
    """An exponential tail through the highest of the wrong writers' ratios, with one slope for every amount."""
    nearest = np.abs(np.log(np.minimum(trials.first, trials.second)[:, None] / TAIL_WORDS)).argmin(1)
    usable = ~trials.same & trials.against_page & (np.minimum(trials.first, trials.second) >= 3)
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
