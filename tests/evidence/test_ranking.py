import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.engine.card import Calibration
from examiner_app.engine.description import Profile
from examiner_app.engine.fingerprint import COLUMNS, ROWS, Fingerprint
from examiner_app.engine.pooling import unit
from examiner_app.engine.unity import unity_of
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import CautionKind, Outcome
from examiner_app.evidence.series import link
from examiner_app.evidence.wording import VerbalScale, ratio_text, wording

CALIBRATION = Calibration(
    weights=(-3, 1, 0, 0, 10, 0, 0, 0),
    lowest=-2,
    highest=3,
    same_writer=(0.7, -0.3, 0, 0, 0.1, 0, 0, 0),
    different_writer=(0, 0, 0, 0, 0.08, 0, 0, 0),
    tail_starts=(1.0,) * 4,
    tail_slope=0.8,
    false_lead=0.01,
    least_words=4,
    ample_words=20,
    two_hands=-0.5,
    writers=100,
)
SIZE = 300


def hand(writer):
    return unit(np.random.default_rng([1, writer]).normal(size=SIZE))


def page(writer, number, amount=60.0, vector=None, unity=np.nan):
    rng = np.random.default_rng([2, writer, number])
    vector = unit(hand(writer) + 0.6 * unit(rng.normal(size=SIZE))) if vector is None else unit(vector)
    marks = Fingerprint(rng.integers(256, size=(12, ROWS * COLUMNS), dtype=np.uint8), rng.uniform(5, 900, (12, 4)))
    return Profile(np.append(vector, 0).astype(np.float32), round(amount), amount, unity, marks)


def known(writers, pages=1):
    return {f"W{w}": {f"{w}.{n}": page(w, n) for n in range(pages)} for w in writers}


def kinds(warnings):
    return [warning.kind for warning in warnings]


def test_the_true_writer_is_a_lead_with_a_bounded_ratio():
    ranking = KnownWriters(known(range(12)), CALIBRATION).rank(page(5, 99))
    assert (ranking.outcome, ranking.candidates[0].writer, ranking.candidates[0].log10_lr) == (Outcome.LEAD, "W5", 3)
    assert len(ranking.candidates) == 12 and ranking.candidates[-1].log10_lr == -2


def test_an_absent_writer_gives_no_lead():
    assert KnownWriters(known(range(12)), CALIBRATION).rank(page(50, 0)).outcome is Outcome.NO_LEAD


def test_a_match_that_leads_among_few_does_not_among_many():
    first = known([0])["W0"]["0.0"].vector[:-1]
    aside = unit(hand(9999) - (hand(9999) @ first) * first)
    questioned = page(0, 9, vector=0.45 * first + np.sqrt(1 - 0.45**2) * aside)
    assert KnownWriters(known(range(3)), CALIBRATION).rank(questioned).outcome is Outcome.LEAD
    assert KnownWriters(known(range(300)), CALIBRATION).rank(questioned).outcome is Outcome.NO_LEAD


def test_writers_who_all_resemble_one_another_give_no_lead():
    def foreign(writer):
        return page(writer, 0, vector=hand(writer) + hand(777) * (1.1 + (writer == 0) * 0.5))

    ranking = KnownWriters({f"W{w}": {str(w): foreign(w)} for w in range(12)}, CALIBRATION).rank(foreign(50))
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [CautionKind.UNUSUAL_POPULATION])


def test_two_equally_good_candidates_give_no_lead():
    twins = {"A": {"a": page(1, 0)}, "B": {"b": page(1, 1)}}
    ranking = KnownWriters(twins | known(range(2, 6)), CALIBRATION).rank(page(1, 2))
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [CautionKind.SEVERAL_MATCHES])


def test_too_little_writing_is_ranked_without_ratios():
    ranking = KnownWriters(known(range(3)), CALIBRATION).rank(page(1, 9, amount=2))
    assert ranking.outcome is Outcome.TOO_LITTLE_WRITING
    assert [candidate.log10_lr for candidate in ranking.candidates] == [None] * 3
    assert KnownWriters(known(range(3)), CALIBRATION).rank(None).candidates == ()


def test_an_uncalibrated_model_gives_no_ratio_and_no_lead():
    ranking = KnownWriters(known(range(3)), None).rank(page(1, 9))
    assert (ranking.outcome, ranking.candidates[0].writer, ranking.candidates[0].log10_lr) == (
        Outcome.NO_LEAD,
        "W1",
        None,
    )


@given(st.sets(st.integers(1, 40), max_size=12), st.integers(0, 3))
def test_a_score_never_depends_on_the_other_suspects(others, writer):
    alone = KnownWriters(known([0], 2), CALIBRATION).rank(page(writer, 9)).candidates[0]
    assert alone in KnownWriters(known([*others, 0], 2), CALIBRATION).rank(page(writer, 9)).candidates


@given(st.integers(2, 20), st.floats(0, 0.6))
def test_bulk_never_lifts_a_writer_above_the_best_single_page(pages, likeness):
    questioned = page(7, 0, vector=hand(7) + likeness * hand(0))
    exemplars = known([0], pages)
    together = KnownWriters(exemplars, CALIBRATION).rank(questioned).candidates[0]
    singly = [
        KnownWriters({"W0": {k: p}}, CALIBRATION).rank(questioned).candidates[0] for k, p in exemplars["W0"].items()
    ]
    assert together.score <= max(each.score for each in singly) + 1e-6
    assert together.log10_lr <= max(each.log10_lr for each in singly) + 1e-5


