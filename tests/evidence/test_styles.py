from dataclasses import replace

import numpy as np
import pytest

from examiner_app.engine.model import Model
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.scans.page import Page
from examiner_app.workflow.describe import describe_scan
from examiner_training.synthetic import write_page

TEXT = "Leave the money under the bridge near the market before Friday morning and tell nobody about this letter"


@pytest.fixture(scope="module")
def model():
    return Model.load(device="cpu")


@pytest.fixture(scope="module")
def profiles(model):
    pages = [write_page(2, 1, text=TEXT.upper()), write_page(2, 2, lines=5), write_page(2, 3, lines=5)]
    return [describe_scan(model, Page(each.pixels, *np.shape(each.pixels)[::-1])).profile for each in pages]


def test_capitals_against_small_letters_get_no_ratio_either_way(model, profiles):
    capitals, small, _ = profiles
    assert (capitals.capitals, small.capitals) == (True, False)
    for questioned, known in ((capitals, small), (small, capitals)):
        ranking = KnownWriters({"A": {"a": known}}, model.card.scope).rank(questioned)
        assert ranking.candidates[0].log10_lr is None and ranking.outcome == "no-lead"
        assert any("capitals" in each.message for each in ranking.warnings)


def test_an_exemplar_in_capitals_is_left_out_where_there_are_others(model, profiles):
    capitals, small, other = profiles
    (candidate,) = KnownWriters({"A": {"a": capitals, "b": other}}, model.card.scope).rank(small).candidates
    assert candidate.exemplars == ("b",) and candidate.log10_lr > 0


def test_the_examiner_s_record_of_a_style_stands_over_the_program_s(model, profiles):
    _, small, other = profiles
    assert (
        KnownWriters({"A": {"a": replace(other, style="capitals")}}, model.card.scope)
        .rank(small)
        .candidates[0]
        .withheld
    )


def test_a_real_writer_is_not_excluded_by_a_page_in_capitals(model, shared_data):
    first, second = (
        describe_scan(model, each.read_bytes()).profile for each in sorted(shared_data.glob("test/iam/297/*"))[:2]
    )
    for questioned, known in ((first, second), (second, first)):
        assert KnownWriters({"297": {"a": known}}, model.card.scope).rank(questioned).candidates[0].log10_lr is None
