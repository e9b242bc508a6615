"""Fitting a scope on made-up profiles, whose scripts and writers are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("sklearn", reason="needs the train extra")

from examiner_app.engine.description import Profile
from examiner_app.engine.embedding import Novelty
from examiner_app.engine.fingerprint import COLUMNS, ROWS, Fingerprint
from examiner_app.engine.normalization import STANDARD
from examiner_app.engine.pooling import l2_normalize
from examiner_app.engine.two_hands import Passages
from examiner_app.evidence.scope_check import check_scope
from examiner_app.layout.elements import SCRIPTS, Suitability
from examiner_training.data.store import StoredPage
from examiner_training.fitting.measures import SEVERAL, figures, searches_by_script
from examiner_training.fitting.populations import UNNAMED
from examiner_training.fitting.scope import fit_scope, merged
from examiner_training.fitting.specimens import DescribedSpecimen

SIZE = 200
UNKNOWN = "mirrored turned Greek"
"""How a script that the suitability network lacks looks to it."""


def specimens(script, writers, shared=0.0):
    """`shared` is how much all of this script looks like one hand."""
    rng, found = np.random.default_rng(list(script.encode())), []
    common = l2_normalize(rng.normal(size=SIZE))
    for writer in writers:
        hand = l2_normalize(np.random.default_rng(writer).normal(size=SIZE))
        for number in range(3):
            page = StoredPage(f"w{writer}", "", "", Path(f"{script}{writer}.{number}"), 40)
            for amount in (40.0, 8.0, 1.5):
                vector = l2_normalize(hand + shared * common + (0.8 + 4 / amount) * l2_normalize(rng.normal(size=SIZE)))
                shares = rng.dirichlet(0.05 + 60 * np.isin(SCRIPTS, script.split()))
                marks = Fingerprint(np.zeros((1, ROWS * COLUMNS), np.uint8), np.ones((1, 4)))
                novelty = Novelty(rng.uniform(0.6, 0.7), rng.normal(), rng.uniform(0.3, 0.4))
                judged = Suitability(shares, rng.uniform(0.08, 0.12)), novelty, STANDARD
                profile = Profile(vector.astype(np.float32), 30, amount, marks, *judged)
                passages = Passages(vector[None], np.ones(1), np.zeros((1, 4))) if amount == 40 else None
                found.append(DescribedSpecimen(page, profile, passages))
    return found


@pytest.fixture(scope="module")
def scope():
    bilingual = specimens("Latin", range(40)) + specimens("Greek", range(25))
    return fit_scope(bilingual + specimens(UNKNOWN, range(100, 130), shared=1.2) + specimens("Thai", range(200, 210)))


def test_each_script_with_enough_writers_and_each_pair_they_wrote_is_calibrated(scope):
    assert {each.name for each in scope.calibrations} == {"Latin", "Greek", UNNAMED, "Greek against Latin"}
    assert check_scope(specimens("Thai", [300])[0].profile, scope).reason


def test_a_lab_s_own_script_gets_honest_ratios_though_all_of_it_looks_alike(scope):
    rows = searches_by_script(specimens(UNKNOWN, range(400, 440), shared=1.2), scope)[UNNAMED]
    for name in ("A page", SEVERAL):
        row = figures(rows[name], with_ratios=True)
        assert row["right_lead"] > 0.75 and row["strangers10"] < 0.02 and row["false_lead"] <= 0.025


def test_recalibrating_one_script_keeps_the_others(scope):
    both = merged(fit_scope(specimens("Greek", range(500, 522))), scope)
    assert {each.name: each.writers for each in both.calibrations} == {"Greek": 22, "Latin": 40, UNNAMED: 30}


def test_too_few_writers_give_no_scope():
    assert fit_scope(specimens("Latin", range(15))) is None


def test_another_population_in_the_calibration_protects_the_strangers_of_a_third():
    def school(name, writers):
        shift = l2_normalize(np.random.default_rng(list(name.encode())).normal(size=SIZE))
        return [
            replace(
                each,
                page=replace(each.page, source=name),
                profile=replace(each.profile, vector=l2_normalize(each.profile.vector + 0.85 * shift)),
                foreign=True,
            )
            for each in specimens("Latin", writers)
        ]

    def strangers_supported(calibration_specimens):
        rows = searches_by_script(school("third", range(300, 330)), fit_scope(calibration_specimens))["Latin, third"]
        return figures(rows["A page"], with_ratios=True)["strangers10"]

    familiar = specimens("Latin", range(40))
    assert (
        strangers_supported(familiar) > 0.1 and strangers_supported(familiar + school("other", range(100, 160))) < 0.02
    )
