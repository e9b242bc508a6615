import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.engine.calibration import Calibration
from examiner_app.engine.description import Profile
from examiner_app.engine.fingerprint import COLUMNS, ROWS, Fingerprint
from examiner_app.engine.pooling import l2_normalize
from examiner_app.engine.scope import Limit, Population, Scope
from examiner_app.engine.two_hands import HandRegion
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import Outcome, WarningKind
from examiner_app.evidence.series import link
from examiner_app.evidence.wording import VerbalScale, ratio_text, wording
from examiner_app.layout.elements import SCRIPTS, Suitability

LATIN = Calibration(
    scripts=("Latin", "Latin"),
    shared_oddness=0.1,
    doubt=2,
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
    writers=100,
)
SIZE = 300
TWO_HANDS = tuple(HandRegion(hand, 0, (0, 50 * hand, 9, 9), ((0, 50 * hand, 9, 9),)) for hand in (1, 2))


def shares(script):
    """Of one script, or evenly of several."""
    return np.isin(SCRIPTS, script.split()) / len(script.split())


def population(script):
    limits = {
        "reach": Limit(usual=0.1, page=0.4, scrap=0.3),
        "damage": Limit(usual=0.1, page=0.2, scrap=0),
        "strangeness": (Limit(usual=0.6, page=1, scrap=0),),
    }
    return Population(script=script, centre=tuple(shares(script)), **limits)


def calibration(first, second, **fields):
    return LATIN.model_copy(update={"scripts": (first, second), **fields})


SCOPE = Scope(
    populations=tuple(map(population, ("Latin", "Greek", "Arabic"))),
    calibrations=(
        LATIN,
        calibration("Greek", "Greek", highest=2, writers=30),
        calibration("Arabic", "Arabic", highest=2.5),
        calibration("Greek", "Latin", highest=1.5),
    ),
)


def hand(writer):
    return l2_normalize(np.random.default_rng([1, writer]).normal(size=SIZE))


def page(writer, number, amount=60.0, vector=None, script="Latin", damage=0.1, strangeness=0.5, **findings):
    rng = np.random.default_rng([2, writer, number])
    vector = (
        l2_normalize(hand(writer) + 0.6 * l2_normalize(rng.normal(size=SIZE)))
        if vector is None
        else l2_normalize(vector)
    )
    marks = Fingerprint(rng.integers(256, size=(12, ROWS * COLUMNS), dtype=np.uint8), rng.uniform(5, 900, (12, 4)))
    return Profile(
        np.append(vector, 0).astype(np.float32),
        round(amount),
        amount,
        marks,
        Suitability(shares(script), damage),
        (strangeness,),
        **findings,
    )


def known(writers, pages=1):
    return {f"W{w}": {f"{w}.{n}": page(w, n) for n in range(pages)} for w in writers}


def kinds(warnings):
    return [warning.kind for warning in warnings]


def test_the_true_writer_is_a_lead_with_a_bounded_ratio():
    ranking = KnownWriters(known(range(12)), SCOPE).rank(page(5, 99))
    assert (ranking.outcome, ranking.candidates[0].writer, ranking.candidates[0].log10_lr) == (Outcome.LEAD, "W5", 3)
    assert len(ranking.candidates) == 12 and ranking.candidates[-1].log10_lr == -2


def test_an_absent_writer_gives_no_lead():
    assert KnownWriters(known(range(12)), SCOPE).rank(page(50, 0)).outcome is Outcome.NO_LEAD


def test_a_match_that_leads_among_few_does_not_among_many():
    first = known([0])["W0"]["0.0"].vector[:-1]
    aside = l2_normalize(hand(9999) - (hand(9999) @ first) * first)
    questioned = page(0, 9, vector=0.45 * first + np.sqrt(1 - 0.45**2) * aside)
    assert KnownWriters(known(range(3)), SCOPE).rank(questioned).outcome is Outcome.LEAD
    assert KnownWriters(known(range(300)), SCOPE).rank(questioned).outcome is Outcome.NO_LEAD


