from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.engine.calibration import SCORE_BINS, Calibration, ScoreHistogram
from examiner_app.engine.description import Profile
from examiner_app.engine.embedding import Novelty
from examiner_app.engine.fingerprint import COLUMNS, ROWS, Fingerprint
from examiner_app.engine.normalization import Proportions
from examiner_app.engine.pooling import l2_normalize
from examiner_app.engine.scope import Population, Scope
from examiner_app.engine.two_hands import HandRegion
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import Outcome, WarningKind
from examiner_app.evidence.series import link
from examiner_app.evidence.wording import VerbalScale, ratio_text, wording
from examiner_app.layout.elements import SCRIPTS, Suitability


def histogram(*scores):
    return tuple(np.histogram(scores, SCORE_BINS)[0] / len(scores))


LATIN = Calibration(
    scripts=("Latin", "Latin"),
    weights=(-3, -2, -1, 10, 10, 10),
    lowest=-2,
    highest=3,
    background_credit=0.5,
    tail_start=1.0,
    tail_slope=0.8,
    histograms=(ScoreHistogram(words=60, same_writer=histogram(0.71), different_writer=histogram(0.01, 0.01, 0.31)),),
    writers=100,
)
SIZE = 300
TWO_HANDS = tuple(HandRegion(hand, 0, (0, 50 * hand, 9, 9), ((0, 50 * hand, 9, 9),)) for hand in (1, 2))


def shares(script):
    """Of one script, or evenly of several."""
    return np.isin(SCRIPTS, script.split()) / len(script.split())


def population(script):
    usual = {"novelty_mean": (0.5, 0, 0), "novelty_slope": (0, 0, 0), "novelty_spread": (0.1, 1, 1)}
    return Population(script=script, centre=tuple(shares(script)), penalty_weights=(0.5, 0, 0), **usual)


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


def page(writer, number, amount=60.0, vector=None, looks="Latin", damage=0.1, error=0.5, slant=0.2, width=0, **more):
    rng = np.random.default_rng([2, writer, number])
    vector = l2_normalize(hand(writer) + 0.6 * l2_normalize(rng.normal(size=SIZE)) if vector is None else vector)
    marks = Fingerprint(rng.integers(256, size=(12, ROWS * COLUMNS), dtype=np.uint8), rng.uniform(5, 900, (12, 4)))
    measures = Suitability(shares(looks), damage), Novelty(error, 0, 0), Proportions(slant, width)
    return Profile(vector.astype(np.float32), round(amount), amount, marks, *measures, **more)


def ratio(questioned, exemplar, background=None):
    return KnownWriters({"W": {"a": exemplar}}, SCOPE, background).rank(questioned).candidates[0].log10_lr


def known(writers, pages=1):
    return {f"W{w}": {f"{w}.{n}": page(w, n) for n in range(pages)} for w in writers}


def kinds(warnings):
    return [warning.kind for warning in warnings]


def test_the_true_writer_is_a_lead_with_a_bounded_ratio():
    ranking = KnownWriters(known(range(12)), SCOPE).rank(page(5, 99))
    first, *_, last = ranking.candidates
    assert (ranking.outcome, first.writer, len(ranking.candidates)) == (Outcome.LEAD, "W5", 12)
    strength = 10 * first.score - 3
    assert first.log10_lr == pytest.approx(strength / np.hypot(1, strength / 3)) and -2 < last.log10_lr < -1.5


def test_a_ratio_that_has_reached_its_bound_says_so():
    steep = SCOPE.model_copy(
        update={"calibrations": (calibration("Latin", "Latin", weights=(-30, -30, -30, 100, 100, 100)),)}
    )
    (candidate,) = KnownWriters(known([0]), steep).rank(page(0, 9)).candidates
    assert candidate.at_limit and 2.95 < candidate.log10_lr < 3
    assert not KnownWriters(known([0]), SCOPE).rank(page(0, 9)).candidates[0].at_limit


def test_an_absent_writer_gives_no_lead():
    assert KnownWriters(known(range(12)), SCOPE).rank(page(50, 0)).outcome is Outcome.NO_LEAD


