import pytest

from examiner_app.case import blind, edits, review
from examiner_app.case.edits import page_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import USUAL_GRADES
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Measurement, Observation
from examiner_app.case.review import signing

FOR, INCONCLUSIVE, AGAINST = USUAL_GRADES[1], USUAL_GRADES[4], USUAL_GRADES[7]


def start(case, name="Second"):
    case.apply(review.start(case.contents, name, case.trail()))


def conclude(case, writer, conclusion, slant="similar"):
    letter, sheet = case.contents.questioned[0].id, {"slant": Observation(mark=slant)}
    writer = case.contents.writer_named(writer).id
    case.apply(opinions.write(case.contents, letter, [writer], conclusion=conclusion, worksheet=sheet))


@pytest.fixture
def case(case, add):
    """With the first examiner's opinions on two writers, and a measurement."""
    case.apply(edits.set_details(case.contents, examiner="First"))
    add(case, "a.tif", "A"), add(case, "b.tif", "B")
    line = Measurement(document=add(case, "letter.tif"), page=0, points=[(0, 0), (9, 9)], note="Telling")
    case.apply(edits.add_measurement(case.contents, line))
    conclude(case, "A", FOR), conclude(case, "B", AGAINST)
    return case


def test_the_reviewer_is_shown_the_material_and_none_of_the_work_even_after_reopening(case):
    start(case)
    case.close()
    with Case.open(case.path) as again:
        shown, letter = blind.visible_contents(again.contents), again.contents.questioned[0].id
        assert shown.documents == again.contents.documents and not shown.opinions and not shown.measurements
        assert blind.is_concealed(shown, letter) and not opinions.own_opinions(again.contents, letter)
        conclude(again, "A", INCONCLUSIVE)
        assert [each.examiner for each in blind.visible_contents(again.contents).opinions.values()] == ["Second"]
        assert again.trail()[-1].actor.startswith("Second (") and again.contents.details.examiner == "First"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda contents: edits.set_blind(contents, False),
        lambda contents: edits.set_details(contents, examiner="Second"),
        lambda contents: edits.remove(contents, list(contents.writers)[:1]),
        lambda contents: edits.delete_measurement(contents, *contents.measurements),
        lambda contents: edits.record_view(contents, contents.questioned[0].id, None, "", ""),
        lambda contents: edits.merge_writers(contents, *contents.writers),
        lambda contents: review.start(contents, "Third", []),
        blind.check_revealed,
    ],
)
def test_nothing_lifts_the_blind_or_touches_the_hidden_work(case, attempt):
    start(case)
    with pytest.raises(CaseError, match="under blind review"):
        case.apply(attempt(case.contents))


def test_the_two_are_compared_only_after_the_second_has_concluded(case):
    with pytest.raises(CaseError, match="someone other"):
        start(case, " first ")
    start(case)
    with pytest.raises(CaseError, match="your own conclusion"):
        review.finish(case.contents)
    conclude(case, "B", AGAINST), conclude(case, "A", INCONCLUSIVE, slant="different")
    case.apply(review.finish(case.contents))
    reviewed = review.latest_review(case.contents)
    assert [(row.verdict, row.marks) for row in review.summary(case.contents, reviewed)] == [
        ("Differ by 3 steps", ("Slant: similar against different",)),
        ("Agree", ()),
    ]
    assert not review.caveats(case.contents, reviewed)
    conclude(case, "A", INCONCLUSIVE)  # the first examiner is persuaded, and the record still shows the difference
    assert "differ on 1 of the 2" in review.outcome(case.contents, reviewed)
    assert review.caveats(case.contents, reviewed) == [
        "The examiner's conclusions have been revised since they were compared with the reviewer's."
    ]


def test_both_sign_and_a_signature_lapses_when_the_evidence_changes(case):
    def unsigned():
        return signing.unsigned_examiners(case.contents, review.latest_review(case.contents))

    start(case), conclude(case, "A", INCONCLUSIVE), case.apply(review.finish(case.contents))
    for name, remarks, refusal in (("Third", "x", "Only the two"), ("Second", " ", "how the difference was settled")):
        with pytest.raises(CaseError, match=refusal):
            signing.sign(case.contents, name, remarks)
    case.apply(signing.sign(case.contents, "Second", "It stands."))
    assert unsigned() == ["First"] and case.trail()[-1].actor.startswith("Second (")
    case.apply(signing.sign(case.contents, "First", "It stands."))
    assert unsigned() == []
    case.apply(page_edits.mask_region(case.contents, case.contents.questioned[0].id, 0, (1, 1, 50, 50)))
    assert unsigned() == ["First", "Second"]
    assert "The evidence has changed since the review." in review.caveats(
        case.contents, review.latest_review(case.contents)
    )


def test_a_reviewer_who_has_seen_the_case_is_not_called_blind(case):
    start(case), case.apply(review.abandon(case.contents))
    assert review.latest_review(case.contents) is None
    start(case), conclude(case, "A", FOR), case.apply(review.finish(case.contents))
    assert "may not have been blind" in review.caveats(case.contents, review.latest_review(case.contents))[0]


def test_a_case_under_review_is_not_searched_as_a_collection(case, tmp_path):
    start(case)
    with Case.create(tmp_path / "other.examiner") as other:
        other.apply(edits.add_collection(other.contents, case.path))
        snapshot = Holdings(other).snapshot()
    assert not snapshot.contents.writers and "under blind review" in str(snapshot.unavailable)
