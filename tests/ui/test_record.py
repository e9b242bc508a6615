"""The record, the review and the report: three kinds of case from scans to an issued report, on a small screen."""

import itertools
import json
import sqlite3
from contextlib import closing, contextmanager

import docx
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QLineEdit, QPlainTextEdit, QTableView, QTreeView, QWidget

from examiner_app.actions.workspaces import WORKSPACES
from examiner_app.case import edits, review
from examiner_app.case.edits import page_edits
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions
from examiner_app.case.findings.worksheet import USUAL_GRADES
from examiner_app.case.records import Measurement
from examiner_app.case.records.bench import Excerpt, Figure
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.review import signing
from examiner_app.case.verify import verify
from examiner_app.cli.main import main

SCREEN = 1366, 700
"""What is left of 1366 by 768 beside a title bar and a task bar."""
STRONGLY, INCONCLUSIVE, AGAINST = USUAL_GRADES[1], USUAL_GRADES[4], USUAL_GRADES[7]
NAMED = {"Case reference": "Case 14", "Examiner": "Examiner 1"}


def pages_of(path):
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def missing(text, *expected):
    return [each for each in expected if each not in text]


def press(*keys):
    for each in keys:
        target = QApplication.activePopupWidget() or QApplication.focusWidget() or QApplication.activeWindow()
        QTest.keySequence(target, QKeySequence(each))
        QTest.qWait(1)