def test_a_match_that_leads_among_few_leads_among_many_only_if_it_is_far_ahead():
    first = known([0])["W0"]["0.0"].vector
    aside, other = np.linalg.qr(np.stack([first, hand(9999), hand(9998)], 1))[0].T[1:]
    questioned = page(0, 9, vector=0.45 * first + np.sqrt(1 - 0.45**2) * aside)
    rival = {"Rival": {"r": page(9998, 0, vector=0.34 * questioned.vector + np.sqrt(1 - 0.34**2) * other)}}
    assert KnownWriters(known(range(3)) | rival, SCOPE).rank(questioned).outcome is Outcome.LEAD
    assert KnownWriters(known(range(300)) | rival, SCOPE).rank(questioned).outcome is Outcome.NO_LEAD
    assert KnownWriters(known(range(300)), SCOPE).rank(questioned).outcome is Outcome.LEAD


def test_writers_who_all_resemble_one_another_give_no_lead_and_background_writers_are_advised():
    def foreign(writer):
        return page(writer, 0, vector=hand(writer) + hand(777) * (1.1 + (writer == 0) * 0.5))

    ranking = KnownWriters({f"W{w}": {str(w): foreign(w)} for w in range(12)}, SCOPE).rank(foreign(50))
    assert ranking.outcome is Outcome.NO_LEAD and WarningKind.UNUSUAL_POPULATION in kinds(ranking.warnings)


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
    ranking = KnownWriters(known([1]) | {"W0": {"a": page(0, 0, style="capitals")}}, SCOPE).rank(
        page(0, 9, style="cursive")
    )
    assert (ranking.outcome, kinds(ranking.warnings)) == (Outcome.NO_LEAD, [WarningKind.UNLIKE_STYLES])
    assert [each.log10_lr is None for each in ranking.candidates] == [True, False]


def test_one_writer_is_set_against_both_populations():
    check = KnownWriters(known([0], 3), SCOPE).verify(page(0, 9), "W0")
    assert len(check.own_scores) == 3 and check.score > 0.6
    assert check.axis[check.same_writer.argmax()] == pytest.approx(0.7, abs=0.02)
    assert check.axis[check.different_writer.argmax()] == pytest.approx(0, abs=0.02)
    # The one stranger who really scored 0.31 is shown, though a normal curve would hide it.
    assert np.interp([0.2, 0.31], check.axis, check.different_writer) == pytest.approx([0, 40 / 3])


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
        (2.41, "about 250", "moderately strong support for the same writer"),
        (-1.5, "about 1/31", "moderate support for a different writer"),
        (0.1, "about 1", "no support either way"),
        (None, "none", "no validated ratio"),
    ],
)
def test_wording(ratio, text, words):
    assert (ratio_text(ratio), wording(ratio)) == (text, words)


def test_a_lab_s_own_scale_is_used():
    assert wording(2.5, VerbalScale(((1, "limited"), (2, "some")))) == "some support for the same writer"


def test_shared_novelty_does_not_link_strangers_and_one_hand_still_makes_one_group():
    def groups(documents):
        return link({str(index): each for index, each in enumerate(documents)}, SCOPE).groups

    assert len(groups([page(w, 0, vector=hand(w) + 0.75 * hand(777), error=0.65) for w in range(12)])) == 12
    assert len(groups([page(0, number) for number in range(12)])) == 1


OUTSIDE = [
    ({"looks": "Thai"}, WarningKind.UNKNOWN_SCRIPT),
    ({"looks": "Latin Arabic"}, WarningKind.UNKNOWN_SCRIPT),
    ({"looks": "mirrored"}, WarningKind.MIRRORED),
    ({"mirrored": True}, WarningKind.MIRRORED),
    ({"damage": 0.4}, WarningKind.POOR_COPY),
    ({"damage": np.nan}, WarningKind.POOR_COPY),
    ({"width": -1.1}, WarningKind.POOR_COPY),
    ({"slant": 1.5}, WarningKind.POOR_COPY),
    ({"script": "Cyrillic"}, WarningKind.UNKNOWN_SCRIPT),
    ({"style": "another script"}, WarningKind.UNKNOWN_SCRIPT),
    ({"style": "disguised"}, WarningKind.DISGUISE),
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
    ("questioned", "exemplar", "bound", "reference"),
    [
        ("Greek", "Greek", 2, "Greek"),
        ("Arabic", "Arabic", 2.5, "Arabic"),
        ("Latin", "Greek", 1.5, "Greek against Latin"),
        ("Arabic", "Latin", None, ""),
    ],
)
def test_each_script_and_validated_pairing_has_its_own_population(questioned, exemplar, bound, reference):
    ranking = KnownWriters({"W": {"a": page(0, 0, looks=exemplar)}}, SCOPE).rank(page(0, 9, looks=questioned))
    (candidate,) = ranking.candidates
    strength = 10 * candidate.score - 3
    expected = bound and pytest.approx(strength / np.hypot(1, strength / bound))
    assert (candidate.log10_lr, candidate.reference) == (expected, reference)
    assert list(ranking.references) == [reference] * bool(bound)
    assert kinds(ranking.warnings) == ([] if bound else [WarningKind.TWO_SCRIPTS])


