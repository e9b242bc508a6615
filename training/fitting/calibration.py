"""From scores to bounded likelihood ratios and thresholds, measured on writers that the network never saw."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from examiner_app.engine.card import Calibration, calibration_terms

from ..data.split import LEAST_TO_CALIBRATE
from .trials import Trials

FALSE_LEAD = 0.01
SEARCHED = 100
"""The minimum amounts of writing are measured for a search among this many writers."""
AMOUNTS = (3, 4, 5, 6, 8, 10, 15, 20, 30, 45)
FALSE_TWO_HANDS = 0.02


def calibrate(trials: Trials) -> Calibration | None:
    """None if too few writers have two pages, or if their scores say nothing."""
    repeated, writers = len(np.unique(trials.writers[trials.same])), len(np.unique(trials.writers))
    if repeated < LEAST_TO_CALIBRATE:
        return None
    terms = calibration_terms(trials.scores, trials.first, trials.second)
    fit = LogisticRegression(C=30, fit_intercept=False, max_iter=500, solver="newton-cholesky")
    weights = fit.fit(terms, trials.same, _balancing(trials)).coef_[0] / np.log(10)
    grid = np.array([1, 5, 20, 60.0])
    if (
        calibration_terms(1, grid[:, None], grid) @ weights <= calibration_terms(0, grid[:, None], grid) @ weights
    ).any():
        return None
    strengths = terms @ weights
    start, slope = _tail(strengths, trials)
    pairs = len(np.unique(np.sort(trials.writers[~trials.same], axis=1), axis=0))
    calibration = Calibration(
        weights=tuple(weights),
        # A ratio of n to 1 claims that misleading evidence is rarer than one in n, which takes n cases to see.
        lowest=-np.log10(repeated),
        highest=min(np.log10(pairs), 4.0),
        same_writer=_spread(terms[trials.same, :4], trials.scores[trials.same]),
        different_writer=_spread(terms[~trials.same, :4], trials.scores[~trials.same]),
        tail_start=start,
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
    limit = min(0.0, float(np.quantile(measured, FALSE_TWO_HANDS))) if len(measured) >= LEAST_TO_CALIBRATE else -10.0
    return calibration.model_copy(update={"two_hands": limit})


def _balancing(trials: Trials) -> np.ndarray:
    """Both propositions weigh the same for every pairing of amounts, so that an amount by itself is no evidence."""
    bins = np.sort(np.digitize([trials.first, trials.second], [2.5, 6, 14, 30]), axis=0)
    cell = (bins[0] * 5 + bins[1]) * 2 + trials.same
    counts = np.bincount(cell, minlength=50)
    # Pages against pages are few among the trials and most of casework.
    importance = np.repeat(np.sqrt(np.minimum(counts[0::2], counts[1::2])), 2)
    return np.asarray(30 * importance[cell] / counts[cell])


def _spread(terms: np.ndarray, scores: np.ndarray) -> tuple[float, ...]:
    mean = np.linalg.lstsq(terms, scores)[0]
    deviation = np.linalg.lstsq(terms, np.abs(scores - terms @ mean) * np.sqrt(np.pi / 2))[0]
    return (*mean.tolist(), *deviation.tolist())


def _tail(strengths: np.ndarray, trials: Trials) -> tuple[float, float]:
    """An exponential tail through wrong writers' ratios, for the amount of writing where they run highest."""
    shorter, tails = np.minimum(trials.first, trials.second), []
    for low, high in ((3, 12), (12, np.inf)):
        wrong = strengths[~trials.same & trials.against_page & (shorter >= low) & (shorter < high)]
        if len(wrong) >= 100:
            top = np.sort(wrong)[-max(30, len(wrong) // 200) :]
            slope = max(float((top - top[0]).mean() * np.log(10)), 0.3)
            tails.append((float(top[0] + slope * np.log10(1e3 * len(top) / len(wrong))), slope))
    return max(tails, key=sum, default=(3.0, 1.0))


def _amounts_needed(calibration: Calibration) -> dict[str, float]:
    """Against a page, a true writer is a lead half the time with the least, and four times in five with ample."""

    def first_with(margin: float) -> float:
        for amount in AMOUNTS:
            mean, deviation = calibration.spread(amount, 60, same=True)
            if calibration.unbounded(mean - margin * deviation, amount, 60) >= calibration.threshold(SEARCHED):
                return amount
        return AMOUNTS[-1]

    least = min(first_with(0.0), 10)
    return {"least_words": least, "ample_words": max(first_with(0.84), 4 * least)}