def test_writers_who_all_resemble_one_another_give_no_lead():
    def foreign(writer):
        return page(writer, 0, vector=hand(writer) + hand(777) * (1.1 + (writer == 0) * 0.5))

    ranking = KnownWriters({f"W{w}": {str(w): foreign(w)} for w in range(12)}, SCOPE).rank(foreign(50))
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [WarningKind.UNUSUAL_POPULATION])
    assert {each.log10_lr for each in ranking.candidates} == {None}


def test_two_equally_good_candidates_give_no_lead():
    twins = {"A": {"a": page(1, 0)}, "B": {"b": page(1, 1)}}
    ranking = KnownWriters(twins | known(range(2, 6)), SCOPE).rank(page(1, 2))
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [WarningKind.SEVERAL_MATCHES])


def test_too_little_writing_is_ranked_without_ratios():
    ranking = KnownWriters(known(range(3)), SCOPE).rank(page(1, 9, amount=2))
    assert ranking.outcome is Outcome.TOO_LITTLE_WRITING
    assert [candidate.log10_lr for candidate in ranking.candidates] == [None] * 3
    assert KnownWriters(known(range(3)), SCOPE).rank(None).candidates == ()


def test_an_uncalibrated_model_gives_no_ratio_and_no_lead():
    ranking = KnownWriters(known(range(3)), None).rank(page(1, 9))
    assert (ranking.outcome, ranking.candidates[0].writer, ranking.candidates[0].log10_lr) == (
        Outcome.NO_LEAD,
        "W1",
        None,
    )


@given(st.sets(st.integers(1, 40), max_size=12), st.integers(0, 3))
def test_a_score_never_depends_on_the_other_suspects(others, writer):
    alone = KnownWriters(known([0], 2), SCOPE).rank(page(writer, 9)).candidates[0]
    assert alone in KnownWriters(known([*others, 0], 2), SCOPE).rank(page(writer, 9)).candidates


@given(st.integers(2, 20), st.floats(0, 0.6))
def test_bulk_never_lifts_a_writer_above_the_best_single_page(pages, likeness):
    questioned = page(7, 0, vector=hand(7) + likeness * hand(0))
    exemplars = known([0], pages)
    together = KnownWriters(exemplars, SCOPE).rank(questioned).candidates[0]
    singly = [KnownWriters({"W0": {k: p}}, SCOPE).rank(questioned).candidates[0] for k, p in exemplars["W0"].items()]
    assert together.score <= max(each.score for each in singly) + 1e-6
    assert together.log10_lr <= max(each.log10_lr for each in singly) + 1e-5


def test_more_exemplars_help_their_writer():
    def scrap(number):
        return page(0, number, 5, hand(0) + 2 * l2_normalize(np.random.default_rng(number).normal(size=SIZE)))

    one, six = (KnownWriters({"W": {str(n): scrap(n) for n in range(count)}}, SCOPE) for count in (1, 6))
    assert six.rank(page(0, 99)).candidates[0].log10_lr > one.rank(page(0, 99)).candidates[0].log10_lr + 0.5


def test_a_copy_is_never_a_match():
    writers = known([0], 1) | known([1], 2)
    ranking = KnownWriters(writers, SCOPE).rank(writers["W0"]["0.0"])
    last = ranking.candidates[-1]
    assert (last.writer, last.score, last.log10_lr, ranking.outcome) == ("W0", None, None, Outcome.NO_LEAD)
    assert kinds(ranking.warnings) == [WarningKind.DUPLICATE]
    assert KnownWriters(writers, SCOPE).rank(writers["W1"]["1.0"]).candidates[0].exemplars == ("1.1",)


