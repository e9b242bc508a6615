"""Fitting the function from scores to likelihood ratios, on writers whom the network never saw."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

from examiner_app.arrays import concatenate_fields
from examiner_app.engine.calibration import (
    SCORE_BINS,
    TAIL_RATE,
    Calibration,
    ScoreHistogram,
    calibration_terms,
    saturated,
)
from examiner_app.engine.scope import PENALTY_RANGE
from examiner_app.evidence.scope_check import MIN_WORDS

from ..data.split import MIN_CALIBRATION_WRITERS
from .trials import Trials

OTHER_DAY_FACTOR = 0.88
"""Nearly all of a writer's pages in a collection come from one sitting, and those of a case never do. Writers who came
back on a later day scored this share of their same-day score, so every same-writer trial is also counted so reduced."""
TERM_LEEWAY = np.array([6, 6, 6, 20, 20, 20.0])
PENALTY_LEEWAY = 0.3
"""How far a fitted weight is expected to lie from its prior, for the calibration terms and for the novelty
penalties."""
USUAL_PENALTIES = (0.4, 0.3, 0.5)
"""The prior weights of the novelty measures, for a collection that holds no unfamiliar population to fit them on."""
MIN_SLOPE = 1.0
"""The least strength for each unit of score, so that a higher score is always stronger evidence."""
DEEPEST_RATE = 2e-4
"""The smallest share of different-writer comparisons whose strength is measured. Rarer strengths are extrapolated."""
MIN_TAIL_SLOPE = 1.0
"""In a small collection the highest strengths lie close together, which would make the tail seem too steep."""
AMOUNT_EDGES = (3.5, 12, 24, 45)
HISTOGRAM_WORDS = (6.0, 16.0, 32.0, 60.0)
MIN_HISTOGRAM_PAIRS = 20
Scripts = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Curve:
    """The fitted parameters of the function that converts a similarity score into an unbounded log10 likelihood ratio.

    `weights` are the coefficients of terms made from the score and the amount of writing in each document. `penalties`
    lower the result when either document is unlike the training data.
    """

    weights: np.ndarray
    penalties: np.ndarray
    """The weights of the three novelty measures for each side of a comparison, with shape (2, 3)."""

    def strengths(self, trials: Trials, background_credit: float = 0.0) -> np.ndarray:
        """Return each compared pair's strength of evidence: its log10 likelihood ratio before it is bounded."""
        terms = calibration_terms(trials.scores + background_credit * trials.shared, trials.first, trials.second)
        return np.asarray(
            terms @ self.weights - np.clip((trials.novelty * self.penalties).sum(2), *PENALTY_RANGE).sum(1)
        )


def bounds_of(trials: Trials) -> tuple[float, float] | None:
    """Return the lowest and highest log10 likelihood ratio that this amount of calibration data can support.

    A ratio of n, or of 1/n, claims that misleading evidence is rarer than one in n, which takes n test cases to show.
    The lower bound therefore comes from the number of writers with two pages. The upper bound, at most 4, comes from a
    third of the number of pairs of different writers, because pairs that share a writer are not independent. The result
    is None if either number is too small.
    """
    repeated = len(np.unique(trials.writers[trials.same]))
    pairs = len(np.unique(np.sort(trials.writers[~trials.same], axis=1) @ (1, trials.writers.max() + 1)))
    if repeated < MIN_CALIBRATION_WRITERS or pairs < 30:
        return None
    return -float(np.log10(repeated)), float(min(np.log10(pairs / 3), 4.0))


def fit_curve(
    trials: Trials, bounds: tuple[float, float], prior: Curve | None, *, fixed_penalties: bool = False
) -> Curve:
    """Fit the conversion from similarity scores to likelihood ratios by logistic regression.

    `bounds` limits the log10 ratios. If `prior` is given, the parameters are regularised toward it, so that a script
    with few writers can benefit from the fit for the script with the most. With `fixed_penalties`, the prior's
    penalties for unfamiliar writing are kept unchanged.
    """
    own = trials.where(trials.same)
    trials = concatenate_fields([trials, replace(own, scores=own.scores * OTHER_DAY_FACTOR)])
    terms, weights = calibration_terms(trials.scores, trials.first, trials.second), _balanced_weights(trials)
    expected = np.concatenate([prior.weights, prior.penalties[0]] if prior else [np.zeros(6), USUAL_PENALTIES])
    leeway = np.concatenate([TERM_LEEWAY * (1 if prior else 10), np.full(3, PENALTY_LEEWAY)])
    stiffness = 1 / (2 * len(np.unique(own.writers)) * leeway**2)

    def curve(parameters: np.ndarray) -> Curve:
        return Curve(parameters[:6], prior.penalties if prior and fixed_penalties else np.tile(parameters[6:], (2, 1)))

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        penalties = (trials.novelty * curve(parameters).penalties).sum(2)
        limited = np.clip(penalties, *PENALTY_RANGE)
        loss, slopes = _log_loss(trials, terms @ parameters[:6] - limited.sum(1), bounds, weights)
        by_penalty = -np.einsum("i,ij,ijk->k", slopes, (limited == penalties) * (not fixed_penalties), trials.novelty)
        pull = stiffness * (parameters - expected)
        return loss + pull @ (parameters - expected), np.concatenate([slopes @ terms, by_penalty]) + 2 * pull

    limits = [(MIN_SLOPE if 3 <= index < 6 else None, None) for index in range(len(expected))]
    # Scaling the parameters by their leeway makes the problem well conditioned.
    found = minimize(
        lambda scaled: ((result := cost(scaled * leeway))[0], result[1] * leeway),
        expected / leeway,
        jac=True,
        bounds=[(low and low / scale, high) for (low, high), scale in zip(limits, leeway, strict=True)],
        options={"ftol": 1e-10, "gtol": 1e-7},
    )
    return curve(found.x * leeway)