def test_a_ratio_rests_on_the_sound_exemplars_in_the_questioned_script():
    exemplars = {"blurred": page(0, 0, damage=0.5), "greek": page(0, 1, looks="Greek"), "sound": page(0, 2)}
    writers = KnownWriters({"W": exemplars}, SCOPE)
    assert writers.rank(page(0, 9)).candidates[0].exemplars == ("sound",)
    assert kinds(writers.warnings) == [WarningKind.POOR_COPY, WarningKind.TWO_SCRIPTS]


def test_a_rival_without_a_ratio_still_stands_in_a_lead_s_way():
    rivals = {"Sound": {"a": page(1, 0)}, "Blurred": {"b": page(1, 1, damage=0.5)}}
    assert KnownWriters(rivals, SCOPE).rank(page(1, 2)).outcome is Outcome.NO_LEAD


def test_novelty_on_either_side_takes_strength_off_a_comparison():
    def strength(known_error, questioned_error):
        log10_lr = ratio(page(0, 9, error=questioned_error), page(0, 0, error=known_error))
        return log10_lr / np.sqrt(1 - (log10_lr / 3) ** 2)

    assert [strength(0.5, 0.5) - strength(*each) for each in ((0.6, 0.5), (0.6, 0.7))] == pytest.approx([0.5, 1.5])


@pytest.mark.parametrize("writer", [0, 1], ids=["own", "stranger"])
@pytest.mark.parametrize(("measure", "values"), [("damage", (0.1, 0.5)), ("error", (0.5, 1.4))])
def test_a_ratio_fades_to_one_without_a_jump_as_a_copy_gets_worse(writer, measure, values):
    ratios = [ratio(page(writer, 9, **{measure: each}), page(0, 0)) or 0 for each in np.linspace(*values, 200)]
    assert abs(ratios[0]) > 1.5 and ratios[-1] == 0 and np.abs(np.diff(ratios)).max() < 0.08


def test_a_slightly_damaged_copy_still_supports_its_writer_but_hardly_speaks_against_anyone():
    assert ratio(page(0, 9, damage=0.17), page(0, 0)) == ratio(page(0, 9), page(0, 0))
    assert ratio(page(1, 9), page(0, 0)) < -1.5 and -1 < ratio(page(1, 9, damage=0.17), page(0, 0)) < 0


def test_strangeness_that_nobody_can_see_weakens_a_ratio_and_says_so_but_never_withholds_it():
    ranking = KnownWriters(known([0]), SCOPE).rank(page(0, 9, error=2))
    assert (ranking.candidates[0].log10_lr, ranking.outcome) == (0, Outcome.NO_LEAD)
    assert WarningKind.STRANGE_WRITING in kinds(ranking.warnings)


def test_a_stated_script_overrules_the_program():
    unclear = {"looks": "Latin Greek mirrored Thai"}
    assert ratio(page(0, 9, **unclear), page(0, 0)) is None
    assert ratio(page(0, 9, script="Latin", **unclear), page(0, 0)) == ratio(page(0, 9), page(0, 0))


@pytest.mark.parametrize("side", [0, 1])
def test_a_mixture_of_two_hands_gets_no_ratio(side):
    assert ratio(*(page(0, number, hands=TWO_HANDS if number == side else ()) for number in (0, 1))) is None


@pytest.mark.parametrize(
    ("change", "words"),
    [({"slant": 0.6}, "20 degrees further to the right"), ({"width": -0.36, "slant": 0.14}, "30% narrower")],
)
def test_the_examiner_is_told_when_forms_agree_and_slant_or_width_differ(change, words):
    writers = KnownWriters(known([0, 1]), SCOPE)
    (warning,) = writers.rank(page(0, 9, **change)).warnings
    assert (warning.kind, warning.writer) == (WarningKind.SLANT_OR_WIDTH, "W0") and words in warning.message
    assert " and is" not in warning.message and not writers.rank(page(0, 9, slant=0.25)).warnings