def type_in(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def tab_to(name):
    for _ in range(80):
        widget = QApplication.focusWidget()
        if widget and name in (widget.accessibleName(), getattr(widget, "text", str)()):
            return
        press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


@contextmanager
def dialogs(*steps):
    """Each step works the next dialog that opens, and closes it."""
    waiting, failures, timer = list(steps), [], QTimer(interval=10)

    def work():
        if dialog := QApplication.activeModalWidget():
            timer.stop()
            try:
                dialog.activateWindow()
                QTest.qWait(20)
                assert dialog.width() <= SCREEN[0] and dialog.height() <= SCREEN[1]
                waiting.pop(0)(dialog)
                assert not dialog.isVisible()
            except Exception as error:
                failures.append(error)
                dialog.reject()
            dialog.parentWidget().window().activateWindow()
            timer.start()

    timer.timeout.connect(work)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
    if failures:
        raise failures[0]
    assert not waiting


def enter(dialog):
    press("Return")


def on_screen(widget):
    """All the text that a window shows, or offers in a list."""
    texts = []
    for each in (child for child in widget.findChildren(QWidget) if child.isVisible()):
        if isinstance(each, QLabel | QLineEdit):
            texts.append(each.text())
        elif isinstance(each, QPlainTextEdit):
            texts.append(each.toPlainText())
        elif isinstance(each, QComboBox) and each.accessibleName() != "Conclusion":
            texts += map(each.itemText, range(each.count()))
        elif callable(getattr(each, "model", None)) and (model := each.model()) and not isinstance(each, QComboBox):
            columns = model.columnCount() if isinstance(each, QTableView | QTreeView) else 1
            texts += [str(model.index(r, c).data()) for r in range(model.rowCount()) for c in range(columns)]
    return "\n".join(texts)


def conclude(user, conclusion, reasons, limitations="", **marks):
    user.do("opinion")
    panel = next(each for each in user.window.opinions if each.isVisible())
    for line, mark in marks.items():
        user.click(panel.steps, panel.steps.tabRect(0).center())
        QTest.keyClicks(panel.worksheet.marks[line], mark[0])
    user.click(panel.steps, panel.steps.tabRect(1).center())
    panel.conclusion.setCurrentIndex(panel.conclusion.findText(conclusion))
    QTest.keyClicks(panel.reasons, reasons)
    QTest.keyClicks(panel.limitations, limitations)
    panel.save()
    return panel


def issue(user, name, fields=None):
    with user.choosing(user.folder / "saved.examiner"):
        user.do("save")
    with user.choosing(path := user.folder / name), user.answering("Issue", fields):
        user.do("issue")
    return pages_of(path)


def a_threatening_letter(user, suspects, letter, author, look=lambda name, widget: None):
    user.window.resize(*SCREEN)
    user.start_case(suspects, letter)
    with user.answering("Save", NAMED | {"Request": "Did any of the twelve suspects write the letter?"}):
        user.do("details")
    Image.new("RGB", (300, 100), "navy").save(user.folder / "logo.png")
    letterhead = {"Laboratory": "Document laboratory", "Address": "1 Court Road", "Logo": "Choose a picture…"}
    with user.choosing(user.folder / "logo.png"), user.answering("Save", letterhead):
        user.do("letterhead")
    assert user.ranked[0] == author and len(user.ranked) == 12

    user.choose_candidate(0)
    marks = {"original": "no", "enough": "yes", "slant": "similar", "spacing": "different"}
    panel = conclude(user, STRONGLY, "Letter forms agree.", "One exemplar only.", **marks)
    look("opinion", user.window)
    user.window.side_tabs.setCurrentIndex(0)
    user.choose_candidate(1)
    conclude(user, AGAINST, "The construction of most letters differs.")
    user.click(panel.same_for_rest)
    assert len(user.contents.opinions) == 12 and not panel.same_for_rest.isVisible()
    assert user.window.height() == SCREEN[1]

    def choose_sections(preview):
        user.wait(lambda: preview.sheets.drawn)
        look("preview", preview)
        whole, paper = preview.sheets.count, preview.sheets.drawn[0]
        assert paper.height() / paper.width() == pytest.approx(297 / 210, 0.01)
        preview.sections.findItems("Annex: Audit trail", Qt.MatchFlag.MatchExactly)[0].setCheckState(
            Qt.CheckState.Unchecked
        )
        user.wait(lambda: preview.sheets.count < whole)
        tab_to("For Word…")
        press("Space")

    with user.choosing(user.folder / "letter.docx"), dialogs(choose_sections):
        user.do("preview")
    assert docx.Document(user.folder / "letter.docx").tables and user.contents.details.left_out == ("trail",)
    front, *rest = issue(user, "letter.pdf")
    expected = (
        "1 Court Road",
        "Did any of the twelve",
        f"{author} {STRONGLY}",
        AGAINST,
        "One exemplar only.",
        "Number 1",
    )
    assert not missing(front, *expected, "examined in the original", *user.ranked)
    assert "Signature and date" in " ".join(rest)
    assert not missing(" ".join(rest), "Spacing Different", "Letter forms agree.", f"Lead: {author}", "leave out")


def test_a_threatening_letter_and_twelve_suspects_to_an_issued_report(user, write, tmp_path):
    for number in range(1, 13):
        write(tmp_path / "suspects" / f"Suspect {number}" / "request.png", number, number)
    a_threatening_letter(user, tmp_path / "suspects", write(tmp_path / "letter.png", 7, 50, lines=5), "Suspect 7")


def a_series(user, folder, late, look=lambda name, widget: None):
    user.window.resize(*SCREEN)
    user.drop(user.window.welcome.questioned, [folder])
    with user.answering("Save", NAMED):
        user.do("details")
    user.do("series")
    user.click(user.window.series.confirm)
    user.do("opinion")
    QTest.keyClick(user.window.opinions[1].parties, Qt.Key.Key_Down)
    panel = conclude(user, STRONGLY, "Group 1 is by one hand.", "I examined no other group.")
    group = [user.session.name(key) for key in user.window.series.groups[0].documents]
    look("series", user.window)
    front, *rest = issue(user, "series 1.pdf")
    assert not missing(
        front, *group, "One another", STRONGLY, "no other group", "No opinion is given on"
    ) and "Confirmed by the examiner" in " ".join(rest)

    user.drop(user.window.exhibits.questioned, [late])
    assert user.window.messages.overtaken.isVisible() and not panel.moved_on.isVisible()
    user.session.edit(page_edits.mask_region, user.key_of(group[0]), 0, (0, 0, 20, 20))
    user.wait()
    user.do("examine")
    look("series changed", user.window)
    user.click(panel.reaffirm)
    front, *rest = issue(user, "series 2.pdf", {"Why it replaces report 1": "One more letter arrived."})
    assert not missing(front, "Number 2", "replaces report 1", "One more letter arrived.")
    assert opinions.EVIDENCE_CHANGED not in front and not user.window.messages.overtaken.isVisible()
    assert "Group 1 is by one hand." in " ".join(rest) and late.name in " ".join(rest)

    with user.choosing(user.folder / "copy.examiner"), user.answering("Continue"):
        user.do("hand-over")
    with user.choosing(user.folder / "copy.examiner"):
        user.do("open")
    assert user.window.messages.copy.isVisible() and not user.session.needs_examining
    assert len(user.contents.issued) == 2 and not verify(user.session.case.path).problems


def test_a_series_of_letters_is_reported_again_when_another_arrives(user, write, tmp_path):
    for number, writer in enumerate([1, 1, 2, 3], 1):
        write(tmp_path / "letters" / f"{number}.png", writer, number)
    a_series(user, tmp_path / "letters", write(tmp_path / "late.png", 1, 11))


def a_review(user, path, author, look=lambda name, widget: None):
    """By keyboard alone. The case at `path` has been examined."""
    with Case.open(path) as case:
        letter, lead = case.contents.questioned[0].id, case.contents.writer_named(author).id
        case.apply(edits.set_details(case.contents, reference="Case 14", examiner="Examiner 1"))
        case.apply(edits.write_opinion(case.contents, letter, STRONGLY, "The g is telling.", lead))
        secrets = [
            STRONGLY,
            "telling",
            "Lead",
            f"{case.contents.rankings[letter].candidates[0].score:.2f}",
            "likelihood ratio",
            *(e.name for e in case.contents.writers.values()),
        ]
    user.window.resize(*SCREEN)

    def name_the_reviewer(dialog):
        type_in("Examiner 2")
        look("start", dialog)
        press("Return")

    with user.choosing(path), dialogs(name_the_reviewer):
        press("Alt+F", "V")
    user.wait()
    assert [each for each in secrets if each in on_screen(user.window)] == []
    press("Ctrl+1", "Ctrl+P")
    assert "under blind review" in user.window.messages.problem.message.text()
    assert main(["identify", "--known", str(path), "letter.png"]) == 2

    press("Ctrl+R", *["Down"] * (list(user.session.visible.aliases).index(lead) + 1), "Tab", "Left")
    for line, mark in (("Originals", "y"), ("Slant", "s"), ("Spacing", "d")):
        tab_to(line)
        type_in(mark)
    press("Return")
    type_in("Wider in the letter")
    user.wait()
    look("worksheet", user.window)
    press("Ctrl+R", "Tab", "Right")
    tab_to("Conclusion")
    press(*["Down"] * (USUAL_GRADES.index(INCONCLUSIVE) + 1), "Tab")
    type_in("The spacing is unexplained.")
    assert [each for each in secrets if each in on_screen(user.window)] == []

    def sign(dialog):
        assert not missing(on_screen(dialog), author, "The g is telling.", "unexplained", "Differ by 3 steps")
        look("compare", dialog)
        tab_to("Remarks")
        type_in("Discussed. The difference stands.")
        press("Ctrl+Return")

    with dialogs(enter, sign, sign):
        press("Alt+R", "F")
    user.wait()
    assert author in on_screen(user.window) and not signing.unsigned_examiners(
        user.contents, review.latest_review(user.contents)
    )
    assert not user.session.history.undo_title

    def read(preview):
        user.wait(lambda: preview.sheets.drawn)
        tab_to("Issue…")
        press("Space")

    with user.choosing(user.folder / "review.pdf"), dialogs(read, enter):
        press("Ctrl+Shift+P")
    user.wait()
    front, *rest = pages_of(user.folder / "review.pdf")
    assert not missing(front, "Reviewed by Examiner 2", "reached a different conclusion: “Inconclusive”")
    assert not missing(
        " ".join(rest),
        "Examiner 2 Reviewer. Approved the review without a key",
        "This report is signed on paper.",
        "(shown as Hand ",
        "Wider in the letter",
        "The difference stands.",
        "Finish blind review",
    )


def test_a_review_by_keyboard_alone(user, case_file):
    a_review(user, case_file, "Writer B")


def test_no_workspace_shows_a_reviewer_the_first_examiner_s_work_or_the_program_s_result(at_work):
    user, letter = at_work, at_work.session.questioned
    user.session.edit(edits.set_details, examiner="Examiner 1")
    user.session.edit(
        edits.add_measurement, Measurement(document=letter, page=0, points=[(9, 9), (99, 9)], note="Telling")
    )
    excerpt = Excerpt(document=letter, original=user.contents.exhibit_of(letter).sha256, page=0, box=(9, 9, 300, 200))
    user.session.commit(Change("Add figure", "Telling", (Step(None, Figure(excerpts=[excerpt], caption="Telling")),)))
    user.session.edit(edits.describe_exhibit, letter, name="", style="", notes="Telling")
    user.choose_candidate(0)
    conclude(user, STRONGLY, "Telling")

    def shown():
        texts = []
        for workspace, side in itertools.product(WORKSPACES, (0, 1)):
            user.window.context.go_to(workspace)
            user.window.side_tabs.setCurrentIndex(side)
            user.wait()
            texts.append(on_screen(user.window))
        user.select("letter.png")
        with user.answering(
            "Cancel", look=lambda dialog: texts.extend(e.toPlainText() for e in dialog.findChildren(QPlainTextEdit))
        ):
            user.do("exhibit")
        return [each for each in secrets if each in "\n".join(texts)]

    secrets = [
        "Telling",
        STRONGLY,
        "Writer B",
        "B1.png",
        "Lead",
        f"score {user.session.result.candidates[0].score:.2f}",
        "support for",
        "(likelihood ratio",
    ]
    assert shown() == secrets
    with user.answering("Start the Review", {"Reviewer": "Examiner 2"}):
        user.do("send-for-review")
    assert user.session.focus.candidate is None and not user.session.history.undo_title
    user.session.look_at(chosen=user.key_of("Writer B"))
    assert shown() == []
    with user.answering("Abandon"):
        user.do("abandon-review")
    assert "1 earlier or abandoned review" in user.report()


def test_a_will_in_two_files_gets_one_result(at_work, write, tmp_path):
    user = at_work
    user.drop(user.window.exhibits.questioned, [write(tmp_path / "page 2.png", 2, 98)])
    user.draw("mask", (10, 10), (400, 200))
    user.do("link")
    parts = [user.contents.exhibit_of(each.id).sha256 for each in user.contents.questioned]
    words = sum(each.words for each in user.contents.rankings.values())
    user.window.exhibits.questioned.selectAll()
    with user.answering("Join", {"Name": "The will"}):
        user.do("join")
    (will,) = user.contents.questioned
    assert (will.pages, list(will.edits), user.session.result.words) == ((0, 1), [1], words)
    text = user.report()
    assert not missing(text, *parts, "Lead: Writer B", "joined 2 files") and text.count("Lead: ") == 2, (
        "Once in the statement and once in the annex."
    )
    assert "not in any group" not in text and "later removed" not in text
    user.do("undo"), user.do("undo")
    assert len(user.contents.questioned) == 2


def test_a_laboratory_s_own_scale_is_offered_and_exported(at_work):
    with at_work.answering("Save", {"Grades": "Wrote it\nCannot say\nDid not write it"}):
        at_work.do("grades")
    at_work.choose_candidate(0)
    conclude(at_work, "Cannot say", "")
    with at_work.choosing(path := at_work.folder / "out.json"):
        at_work.do("json")
    exported = json.loads(path.read_bytes())
    assert exported["opinions"][0]["conclusion"] == exported["case"]["grades"][1] == "Cannot say"


def test_an_altered_case_shows_no_lead_as_sound_and_says_in_words_what_differs(start, case_file):
    with closing(sqlite3.connect(case_file)) as connection, connection:
        connection.execute("UPDATE records SET body = replace(body, 'Writer B', 'Writer Z')")
    window = start(case_file).window
    assert "The record of Writer Z differs" in window.messages.altered.message.text()
    assert window.candidates.card.title.text() == "Do not rely on this result"