def test_more_exemplars_help_their_writer():
    def scrap(number):
        return page(0, number, 5, hand(0) + 2 * unit(np.random.default_rng(number).normal(size=SIZE)))

    one, six = (KnownWriters({"W": {str(n): scrap(n) for n in range(count)}}, CALIBRATION) for count in (1, 6))
    assert six.rank(page(0, 99)).candidates[0].log10_lr > one.rank(page(0, 99)).candidates[0].log10_lr + 0.5


def test_a_copy_is_never_a_match():
    writers = known([0], 1) | known([1], 2)
    ranking = KnownWriters(writers, CALIBRATION).rank(writers["W0"]["0.0"])
    last = ranking.candidates[-1]
    assert (last.writer, last.score, last.log10_lr, ranking.outcome) == ("W0", None, None, Outcome.NO_LEAD)
    assert kinds(ranking.warnings) == [CautionKind.DUPLICATE]
    assert KnownWriters(writers, CALIBRATION).rank(writers["W1"]["1.0"]).candidates[0].exemplars == ("1.1",)


def test_copies_among_exemplars_count_once():
    doubled = KnownWriters({"W0": {"a": page(0, 0), "b": page(0, 0), "c": page(0, 1)}}, CALIBRATION)
    assert kinds(doubled.warnings) == [CautionKind.DUPLICATE]
    assert doubled.rank(page(0, 9)).candidates[0].exemplars == ("a", "c")


def test_odd_short_and_two_handed_exemplars_are_flagged():
    writers = known([0], 3) | {"S": {"s": page(1, 0, amount=8)}, "T": {"t": page(2, 0, unity=-2)}}
    writers["W0"]["stray"] = page(30, 0)
    assert [(each.kind, each.writer, each.documents) for each in KnownWriters(writers, CALIBRATION).warnings] == [
        (CautionKind.ODD_EXEMPLAR, "W0", ("stray",)),
        (CautionKind.LITTLE_KNOWN_WRITING, "S", ()),
        (CautionKind.TWO_HANDS, "T", ("t",)),
    ]


def test_unlike_styles_are_flagged_and_never_a_lead():
    ranking = KnownWriters(known([0, 1]), CALIBRATION, {"0.0": "capitals"}).rank(page(0, 9), "cursive")
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [CautionKind.UNLIKE_STYLES])


def test_a_second_hand_lowers_a_document_s_unity():
    def unity(writers):
        return unity_of(
            np.array([page(w, n).vector for n, w in enumerate(writers)]), np.full(len(writers), 6.0), CALIBRATION
        )

    assert unity([0] * 10) > 3
    assert max(unity([0] * 7 + [1] * 3), unity([0, 1] * 5)) < CALIBRATION.two_hands


def test_one_writer_is_set_against_both_populations():
    check = KnownWriters(known([0], 3), CALIBRATION).verify(page(0, 9), "W0")
    assert len(check.own_scores) == 3 and check.score > 0.6
    assert check.axis[check.same_writer.argmax()] == pytest.approx(0.7, abs=0.02)
    assert check.axis[check.different_writer.argmax()] == pytest.approx(0, abs=0.02)


def test_a_series_is_grouped_by_hand_with_copies_together_and_unscored():
    documents = [page(0, 0), page(1, 0), page(0, 1), None, page(2, 0), page(1, 0)]
    series = link({str(index): each for index, each in enumerate(documents)}, CALIBRATION)
    assert series.groups == ((0, 2), (1, 5), (3,), (4,))
    assert np.isnan(series.scores[3]).all() and np.isnan(series.scores[1, 5]) and series.scores[0, 0] == 1


def test_a_document_like_two_hands_does_not_chain_them():
    documents = [page(0, 0, vector=hand(0)), page(9, 0, vector=hand(0) + hand(1)), page(1, 0, vector=hand(1))]
    groups = link({str(index): each for index, each in enumerate(documents)}, CALIBRATION).groups
    assert sorted(map(len, groups)) == [1, 2]


@pytest.mark.parametrize(
    ("ratio", "text", "words"),
    [
        (2.41, "about 250 to 1", "moderately strong support for the same writer"),
        (-1.5, "about 1 to 31", "moderate support for a different writer"),
        (0.1, "about 1 to 1", "no support either way"),
        (None, "none", "no validated ratio"),
    ],
)
def test_wording(ratio, text, words):
    assert (ratio_text(ratio), wording(ratio)) == (text, words)


def test_a_lab_s_own_scale_is_used():
    assert wording(2.5, VerbalScale(((1, "limited"), (2, "some")))) == "some support for the same writer"


def test_a_shared_script_does_not_link_strangers_and_one_hand_still_makes_one_group():
    def groups(documents):
        return link({str(index): each for index, each in enumerate(documents)}, CALIBRATION).groups

    assert len(groups([page(w, 0, vector=hand(w) + 0.75 * hand(777)) for w in range(12)])) == 12
    assert len(groups([page(0, number) for number in range(12)])) == 1
