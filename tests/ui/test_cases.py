"""Naming, reopening and recovering cases; blind mode; collections; text that stays text."""

import csv
import json
import shutil
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractButton, QLabel, QListWidget, QTextEdit, QWidget

from examiner_app.actions.details import parse_scale
from examiner_app.actions.table import ACTIONS
from examiner_app.actions.workspaces import WORKSPACES
from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case


def all_text(window):
    """Everything that can be read or pointed at."""
    shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
    texts = [each.text() for each in shown if isinstance(each, QLabel | QAbstractButton)]
    texts += [each.toPlainText() for each in shown if isinstance(each, QTextEdit)]
    texts += [each.toolTip() for each in shown]
    texts += [each.item(row).text() for each in shown if isinstance(each, QListWidget) for row in range(each.count())]
    texts += [repr(row) for rows in (window.exhibits.known, window.exhibits.questioned) for row in rows.rows.values()]
    return "\n".join([*texts, *map(repr, window.trail.entries.entries if window.trail.isVisible() else ())])


def test_reopening_recomputes_nothing(start, case_file):
    before = case_file.read_bytes()
    with mock.patch("examiner_app.workflow.inference.describe_scan", side_effect=AssertionError):
        user = start(case_file)
        for name in WORKSPACES:
            user.do(name)
    assert user.ranked[0] == "Writer B" and case_file.read_bytes() == before
    assert not user.window.commands.all["examine"].isEnabled()


def test_an_unnamed_case_is_offered_after_a_crash_and_can_be_named(start, scans, tmp_path):
    first = start(scans / "letter.png")
    shutil.copy(first.session.case.path, tmp_path / "as the crash left it")
    path = first.session.case.path
    first.leave()
    shutil.move(tmp_path / "as the crash left it", path)
    user = start()
    user.click(user.window.messages.recover)
    assert [each.name for each in user.contents.questioned] == ["letter.png"]
    with user.choosing(tmp_path / "Case 14"):
        user.do("save")
    assert user.session.case.path == tmp_path / "Case 14.examiner" and "Case 14" in user.window.windowTitle()
    user.leave()
    left = [each for each in (tmp_path / "settings").rglob("*") if each.is_file()]
    assert not [each for each in left if each.name != "preferences.ini" or b"Case 14" in each.read_bytes()]


def test_closing_an_unnamed_case_asks_first(start, scans):
    user = start(scans / "letter.png")
    with user.answering("Cancel"):
        assert not user.window.close()
    assert user.session.case.trail() and user.window.isVisible()


def test_a_file_that_is_no_case_leaves_the_open_one_alone(at_work, tmp_path):
    (tmp_path / "broken.examiner").write_bytes(b"not a database at all" * 40)
    at_work.drop(at_work.window, [tmp_path / "broken.examiner"])
    assert "broken.examiner: This is not an Examiner case" in at_work.window.messages.problem.message.text()
    assert at_work.ranked[0] == "Writer B"


def test_a_case_open_elsewhere_can_be_read_but_not_changed(start, case_file, scans):
    with Case.open(case_file):
        user = start(case_file)
        assert user.window.messages.read_only.isVisible() and user.ranked[0] == "Writer B"
        assert not any(user.window.commands.all[each].isEnabled() for each in ("mask", "enrol", "remove", "blind"))
        user.drop(user.window.exhibits.questioned, [scans / "known"])
        assert "read-only" in user.window.messages.problem.message.text() and len(user.contents.documents) == 7


def test_an_opinion_that_cannot_be_saved_stays_on_screen(at_work):
    at_work.write_opinion("Inconclusive", "Too few capitals.")
    panel = at_work.window.opinions[0]
    with mock.patch.object(Case, "apply", side_effect=CaseError("The disk is full.")):
        at_work.do("save")
    assert at_work.window.messages.problem.isVisible() and panel.reasons.toPlainText() == "Too few capitals."
    at_work.do("save")
    assert at_work.contents.opinions[at_work.session.questioned].reasons == "Too few capitals."


