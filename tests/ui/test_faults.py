"""What the window does when the program itself goes wrong, and its check of itself."""

import sys
import threading
from unittest import mock

import pytest
from PySide6.QtWidgets import QApplication

from examiner_app.ui.error_reporter import ErrorReporter
from examiner_app.ui.panels.candidates import ROWS_PER_BATCH, CandidateList, CandidateRow

SECRET = "Suspect in case 4711"


def fail():
    try:
        {}[SECRET]
    except KeyError as error:
        error.add_note(SECRET)
        raise OSError(2, SECRET, f"/cases/{SECRET}.examiner") from error


@pytest.fixture
def faults(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    made = ErrorReporter(tmp_path / "data" / "errors.log")
    with mock.patch("faulthandler.enable"):
        made.watch()
    yield made
    if made.dialog:
        made.dialog.close()


def test_an_error_in_the_windows_work_shows_a_dialog_and_logs_nothing_of_the_case(at_work, faults):
    at_work.session.jobs.work("Failing", lambda task: fail())
    at_work.wait(lambda: faults.dialog)
    logged = faults.log.read_text()
    assert faults.dialog.isVisible() and str(faults.log) in faults.dialog.text()
    assert "FileNotFoundError" in logged and "KeyError" in logged and ".fail:" in logged
    assert "4711" not in logged + faults.dialog.detailedText()


def test_an_error_that_repeats_on_other_threads_is_logged_once(faults):
    for _ in range(3):
        thread = threading.Thread(target=fail)
        thread.start()
        thread.join()
    QApplication.processEvents()
    assert faults.dialog.isVisible() and faults.log.read_text().count("FileNotFoundError") == 1


def test_the_dialog_shows_even_if_the_log_cannot_be_written(qapp, tmp_path):
    (tmp_path / "file").touch()
    faults = ErrorReporter(tmp_path / "file" / "errors.log")
    faults.report(ValueError())
    QApplication.processEvents()
    assert "errors.log" not in faults.dialog.text() and faults.dialog.close()


def test_the_help_menu_runs_the_self_check(at_work):
    at_work.do("self_check")
    dialog = at_work.window.self_check
    assert dialog.passed.isVisible() and not dialog.failed.isVisible()
    assert at_work.session.model.sha256 in dialog.text.toPlainText()


def test_a_long_ranking_can_be_scrolled_to_its_end(qtbot):
    qtbot.addWidget(view := CandidateList())
    view.show()
    view.show_lines([CandidateRow(str(number), f"Writer {number}") for number in range(2 * ROWS_PER_BATCH + 7)])
    assert view.count() == ROWS_PER_BATCH
    for _ in range(3):
        QApplication.processEvents()
        view.scrollToBottom()
    assert view.item(view.count() - 1).text() == f"Writer {2 * ROWS_PER_BATCH + 6}"
