"""Keys go where the examiner expects, and the page gets the screen."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def press(keys):
    QTest.keyClicks(QApplication.focusWidget(), keys)


def test_keys_stop_going_into_the_opinion_when_another_view_is_chosen(at_work):
    at_work.write_opinion("Inconclusive", "Too few capitals.")
    at_work.window.opinions[0].reasons.setFocus()
    views = at_work.window.area.navigation.views[0]
    at_work.click(views, views.tabRect(1).center())
    press("bf")
    at_work.do("save")
    assert [each.reasons for each in at_work.contents.opinions.values()] == ["Too few capitals."]


def test_a_word_is_pinned_and_annotated_by_keyboard(at_work):
    at_work.do("chart")
    at_work.window.chart.picker.cards[2].setFocus()
    press(" ")
    at_work.wait()
    at_work.window.chart.matches.cards[0].setFocus()
    press("p")
    at_work.wait()
    press("Same loop")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    at_work.wait()
    assert [each.note for each in at_work.contents.pins.values()] == ["Same loop"]


def test_a_form_takes_typing_at_once_and_enter_saves_it(at_work):
    def type_and_enter():
        field = QApplication.activeModalWidget().focusWidget()
        QTest.keyClicks(field, "Q 7")
        QTest.keyClick(field, Qt.Key.Key_Return)

    at_work.select("letter.png")
    for action in ("exhibit", "details"):
        QTimer.singleShot(50, type_and_enter)
        at_work.do(action)
    assert at_work.contents.exhibit_of(at_work.session.questioned).number == at_work.contents.details.reference == "Q 7"


def test_an_edit_that_is_undone_at_once_leaves_the_document_examined(at_work):
    at_work.click_box(at_work.page.boxes[0])
    for action in ("delete", "undo"):
        at_work.window.commands.all[action].trigger()
    at_work.wait()
    assert not at_work.session.needs_examining


def test_a_complaint_goes_once_something_has_worked(at_work):
    at_work.window.context.show_error("That box is too small.")
    at_work.draw("mask", (5, 5), (200, 60))
    assert not at_work.window.messages.problem.isVisible()


def test_the_light_box_keeps_each_pair_s_alignment(at_work):
    at_work.choose_candidate(0)
    at_work.do("light-box")
    box, first = at_work.window.light_box, at_work.session.focus.other
    box.canvas.slide(QPointF(33, 44))
    box.turn.setValue(2.5)
    pose = box.canvas.pose
    at_work.choose_candidate(1)
    assert box.turn.value() == 0
    at_work.session.show(first)
    at_work.wait()
    assert box.canvas.pose == pose and box.turn.value() == 2.5


def test_panels_fold_away_and_stay_so(at_work, start):
    at_work.window.resize(1366, 700)
    at_work.wait()
    for action in ("exhibits-panel", "results-panel", "similar-panel"):
        at_work.do(action)
    assert at_work.window.height() == 700 and at_work.page.width() > 1300 and at_work.page.height() > 430
    at_work.leave()
    assert start().window.context.folded == {"exhibits", "results", "similar"}


def test_blind_mode_hides_the_folders_of_files_that_were_not_added(at_work, tmp_path):
    (tmp_path / "Müller").mkdir()
    (tmp_path / "Müller" / "scan.png").write_bytes(b"")
    at_work.drop(at_work.window.exhibits.questioned, [tmp_path / "Müller" / "scan.png"])
    assert "Müller" in at_work.window.messages.files.toPlainText()
    at_work.do("blind")
    assert "Müller" not in at_work.window.messages.files.toPlainText()