def test_copies_among_exemplars_count_once():
    doubled = KnownWriters({"W0": {"a": page(0, 0), "b": page(0, 0), "c": page(0, 1)}}, SCOPE)
    assert kinds(doubled.warnings) == [WarningKind.DUPLICATE]
    assert doubled.rank(page(0, 9)).candidates[0].exemplars == ("a", "c")


def test_odd_short_and_two_handed_exemplars_are_flagged():
    writers = known([0], 3) | {"S": {"s": page(1, 0, amount=8)}, "T": {"t": page(2, 0, hands=TWO_HANDS)}}
    writers["W0"]["stray"] = page(30, 0)
    assert [(each.kind, each.writer, each.documents) for each in KnownWriters(writers, SCOPE).warnings] == [
        (WarningKind.ODD_EXEMPLAR, "W0", ("stray",)),
        (WarningKind.LITTLE_KNOWN_WRITING, "S", ()),
        (WarningKind.TWO_HANDS, "T", ("t",)),
    ]


def test_unlike_styles_are_flagged_and_never_a_lead():
    ranking = KnownWriters(known([0, 1]), SCOPE).rank(page(0, 9, style="cursive"))
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [WarningKind.UNLIKE_STYLES])
    assert [each.log10_lr is None for each in ranking.candidates] == [True, False]


def test_one_writer_is_set_against_both_populations():
    check = KnownWriters(known([0], 3), SCOPE).verify(page(0, 9), "W0")
    assert len(check.own_scores) == 3 and check.score > 0.6
    assert check.axis[check.same_writer.argmax()] == pytest.approx(0.7, abs=0.02)
    assert check.axis[check.different_writer.argmax()] == pytest.approx(0, abs=0.02)


def test_a_series_is_grouped_by_hand_with_copies_together_and_unscored():
    documents = [page(0, 0), page(1, 0), page(0, 1), None, page(2, 0), page(1, 0)]
    series = link({str(index): each for index, each in enumerate(documents)}, SCOPE)
    assert series.groups == ((0, 2), (1, 5), (3,), (4,))
    assert np.isnan(series.scores[3]).all() and np.isnan(series.scores[1, 5]) and series.scores[0, 0] == 1


def test_a_document_like_two_hands_does_not_chain_them():
    documents = [page(0, 0, vector=hand(0)), page(9, 0, vector=hand(0) + hand(1)), page(1, 0, vector=hand(1))]
    groups = link({str(index): each for index, each in enumerate(documents)}, SCOPE).groups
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
        return link({str(index): each for index, each in enumerate(documents)}, SCOPE).groups

    assert len(groups([page(w, 0, vector=hand(w) + 0.75 * hand(777)) for w in range(12)])) == 12
    assert len(groups([page(0, number) for number in range(12)])) == 1


OUTSIDE = [
    ({"script": "Thai"}, WarningKind.UNKNOWN_SCRIPT),
    ({"script": "Latin Arabic"}, WarningKind.UNKNOWN_SCRIPT),
    ({"script": "mirrored"}, WarningKind.MIRRORED),
    ({"mirrored": True}, WarningKind.MIRRORED),
    ({"damage": 0.3}, WarningKind.POOR_COPY),
    ({"damage": np.nan}, WarningKind.POOR_COPY),
    ({"strangeness": 2}, WarningKind.STRANGE_WRITING),
]


@pytest.mark.parametrize(("fault", "kind"), OUTSIDE)
@pytest.mark.parametrize("side", ["questioned", "known", "both"])
@pytest.mark.parametrize("writer", [0, 1], ids=["own", "stranger"])
def test_outside_the_scope_a_single_suspect_gets_no_ratio_either_way(fault, kind, side, writer):
    suspect = KnownWriters({"W": {"a": page(0, 0, **fault if side != "questioned" else {})}}, SCOPE)
    questioned = page(writer, 9, **fault if side != "known" else {})
    ranking = suspect.rank(questioned)
    (candidate,) = ranking.candidates
    assert (ranking.outcome, candidate.log10_lr, kinds(ranking.warnings)) == (Outcome.NO_LEAD, None, [kind])
    assert candidate.score is not None and ranking.reason == candidate.withheld and not ranking.references
    assert len(suspect.verify(questioned, "W").same_writer) == 0