def test_blind_mode_hides_names_and_scores_until_a_view_is_recorded(at_work):
    user, writer = at_work, at_work.key_of("Writer B")
    user.select("Writer B")
    user.do("blind")
    assert user.session.focus.other is None and not user.window.exhibits.known.selected
    user.choose_candidate(0)
    user.click_box(user.page.boxes[3])
    for name in WORKSPACES:
        user.do(name)
        text = all_text(user.window)
        assert not [
            each
            for each in ("Writer A", "Writer B", "Writer C", "B1.png", "score 0", "Lead", "No lead")
            if each in text
        ]
    user.do("report")
    assert "Record your view" in user.window.messages.problem.message.text()
    user.do("page")
    assert user.ranked == ["Hand A", "Hand B", "Hand C"]
    with user.answering(
        "Record and Reveal",
        {"Most similar writer": user.session.visible.aliases[writer], "Your observations": "The g."},
    ):
        user.click(user.window.candidates.record)
    assert user.ranked[0] == "Writer B" and user.contents.views[user.session.questioned].writer == writer
    assert not user.window.commands.all["undo"].isEnabled()


def test_a_collection_is_searched_and_never_changed(start, case_file, write, tmp_path):
    user, before = start(write(tmp_path / "note.png", 3, 88)), case_file.read_bytes()
    user.drop(user.window.exhibits.known, [case_file])
    assert user.ranked[0] == "Writer C (case)"
    user.choose_candidate(0)
    user.pin(user.window.page_workspace.similar.cards[1])
    assert case_file.read_bytes() == before
    case_file.unlink()
    user.session.holdings.refresh()
    user.session.refresh()
    user.do("chart")
    (pin,) = user.contents.pins.values()
    assert user.session.case.has_original(pin.known.original) and len(user.window.chart.pinned.cards) == 2
    assert "cannot be opened" in user.window.candidates.stale.message.text()


@pytest.mark.parametrize("name", ["<b>Doe & Roe", "=SUM(A1) Образец مشتبه"])
def test_a_name_shows_as_typed_everywhere(at_work, name, tmp_path):
    user = at_work
    user.session.edit(edits.rename_writer, user.key_of("Writer B"), name)
    user.session.edit(edits.set_details, reference=name)
    user.choose_candidate(0)
    user.do("pair")
    assert user.ranked[0] == name and name in user.window.windowTitle()
    assert all(
        each.textFormat() == Qt.TextFormat.PlainText for each in user.window.findChildren(QLabel) if name in each.text()
    )
    tips = (
        user.window.exhibits.known.items[user.key_of(name)].toolTip(0),
        user.window.page_workspace.similar.cards[1].toolTip(),
    )
    for tip in tips:
        shown = QTextDocument()
        shown.setHtml(tip)
        assert name in shown.toPlainText()
    for kind in ("csv", "json"):
        with user.choosing(tmp_path / f"out.{kind}"):
            user.do(kind)
    cells = [cell for row in csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) for cell in row]
    assert any(name in cell for cell in cells) and not any(cell.startswith("=") for cell in cells)
    assert name in json.dumps(json.loads((tmp_path / "out.json").read_bytes()), ensure_ascii=False)


def test_the_labs_details_and_scale_carry_over_to_a_new_case(user):
    with user.answering("Save", {"Examiner": "Examiner 1"}):
        user.do("details")
    with user.answering("Save"):
        user.do("scale-wording")
    scale = user.contents.details.scale
    user.do("new")
    assert scale and (user.contents.details.examiner, user.contents.details.scale) == ("Examiner 1", scale)


def test_a_verbal_scale_must_rise_and_end_open():
    assert parse_scale([("100", "limited"), ("1,000", "moderate"), ("", ""), ("", "strong")]) == (
        (2, "limited"),
        (3, "moderate"),
        (None, "strong"),
    )
    for rows in (
        [("100", "a"), ("10", "b"), ("", "c")],
        [("x", "a"), ("", "b")],
        [("10", "a")],
        [("nan", "a"), ("", "b")],
    ):
        with pytest.raises(CaseError):
            parse_scale(rows)


def test_every_action_is_in_a_menu_with_keys_of_its_own(user):
    actions = user.window.commands.all
    keys = [key.toString() for each in actions.values() for key in each.shortcuts()]
    assert len(keys) == len(set(keys)) and all(keys)
    assert [
        name for name in ACTIONS if not any(each.inherits("QMenu") for each in actions[name].associatedObjects())
    ] == []
