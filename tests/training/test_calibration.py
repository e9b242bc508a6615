from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("sklearn", reason="needs the train extra")

from examiner_app.arrays import concatenate_fields
from examiner_training.fitting.calibration import calibrate
from examiner_training.fitting.measures import cllr, least_cllr
from examiner_training.fitting.trials import Trials

SPREAD = 0.1


def trials(writers, separation=0.35, count=60_000):
    """Scores from two normal distributions, whose true likelihood ratio is known."""
    rng = np.random.default_rng(0)
    same, first = rng.random(count) < 0.2, rng.integers(writers, size=count)
    pairs = np.stack([first, np.where(same, first, (first + rng.integers(1, writers, count)) % writers)], 1)
    scores = rng.normal(separation * same, SPREAD)
    amounts, none = (rng.choice([1, 4, 10, 60.0], count), np.full(count, 60.0)), np.zeros(count, int)
    return Trials(scores, *amounts, same, np.ones(count, bool), pairs, np.zeros((count, 2)), none, none)


def calibrated(trials):
    return next(iter(calibrate({("Latin", "Latin"): trials})), None)


def test_calibration_recovers_a_known_likelihood_ratio():
    calibration = calibrated(trials(100))
    for score in (0.05, 0.175, 0.3):
        true = (score**2 - (score - 0.35) ** 2) / (2 * SPREAD**2) / np.log(10)
        assert calibration.unbounded(score, 10, 60) == pytest.approx(true, abs=0.1 + 0.15 * abs(true))
    assert calibration.lowest == -2 and calibration.highest < 3.7


@pytest.mark.parametrize("searched", [4, 50, 500])
def test_the_threshold_keeps_false_leads_rare_however_many_are_searched(searched):
    calibration = calibrated(trials(100))
    best = np.random.default_rng(1).normal(0, SPREAD, (4000, searched)).max(1)
    assert 0.001 < (calibration.unbounded(best, 60, 60) >= calibration.threshold(searched, 60)).mean() < 0.02


def test_too_few_writers_or_useless_scores_give_no_calibration():
    assert calibrated(trials(10)) is None
    assert calibrated(trials(100, separation=-0.1)) is None


def test_cllr_is_one_for_silence_and_near_zero_for_sure_right_answers():
    assert cllr(np.zeros(5), np.zeros(9)) == pytest.approx(1)
    assert cllr(np.full(5, 4.0), np.full(9, -4.0)) < 0.001
    assert least_cllr(np.full(5, 0.1), np.full(9, -0.1)) < 0.001


def test_strangers_who_share_a_flaw_are_allowed_for():
    clean, rng = trials(100), np.random.default_rng(2)
    oddness = rng.uniform(0.5, 1, (len(clean.same), 2))
    flawed = replace(clean, scores=clean.scores + 0.2 * oddness.min(1), oddness=oddness, flawed=clean.flawed + 2)
    calibration = calibrated(concatenate_fields([clean, flawed]))
    assert calibration.unbounded(0.375, 60, 60, shared=1) == pytest.approx(0, abs=0.3)
    assert calibration.unbounded(0.375, 60, 60) > 2
