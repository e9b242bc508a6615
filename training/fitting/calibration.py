"""From scores to bounded likelihood ratios and thresholds, measured on writers that the network never saw."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from examiner_app.engine.card import TAIL_WORDS, Calibration, calibration_terms
from examiner_app.evidence.outcome import LEAST_WORDS

from ..data.split import LEAST_TO_CALIBRATE
from .trials import Trials

FALSE_LEAD = 0.01
SEARCHED = 100
"""The minimum amounts of writing are measured for a search among this many writers."""
AMOUNTS = (LEAST_WORDS, 6, 8, 10, 15, 20, 30, 45)
FALSE_TWO_HANDS = 0.02
PENALTY = 1e-5


def calibrate(trials: Trials) -> Calibration | None:
    """None if too few writers have two pages, or if their scores say nothing."""
    repeated, writers = len(np.unique(trials.writers[trials.same])), len(np.unique(trials.writers))
    if repeated < LEAST_TO_CALIBRATE:
        return None
    terms = calibration_terms(trials.scores, trials.first, trials.second)
    # A ratio of n to 1 claims that misleading evidence is rarer than one in n, which takes n cases to see. Pairs that
    # share a writer are not independent cases, so only a third of them count.
    pairs = len(np.unique(np.sort(trials.writers[~trials.same], axis=1), axis=0))
    lowest, highest = -np.log10(repeated), min(np.log10(pairs / 3), 4.0)
    weights = _fit(terms, trials.same, _balancing(trials), lowest)
    grid = np.array([1, 5, 20, 60.0])
    if (
        calibration_terms(1, grid[:, None], grid) @ weights <= calibration_terms(0, grid[:, None], grid) @ weights
    ).any():
        return None
    strengths = terms @ weights
    starts, slope = _tail(strengths, trials)
    calibration = Calibration(
        weights=tuple(weights),
        lowest=lowest,
        highest=highest,
        same_writer=_spread(terms[trials.same, :4], trials.scores[trials.same]),
        different_writer=_spread(terms[~trials.same, :4], trials.scores[~trials.same]),
        tail_starts=starts,
        tail_slope=slope,
        false_lead=FALSE_LEAD,
        least_words=AMOUNTS[0],
        ample_words=AMOUNTS[-1],
        two_hands=-10.0,
        writers=writers,
    )
    return calibration.model_copy(update=_amounts_needed(calibration))


def with_two_hands(calibration: Calibration, unities: np.ndarray) -> Calibration:
    """`unities` are those of documents in one hand, of which few may be flagged."""
    measured = unities[np.isfinite(unities)]
    limit = min(1.0, float(np.quantile(measured, FALSE_TWO_HANDS))) if len(measured) >= LEAST_TO_CALIBRATE else -10.0
    return calibration.model_copy(update={"two_hands": limit})


def _fit(terms: np.ndarray, same: np.ndarray, importance: np.ndarray, lowest: float) -> np.ndarray:
    """Logistic regression with a floor under the ratio, as reported ratios have.

    A few writers change their hand between pages. The floor answers for them, so they do not flatten the whole curve.
    """
    sign, importance = np.where(same, 1.0, -1.0), importance / importance.sum()

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = terms @ weights
        floored = np.logaddexp(odds, lowest * np.log(10))
        slopes = -sign * expit(-sign * floored) * np.exp(odds - floored)
        penalty = PENALTY * np.array([0, 1, 1, 1, 0, 0.1, 0.1, 0.1]) * weights
        return importance @ np.logaddexp(0, -sign * floored) + penalty @ weights, (
            importance * slopes
        ) @ terms + 2 * penalty

    return np.asarray(minimize(cost, np.zeros(terms.shape[1]), jac=True, method="BFGS").x / np.log(10))


def _balancing(trials: Trials) -> np.ndarray:
    """Both propositions weigh the same for every pairing of amounts, so that an amount by itself is no evidence."""
    bins = np.sort(np.digitize([trials.first, trials.second], [2.5, 6, 14, 30]), axis=0)
    cell = (bins[0] * 5 + bins[1]) * 2 + trials.same
    counts = np.bincount(cell, minlength=50)
    # Pages against pages are few among the trials and most of casework.
    casework = np.where(np.arange(25) % 5 == 4, 1.0, 0.15) + 2 * (np.arange(25) == 24)
    importance = np.repeat(casework * np.minimum(np.minimum(counts[0::2], counts[1::2]) / 30, 1), 2)
    return np.asarray(importance[cell] / counts[cell])


def _spread(terms: np.ndarray, scores: np.ndarray) -> tuple[float, ...]:
    mean = np.linalg.lstsq(terms, scores)[0]
    deviation = np.linalg.lstsq(terms, np.abs(scores - terms @ mean) * np.sqrt(np.pi / 2))[0]
    return (*mean.tolist(), *deviation.tolist())


def _tail(strengths: np.ndarray, trials: Trials) -> tuple[tuple[float, ...], float]:
    """An exponential tail through the highest of the wrong writers' ratios, with one slope for every amount."""
    nearest = np.abs(np.log(np.minimum(trials.first, trials.second)[:, None] / TAIL_WORDS)).argmin(1)
    usable = ~trials.same & trials.against_page & (np.minimum(trials.first, trials.second) >= 3)
    bands = [strengths[usable & (nearest == band)] for band in range(len(TAIL_WORDS))]
    bands = [band if len(band) >= 150 else strengths[~trials.same] for band in bands]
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
