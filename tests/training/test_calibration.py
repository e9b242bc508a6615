from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("sklearn", reason="needs the train extra")

from examiner_app.arrays import concatenate_fields
from examiner_app.evidence.outcome import lead_threshold
from examiner_training.fitting.calibration import bounds_of, calibration_of, fit_curve
from examiner_training.fitting.measures import cllr, least_cllr
from examiner_training.fitting.trials import Trials

SPREAD = 0.1


def trials(writers, separation=0.35, count=60_000):
    """Scores from two normal distributions, whose true likelihood ratio is known."""
    rng = np.random.default_rng(0)
    same, first = rng.random(count) < 0.2, rng.integers(writers, size=count)
    pairs = np.stack([first, np.where(same, first, (first + rng.integers(1, writers, count)) % writers)], 1)
    scores = rng.normal(separation * same, SPREAD)
    amounts, none = (rng.choice([1, 5, 10, 60.0], count), np.full(count, 60.0)), np.zeros(count)
    ones = np.ones(count)
    return Trials(scores, *amounts, same, np.zeros((count, 2, 3)), ones, none, pairs, none.astype(int), ones, ones > 0)


def calibrated(trials):
    bounds = bounds_of(trials)
    return bounds and calibration_of(("Latin", "Latin"), trials, fit_curve(trials, bounds, None), bounds)


def test_calibration_recovers_a_known_likelihood_ratio(monkeypatch):
    monkeypatch.setattr("examiner_training.fitting.calibration.OTHER_DAY_FACTOR", 1)
    calibration = calibrated(trials(100))
    for score in (0.1, 0.175, 0.25):
        true = (score**2 - (score - 0.35) ** 2) / (2 * SPREAD**2) / np.log(10)
        assert calibration.log10_lr(calibration.strength(score, 10, 60)) == pytest.approx(
            true, abs=0.1 + 0.15 * abs(true)
        )
    assert calibration.lowest == -2 and calibration.highest < 3.7
    assert calibration.histogram(60).means == pytest.approx((0, 0.35), abs=0.01)


@pytest.mark.parametrize("searched", [4, 50, 500])
def test_the_threshold_keeps_false_leads_rare_however_many_are_searched(searched):
    calibration = calibrated(trials(100))
    scores = np.sort(np.random.default_rng(1).normal(0, SPREAD, (4000, searched)))[:, -2:]
    leads = [
        best >= lead_threshold(calibration, searched, second) for second, best in calibration.strength(scores, 60, 60)
    ]
    assert 0.001 < np.mean(leads) < 0.02


def test_too_few_writers_or_useless_scores_give_no_calibration():
    assert calibrated(trials(10)) is None
    assert calibrated(trials(100, separation=-0.1)) is None


def test_cllr_is_one_for_silence_and_near_zero_for_sure_right_answers():
    assert cllr(np.zeros(5), np.zeros(9)) == pytest.approx(1)
    assert cllr(np.full(5, 4.0), np.full(9, -4.0)) < 0.001
    assert least_cllr(np.full(5, 0.1), np.full(9, -0.1)) < 0.001


def test_a_population_whose_novelty_makes_its_writers_alike_is_allowed_for():
    usual = trials(100)
    novel = replace(
        usual, scores=usual.scores + 0.2, novelty=usual.novelty + np.array([2, 0, 0]), group=usual.group + 1
    )
    both = concatenate_fields([usual, novel])
    curve = fit_curve(both, bounds_of(both), None)
    assert np.abs(curve.strengths(novel) - curve.strengths(usual)).mean() < 0.5
    assert (curve.strengths(novel)[~novel.same] > 2).mean() < 0.005
