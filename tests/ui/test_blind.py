"""Blind mode and blind review: what the panels are given, and what the window shows."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QWidget

from examiner_app import ui
from examiner_app.actions.visible import HIDDEN_TEXT, Redactor
from examiner_app.actions.workspaces import WORKSPACES
from examiner_app.case import blind, edits, review
from examiner_app.case.figures.excerpts import excerpt_of
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import FEATURES
from examiner_app.case.records import Measurement, Observation, Opinion, Pin, WordPlace
from examiner_app.case.records.bench import Arrow, Figure
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.letters import LetterChart, LetterRow
from examiner_app.ui.bench.figure_preview import FigurePreview
from examiner_app.ui.page.page_canvas import PageCanvas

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


NAME = "Writer B"


def text_on_screen(window):
    """Every text that a visible widget shows, or gives as a tooltip or to a screen reader."""
    found = []
    for widget in (each for each in window.findChildren(QWidget) if each.isVisible()):
        found += [widget.property(name) for name in ("text", "plainText", "currentText", "toolTip", "accessibleName")]
        if isinstance(widget, QAbstractItemView | QComboBox):
            found += model_text(widget.model(), QModelIndex())
        if isinstance(widget, FigurePreview) and widget.shown:
            found += [repr(widget.shown.figure), *(getattr(each, "text", "") for each in widget.shown.strips)]
        if isinstance(widget, PageCanvas):
            found += [each.note for each in widget.measurements]
    return "\n".join(each for each in found if isinstance(each, str))


def model_text(model, parent):
    found = []
    for row in range(model.rowCount(parent)):
        index = model.index(row, 0, parent)
        found += [index.data(role) for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole)]
        if model.inherits("QTreeModel"):
            found += [model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())]
            found += model_text(model, index)
    return found


def text_of_every_workspace(user):
    window, found = user.window, []
    for workspace in WORKSPACES:
        user.do(workspace)
        for side, step in ((0, 0), (1, 0), (1, 1)):
            window.side_tabs.setCurrentIndex(side)
            window.opinions[0].steps.setCurrentIndex(step)
            user.wait()
            found.append(text_on_screen(window))
    return "\n".join(found)


def plant_name(user):
    """Write a writer's name into each kind of text that an examiner types, and return those texts."""
    session, letter, exemplar = user.session, user.session.questioned, user.key_of("B1.png")
    kinds = "caption arrow pin measurement letters conclusion reasons limitations worksheet"
    texts = {kind: f"The {kind} text names {NAME}" for kind in kinds.split()}
    quad = (9, 9), (59, 9), (59, 29), (9, 29)
    questioned, known = (
        WordPlace(document=key, original=user.contents.exhibit_of(key).sha256, page=0, box=(9, 9, 50, 20), quad=quad)
        for key in (letter, exemplar)
    )
    excerpt = excerpt_of(
        user.contents, letter, 0, (9, 9, 300, 90), arrows=[Arrow(number=1, tail=(20, 20), tip=(60, 50))]
    )
    chart = LetterChart(document=letter, writer=user.key_of(NAME), writer_label=NAME)
    records = (
        Figure(excerpts=(excerpt,), caption=texts["caption"], notes={1: texts["arrow"]}),
        Pin(questioned=questioned, known=known, note=texts["pin"]),
        Measurement(document=letter, page=0, points=((9, 9), (90, 9)), note=texts["measurement"]),
        chart,
        LetterRow(chart=chart.id, text="g", note=texts["letters"]),
        Opinion(
            subject=letter,
            worksheet={next(iter(FEATURES)): Observation(mark="similar", note=texts["worksheet"])},
            **{field: texts[field] for field in ("conclusion", "reasons", "limitations")},
        ),
    )
    assert session.commit(Change("Plant names", "", tuple(Step(None, each) for each in records)))
    return texts


def test_no_widget_shows_a_name_from_a_caption_note_or_opinion(at_work):
    texts = plant_name(at_work)
    shown = text_of_every_workspace(at_work)
    assert [each for each in texts.values() if each not in shown] == []
    at_work.do("blind")
    shown = text_of_every_workspace(at_work)
    assert [each for each in shown.splitlines() if NAME in each] == [] and HIDDEN_TEXT in shown
    assert NAME not in repr(at_work.session.visible)


def test_hidden_text_survives_edits_and_text_typed_blind_stays_in_view(at_work):
    user, panel, texts = at_work, at_work.window.opinions[0], plant_name(at_work)
    user.session.edit(opinions.write, user.session.questioned, [None], limitations="")
    user.do("blind")
    user.do("opinion")
    assert panel.reasons.isReadOnly() and panel.reasons.toPlainText() == HIDDEN_TEXT
    QTest.keyClicks(panel.limitations, "Perhaps Writer C")
    panel.save()
    assert not panel.limitations.isReadOnly() and panel.limitations.toPlainText() == "Perhaps Writer C"
    (opinion,) = user.contents.opinions.values()
    assert opinion.free_texts() == {"Perhaps Writer C", texts["conclusion"], texts["reasons"], texts["worksheet"]}


def test_the_unredacted_case_is_read_only_by_the_session_and_by_code_that_makes_edits():
    folder = Path(ui.__file__).parent
    sources = {each.relative_to(folder).as_posix(): each.read_text("utf-8") for each in folder.rglob("*.py")}
    readers = {
        name for name, text in sources.items() if re.search(r"\.unredacted|snapshot\.contents|\._source\b(?!\()", text)
    }
    assert readers == {"session.py", "letters/chart.py", "letters/chart_jobs.py", "page/tools.py", "page/word_card.py"}