def schooled(writer, number=0):
    """A page by someone from a school whose writers all resemble one another."""
    noise = l2_normalize(np.random.default_rng([3, writer, number]).normal(size=SIZE))
    return page(writer, number, vector=hand(writer) + 1.2 * hand(777) + 0.5 * noise)


SCHOOL = {f"B{writer}": {f"b{writer}": schooled(writer)} for writer in range(100, 110)}


def test_background_writers_take_a_shared_school_out_of_the_ratio_and_are_named():
    strangers = [(schooled(1, 1), schooled(writer)) for writer in range(2, 12)]
    assert min(ratio(*pair) for pair in strangers) > 1 and max(ratio(*pair, SCHOOL) for pair in strangers) < 1
    writers = KnownWriters({"W": {"a": schooled(1)}}, SCOPE, SCHOOL)
    ranking = writers.rank(schooled(1, 1))
    (candidate,) = ranking.candidates
    assert ranking.outcome is Outcome.LEAD and not ranking.warnings and not writers.warnings
    assert "10 background writers" in ranking.references[candidate.reference]
    scores = writers.verify(schooled(1, 1), "W").background_scores
    assert len(scores) == 10 and max(scores) < 0.3 < candidate.score


def test_background_writers_of_another_school_change_almost_nothing():
    pair = schooled(1, 1), schooled(2)
    assert ratio(*pair, known(range(200, 210))) == pytest.approx(ratio(*pair), abs=0.15)


def test_a_suspect_among_the_background_writers_keeps_their_support_and_is_pointed_out():
    writers = KnownWriters({"W": {"a": schooled(100, 1)}}, SCOPE, SCHOOL)
    ranking = writers.rank(schooled(100, 2))
    assert ranking.candidates[0].log10_lr > 2
    assert [(each.kind, each.writer) for each in ranking.warnings] == [(WarningKind.BACKGROUND, "B100")]


def test_too_few_background_writers_are_not_used_and_that_is_said():
    few = dict(list(SCHOOL.items())[:4])
    assert ratio(schooled(1, 1), schooled(2), few) == ratio(schooled(1, 1), schooled(2))
    assert kinds(KnownWriters(known([0]), SCOPE, few).warnings) == [WarningKind.BACKGROUND]


KINDS = [
    {},
    {},
    {"amount": 3},
    {"amount": 9},
    {"damage": 0.22},
    {"looks": "Greek"},
    {"capitals": True},
    {"capitals": False},
]


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(KINDS)), min_size=2, max_size=5), st.booleans())
def test_a_series_gives_each_pair_the_ratio_that_one_suspect_would_get(documents, with_background):
    pages = [page(writer, number, **kind) for number, (writer, kind) in enumerate(documents)]
    background = SCHOOL if with_background else None
    expected = np.array([[ratio(row, column, background) for column in pages] for row in pages], float)
    found = link({str(number): each for number, each in enumerate(pages)}, SCOPE, background).log10_lrs
    assert found == pytest.approx(expected, nan_ok=True)


def test_two_pages_keep_their_score_beside_a_file_that_holds_both():
    first, second = page(0, 0), page(0, 1)
    parts = zip(vars(first.fingerprint).values(), vars(second.fingerprint).values(), strict=True)
    both = replace(page(0, 2, amount=120), fingerprint=Fingerprint(*map(np.concatenate, parts)))
    series = link({"first": first, "second": second, "both": both}, SCOPE)
    assert np.isnan(series.scores[2, :2]).all() and series.scores[0, 1] > 0.6 and series.log10_lrs[0, 1] > 2


@pytest.mark.parametrize(("fault", "kind"), [*OUTSIDE, ({"looks": "Arabic"}, WarningKind.TWO_SCRIPTS)])
def test_a_document_outside_the_scope_joins_no_group_and_is_named(fault, kind):
    series = link({"a": page(0, 0), "b": page(0, 1), "c": page(0, 2, **fault)}, SCOPE)
    assert series.groups == ((0, 1), (2,)) and series.scores[0, 2] > 0.5
    assert [(each.kind, each.documents) for each in series.warnings] == [(kind, ("c",))]
