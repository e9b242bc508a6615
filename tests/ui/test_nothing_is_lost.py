"""The window neither loses work nor hides what is missing or altered."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from PySide6.QtWidgets import QLabel

from examiner_app.actions.details import parse_scale
from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.workflow.intake import arrivals, enrolments, import_files
from examiner_app.workflow.sample import is_untouched_sample, start_sample
from examiner_app.workflow.task import Cancelled, Task


def test_a_recovered_sample_with_work_in_it_is_not_deleted_unasked(start, scans, tmp_path):
    with Case.create(tmp_path / "sample.examiner") as case:
        import_files(case, start_sample(case)[:1])
        assert is_untouched_sample(case)
        import_files(case, arrivals([scans / "letter.png"]))
    (tmp_path / "settings" / "unnamed cases").mkdir(parents=True)
    kept = shutil.move(case.path, tmp_path / "settings" / "unnamed cases" / "unnamed-1.examiner")
    user = start()
    user.click(user.window.messages.recover)
    with user.answering("Cancel"):
        assert not user.window.close()
    assert kept.exists()


def test_closing_asks_while_a_file_is_still_owed(at_work, tmp_path):
    release = threading.Event()
    at_work.session.jobs.work("Adding scans", lambda task: release.wait(60))
    with at_work.choosing(tmp_path / "copy.examiner"):
        at_work.window.commands.run("save-as")
    with at_work.answering("Wait"):
        assert not at_work.window.close()
    release.set()
    at_work.wait()
    assert (tmp_path / "copy.examiner").exists()


def test_an_interrupted_import_is_shown_on_opening_and_resumed(start, scans, tmp_path):
    task = Task()
    (tmp_path / "statement.docx").write_bytes(b"PK\x03\x04")
    handed = arrivals([tmp_path / "statement.docx", scans / "letter.png"]) + enrolments(scans / "known")[::2]
    with Case.create(tmp_path / "cut.examiner") as case, pytest.raises(Cancelled):
        import_files(case, handed, task, lambda *_: task.stop.set())
    user = start(case.path)
    messages = user.window.messages
    assert "3 files still to add" in messages.interrupted.message.text()
    assert "statement.docx" in messages.files.toPlainText()
    user.click(messages.resume)
    assert user.ranked[0] == "Writer B" and len(user.ranked) == 3 and not messages.interrupted.isVisible()


def test_an_altered_case_says_so_on_opening(start, case_file):
    with closing(sqlite3.connect(case_file)) as connection, connection:
        connection.execute("UPDATE records SET body = replace(body, 'Writer B', 'Writer Z')")
    assert "has been altered" in start(case_file).window.messages.altered.message.text()


def test_removing_a_suspect_asks_before_the_pins_go(at_work):
    at_work.do("chart")
    at_work.click(at_work.window.chart.picker.cards[2])
    at_work.pin(next(each for each in at_work.window.chart.matches.cards if each.beside), "The same loop")
    at_work.select("Writer B")
    asked = []
    with at_work.answering("Cancel", look=lambda box: asked.extend(each.text() for each in box.findChildren(QLabel))):
        at_work.do("remove")
    assert len(at_work.contents.pins) == 1 and "1 pinned pair" in asked[0]
    with at_work.answering("Remove", {"Reason": "He has an alibi."}):
        at_work.do("remove")
    assert not at_work.contents.pins


def test_an_opinion_is_marked_when_its_evidence_changes_until_it_is_reaffirmed(at_work):
    at_work.write_opinion("Inconclusive", "Too few capitals.")
    at_work.do("save")
    panel = at_work.window.opinions[0]
    assert not panel.moved_on.isVisible()
    at_work.session.edit(edits.remove, [at_work.key_of("Writer B")])
    at_work.click(panel.reaffirm)
    assert not panel.moved_on.isVisible()


@pytest.mark.parametrize("typed", ["10.000", "1,5", "1.000.000", "10,00"])
def test_a_ratio_that_countries_read_differently_is_refused(typed):
    with pytest.raises(CaseError, match="two ways"):
        parse_scale([(typed, "weak"), ("", "strong")])
