"""Blind mode and blind review: what the panels are given, and what the window shows."""

import pytest

from examiner_app.actions.visible import Redactor
from examiner_app.case import blind, edits, review
from examiner_app.case.file import Case
from examiner_app.case.records import Pin, WordPlace
from examiner_app.case.records.contents import Change, Step

SECRETS = ("Writer A", "Writer B", "writer b", "A1.png", "B1.png", "K-7", "log10_lr")


def visible_case(case, questioned):
    return Redactor(case).visible(blind.visible_contents(case.contents), questioned)


def document_named(case, name):
    return next(each.id for each in case.contents.documents.values() if each.name == name)


def start_review(user):
    user.session.edit(edits.set_details, examiner="Examiner 1", reference="Case 14")
    user.session.edit(edits.write_opinion, user.session.questioned, "Inconclusive", "")
    with user.answering("Start the Review", {"Reviewer": "Examiner 2"}):
        user.do("send-for-review")


@pytest.mark.parametrize("in_review", [False, True])
def test_what_the_panels_receive_holds_no_name_score_or_revealing_note(case_file, in_review):
    with Case.open(case_file) as case:
        letter, exemplar = document_named(case, "letter.png"), document_named(case, "B1.png")
        case.apply(edits.describe_exhibit(case.contents, exemplar, name="B1.png", style="", number="K-7"))
        places = [
            WordPlace(
                document=key,
                original=case.contents.exhibit_of(key).sha256,
                page=0,
                box=(9, 9, 50, 20),
                quad=((9, 9), (59, 9), (59, 29), (9, 29)),
            )
            for key in (letter, exemplar)
        ]
        pin = Pin(questioned=places[0], known=places[1], known_label="Writer B", note="Like the g of writer b")
        case.apply(Change("Pin words", "", (Step(None, pin),)))
        assert [each for each in SECRETS if each not in repr(visible_case(case, letter))] == []
        case.apply(edits.set_details(case.contents, examiner="Examiner 1"))
        case.apply(edits.write_opinion(case.contents, letter, "Inconclusive", ""))
        start = review.start(case.contents, "Examiner 2", case.trail()) if in_review else None
        case.apply(start or edits.set_blind(case.contents, True))
        visible = visible_case(case, letter)
    assert [each for each in SECRETS if each in repr(visible)] == []
    assert visible.name(letter) == "letter.png" and visible.full_name(exemplar).endswith(" · Exemplar 1")


def test_a_recorded_view_reveals_only_its_own_document(at_work, write, tmp_path):
    user, first = at_work, at_work.session.questioned
    user.drop(user.window.exhibits.questioned, [write(tmp_path / "second.png", 1, 77)])
    second, rows = user.session.questioned, user.window.exhibits.questioned
    user.do("blind")
    with user.answering("Record and Reveal"):
        user.do("view")
    assert list(user.session.visible.contents.rankings) == [second] and user.ranked[0] == "Writer A"
    assert rows.rows[first].detail.endswith("words")
    user.select("letter.png")
    assert not user.session.visible.contents.rankings and rows.rows[second].detail in ("Lead", "No lead")


def test_a_reviewer_is_not_offered_the_file_that_the_first_examiner_wrote(at_work, tmp_path):
    with at_work.choosing(tmp_path / "results.csv"):
        at_work.do("csv")
    banner = at_work.window.messages.written
    assert banner.isVisible()
    start_review(at_work)
    assert not banner.isVisible()
    at_work.window.context.show_written_file(
        tmp_path / "results.csv"
    )  # An export may finish after the review has started.
    assert not banner.isVisible()


def test_an_exemplar_moved_to_questioned_keeps_its_file_name_hidden(at_work, start, case_file):
    user, exemplar = at_work, at_work.key_of("B1.png")
    start_review(user)
    user.select("B1.png")
    with user.answering("Move", {"Move to": "Questioned documents"}):
        user.do("move")
    for reopen in (False, True):
        if reopen:
            user.leave()
            user = start(case_file)
        user.select("B1.png")
        assert user.session.questioned == exemplar and not user.window.commands.all["exhibit"].isEnabled()
        titles = sorted(each.title for each in user.window.exhibits.questioned.rows.values())
        assert titles == ["Questioned document 1", "letter.png"]
        assert "B1.png" not in repr(user.session.visible)
    with user.answering("Abandon"):
        user.do("abandon-review")
    assert user.session.name(exemplar) == "B1.png"
