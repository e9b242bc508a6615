import pytest

from examiner_app.case import edits
from examiner_app.case.edits import page_edits, removal
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import opinions, series
from examiner_app.case.records import SERIES, Measurement, Observation, Opinion


@pytest.fixture
def cast(case, add):
    """A letter, and an exemplar each of two writers."""
    first, second, letter = add(case, "a.tif", "A"), add(case, "b.tif", "B"), add(case, "letter.tif")
    return letter, first, second, *case.contents.writers


def moved(case):
    return {each.writer: opinions.evidence_changed(case.contents, each) for each in case.contents.opinions.values()}


def test_an_opinion_on_a_writer_rests_on_that_writer_s_exemplars_alone(case, cast, add):
    letter, _, _, a, b = cast
    case.apply(opinions.write(case.contents, letter, [a, b, None], conclusion="Inconclusive"))
    add(case, "b2.tif", "B")
    assert moved(case) == {a: False, b: True, None: True}
    case.apply(opinions.write(case.contents, letter, [b, None], reaffirm=True))
    assert not any(moved(case).values())
    case.apply(change := page_edits.set_scale(case.contents, letter, [0], (600, 600)))
    assert all(moved(case).values())
    case.apply(change.undone())
    assert not any(moved(case).values())


def test_only_a_new_conclusion_or_a_reaffirmation_clears_the_mark(case, cast, add):
    letter, _, _, a, _ = cast
    case.apply(opinions.write(case.contents, letter, [a], conclusion="Inconclusive"))
    add(case, "a2.tif", "A")
    for edit in ({"reasons": "A better sentence."}, {"worksheet": {"slant": Observation(mark="similar")}}):
        case.apply(opinions.write(case.contents, letter, [a], **edit))
        assert moved(case) == {a: True}
    case.apply(opinions.write(case.contents, letter, [a], conclusion="Same writer"))
    assert moved(case) == {a: False}


def test_an_opinion_on_a_series_is_marked_when_the_examiner_regroups_it(case, add):
    for name in "xyz":
        add(case, name)
    case.apply(edits.write_opinion(case.contents, SERIES, "Three hands", ""))
    case.apply(series.merge_groups(case.contents, series.groups(case.contents)[:2]))
    assert moved(case) == {None: True}


def test_an_opinion_on_a_group_outlasts_a_new_letter_but_not_a_split(case, add):
    pair = add(case, "x"), add(case, "y")
    case.apply(series.merge_groups(case.contents, series.groups(case.contents)))
    case.apply(opinions.write(case.contents, SERIES, [pair], conclusion="One hand"))
    add(case, "z")
    assert moved(case) == {None: False}
    case.apply(series.split_group(case.contents, series.groups(case.contents)[0], pair[:1]))
    assert moved(case) == {None: True}


def test_an_emptied_opinion_is_withdrawn_and_an_unchanged_one_writes_nothing(case, cast):
    letter, _, _, a, _ = cast
    case.apply(edits.write_opinion(case.contents, letter, "Inconclusive", "Short.", a))
    assert not edits.write_opinion(case.contents, letter, "Inconclusive", "Short.", a).steps
    case.apply(edits.write_opinion(case.contents, letter, "", "", a))
    assert not case.contents.opinions and case.trail()[-1].action == "Withdraw opinion"


def test_unsuitable_writing_becomes_a_limit():
    sheet = {"original": Observation(mark="no"), "enough": Observation(mark="yes")}
    limits = opinions.limitations_of(Opinion(subject="x", limitations="Faded.", worksheet=sheet))
    assert limits == ["Faded.", "Not all of the writing was examined in the original."]


def test_removal_takes_what_hangs_on_a_writer_and_says_so(case, cast):
    letter, first, second, a, b = cast
    case.apply(opinions.write(case.contents, letter, [a, b], conclusion="Inconclusive"))
    for document in (first, second):
        case.apply(
            edits.add_measurement(case.contents, Measurement(document=document, page=0, points=[(0, 0), (1, 1)]))
        )
    with pytest.raises(CaseError, match="Withdraw it first"):
        edits.merge_writers(case.contents, a, b)
    before, change = case.contents.records(), edits.remove(case.contents, [a])
    assert sorted(removal.work_lost(change).split(", ")) == ["1 measurement", "1 opinion"]
    case.apply(change)
    assert not any({a, first} & each.texts() for each in case.contents.records())
    assert [len(each) for each in (case.contents.opinions, case.contents.measurements, case.contents.exhibits)] == [
        1,
        1,
        2,
    ]
    case.apply(change.undone())
    assert case.contents.records() == before


def test_removal_follows_a_chain_of_records():
    figure = Measurement(id="figure", document="letter", page=0, points=[(0, 0), (1, 1)])
    remark, other = Opinion(id="remark", subject="figure"), Opinion(id="other", subject="will")
    assert [step.record.id for step in removal.cascade_removal([remark, other, figure], ["letter"])] == [
        "remark",
        "figure",
    ]