@pytest.mark.parametrize(("fault", "kind"), OUTSIDE)
def test_outside_the_scope_the_order_is_still_given(fault, kind):
    assert KnownWriters(known(range(8)), SCOPE).rank(page(5, 9, **fault)).candidates[0].writer == "W5"


@pytest.mark.parametrize(
    ("questioned", "exemplar", "ratio", "reference"),
    [
        ("Greek", "Greek", 2, "Greek"),
        ("Arabic", "Arabic", 2.5, "Arabic"),
        ("Latin", "Greek", 1.5, "Greek against Latin"),
        ("Arabic", "Latin", None, ""),
    ],
)
def test_each_script_and_validated_pairing_has_its_own_population(questioned, exemplar, ratio, reference):
    ranking = KnownWriters({"W": {"a": page(0, 0, script=exemplar)}}, SCOPE).rank(page(0, 9, script=questioned))
    assert (ranking.candidates[0].log10_lr, ranking.candidates[0].reference) == (ratio, reference)
    assert list(ranking.references) == [reference] * bool(ratio)
    assert kinds(ranking.warnings) == ([] if ratio else [WarningKind.TWO_SCRIPTS])


def test_a_ratio_rests_on_the_sound_exemplars_in_the_questioned_script():
    exemplars = {"blurred": page(0, 0, damage=0.5), "greek": page(0, 1, script="Greek"), "sound": page(0, 2)}
    writers = KnownWriters({"W": exemplars}, SCOPE)
    assert writers.rank(page(0, 9)).candidates[0].exemplars == ("sound",)
    assert kinds(writers.warnings) == [WarningKind.POOR_COPY, WarningKind.TWO_SCRIPTS]


def test_a_rival_without_a_ratio_still_stands_in_a_lead_s_way():
    rivals = {"Sound": {"a": page(1, 0)}, "Blurred": {"b": page(1, 1, damage=0.5)}}
    assert KnownWriters(rivals, SCOPE).rank(page(1, 2)).outcome is Outcome.NO_LEAD


def test_slight_damage_on_both_sides_lowers_the_ratio():
    def ratio(known_damage, questioned_damage):
        questioned = page(0, 9, vector=hand(0) + 1.5 * hand(1), damage=questioned_damage)
        return (
            KnownWriters({"W": {"a": page(0, 0, damage=known_damage)}}, SCOPE).rank(questioned).candidates[0].log10_lr
        )

    assert ratio(0.18, 0.18) == pytest.approx(ratio(0.1, 0.18) - 0.8)


def test_shared_oddness_takes_support_away_and_never_turns_it_round():
    assert LATIN.unbounded(0.35, 60, 60) == pytest.approx(0.5)
    assert 0 < LATIN.unbounded(0.35, 60, 60, shared=0.9) < 0.1


def test_a_marked_copy_says_little_against_a_writer():
    suspect = KnownWriters(known([0]), SCOPE)
    clean, marked = (suspect.rank(page(1, 9, damage=each)).candidates[0].log10_lr for each in (0.1, 0.18))
    assert clean == -2 and -0.6 < marked < 0


@pytest.mark.parametrize(("fault", "kind"), [*OUTSIDE, ({"script": "Arabic"}, WarningKind.TWO_SCRIPTS)])
def test_a_document_outside_the_scope_joins_no_group_and_is_named(fault, kind):
    series = link({"a": page(0, 0), "b": page(0, 1), "c": page(0, 2, **fault)}, SCOPE)
    assert series.groups == ((0, 1), (2,)) and series.scores[0, 2] > 0.5
    assert [(each.kind, each.documents) for each in series.warnings] == [(kind, ("c",))]