def fit_background_credit(trials: Trials, curve: Curve, bounds: tuple[float, float]) -> float:
    """Fit the fraction, from 0 to 1, of the background correction that should be added back to a score.

    Background writers are a reference population. Scoring subtracts the part of two documents' similarity that they
    also share with those writers. The fraction is chosen to minimise the log loss of the likelihood ratios.
    """
    weights = _balanced_weights(trials)

    def cost(credit: float) -> float:
        return _log_loss(trials, curve.strengths(trials, credit), bounds, weights)[0] + 0.01 * credit**2

    return float(minimize_scalar(cost, bounds=(0, 1), method="bounded").x)


def calibration_of(scripts: Scripts, trials: Trials, curve: Curve, bounds: tuple[float, float]) -> Calibration | None:
    """Build the stored calibration that converts scores to likelihood ratios for one pair of scripts.

    `curve` was fitted to the scored pairs in `trials`, and `bounds` limits the log10 ratios. The calibration includes
    score histograms and an estimate of how often different writers get very high scores. The result is None if the
    scores do not tell writers apart, or if there are too few pairs for a histogram.
    """
    if curve.weights[3:].max() < 2 * MIN_SLOPE:
        return None
    weighed = trials.where(np.minimum(trials.first, trials.second) >= MIN_WORDS)
    if not (histograms := tuple(_histograms(weighed.where(weighed.clean)))):
        return None
    strangers = weighed.where(~weighed.same)
    shares = 1 / np.bincount(strangers.group)[strangers.group] * strangers.importance.clip(max=1)
    # The tail gets steeper as it goes, so a line through its deepest measurable part errs on the safe side.
    rates, strengths = [1 - 10 * DEEPEST_RATE, 1 - DEEPEST_RATE], strangers.reliability * curve.strengths(strangers)
    low, high = np.quantile(strengths, rates, weights=shares, method="inverted_cdf")
    slope = max(float(high - low), MIN_TAIL_SLOPE)
    return Calibration(
        scripts=scripts,
        weights=tuple(curve.weights),
        lowest=bounds[0],
        highest=bounds[1],
        tail_start=high - slope * np.log10(TAIL_RATE / DEEPEST_RATE),
        tail_slope=slope,
        histograms=histograms,
        writers=len(np.unique(trials.writers)),
    )


def _log_loss(
    trials: Trials, strengths: np.ndarray, bounds: tuple[float, float], weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the weighted logistic loss of the ratios as they would be reported, and its slope in each strength."""
    scale = np.where(trials.same, 1, -1) * trials.reliability * np.log(10)
    margins = scale * saturated(strengths, *bounds)
    steepness = np.hypot(1, strengths / np.where(strengths > 0, bounds[1], bounds[0])) ** -3
    return float(weights @ np.logaddexp(0, -margins)), -weights * expit(-margins) * scale * steepness


def _balanced_weights(trials: Trials) -> np.ndarray:
    """Return weights under which neither an amount of writing nor the size of a group is evidence by itself.

    Both propositions weigh the same for every pairing of amounts. Within those, each group weighs its importance.
    """
    size = len(AMOUNT_EDGES) + 1
    shorter, longer = np.sort(np.digitize([trials.first, trials.second], AMOUNT_EDGES), axis=0)
    cell = (shorter * size + longer) * 2 + trials.same
    part = cell * (trials.group.max() + 1) + trials.group
    shares = trials.importance / np.maximum(np.bincount(part)[part], 20)
    counts = np.bincount(cell, minlength=2 * size * size)
    # Most cases compare a page or a few lines with a page, and a scrap is only ever ranked.
    casework = np.where(longer >= 3, 1.0, 0.3) * np.where(shorter == 0, 0.2, 1) * np.where(shorter >= 3, 2, 1)
    weights = casework * np.minimum(np.minimum(counts[0::2], counts[1::2]) / 30, 1)[cell // 2] * shares
    weights /= np.bincount(cell, shares)[cell]
    return np.asarray(weights / weights.sum())


def _histograms(trials: Trials) -> list[ScoreHistogram]:
    """Return the real scores for each amount of writing that has enough of both kinds, with the groups weighed as in
    the fit."""
    nearest = np.abs(np.log(np.minimum(trials.first, trials.second)[:, None] / HISTOGRAM_WORDS)).argmin(1)
    found = []
    for band, words in enumerate(HISTOGRAM_WORDS):
        kinds = [trials.where((nearest == band) & (trials.same == same)) for same in (True, False)]
        if min(len(each.scores) for each in kinds) >= MIN_HISTOGRAM_PAIRS:
            shares = []
            for each in kinds:
                weights = each.importance / np.maximum(np.bincount(each.group)[each.group], 20)
                counts = np.histogram(each.scores.clip(*SCORE_BINS[[0, -1]]), SCORE_BINS, weights=weights)[0]
                shares.append(tuple((counts / counts.sum()).round(5)))
            found.append(ScoreHistogram(words=words, same_writer=shares[0], different_writer=shares[1]))
    return found
