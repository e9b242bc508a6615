"""Searching the writing and correcting its transcript, in the window."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.verify import verify
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryPiece


def pieces(gallery):
    return [(row, each) for row, each in enumerate(gallery.items) if isinstance(each, GalleryPiece)]


def headings(gallery):
    return [each for each in gallery.items if isinstance(each, GalleryHeading) and each.large]


def rows(user):
    return charts.rows_of(user.contents, user.window.letters.chart.chart)


def search(user, text):
    user.do("find")
    QTest.keyClicks(user.window.letters.search.text, text)
    user.wait()
    return user.window.letters.search.gallery


def correct(user, word, text):
    gallery = user.window.letters.transcript.gallery
    gallery.go_to(pieces(gallery)[word][0])
    QTest.keyClicks(gallery, text[0])
    QTest.keyClicks(user.window.focusWidget(), text[1:])
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Return)
    user.wait()


def test_a_search_is_grouped_and_each_hit_is_a_click_from_its_page(at_work):
    gallery = search(at_work, "e")
    assert [each.title for each in headings(gallery)][:2] == ["letter.png", "Writer B"]
    row, piece = pieces(gallery)[1]
    at_work.click(gallery.viewport(), gallery.frame_of(row).center())
    assert (
        at_work.window.context.workspace is WorkspaceId.SIDE_BY_SIDE
        and at_work.session.front.word == piece.occurrence.place.box
    )


def test_a_word_on_the_page_is_searched_for_by_example(at_work):
    word = max(at_work.page.all_boxes, key=lambda box: box[2])
    at_work.click_box(word)
    at_work.do("find-alike")
    best = pieces(at_work.window.letters.search.gallery)[0][1].occurrence.place
    assert best.document == at_work.session.questioned and np.abs(np.subtract(best.box, word)).max() < 12


def test_corrections_are_audited_undone_and_kept(start, case_file):
    user = start(case_file)
    view = user.window.letters.transcript
    user.do("transcript")
    machine = pieces(view.gallery)[1][1].caption
    correct(user, 1, "<b>Quiz")
    (entry,) = [each for each in user.session.case.trail() if each.action == "Correct word"]
    assert "<b>Quiz" in entry.summary
    assert [each.occurrence.corrected for _, each in pieces(view.gallery)[:3]] == [False, True, False]
    before, edge = view.boxes.columns.copy(), view.boxes.to_view.map(QPointF(view.boxes.columns[3, 0], 20)).toPoint()
    user.drag(view.boxes, edge, edge + QPointF(9, 0).toPoint())
    assert (view.boxes.columns - before)[[2, 3], [1, 0]].min() > 2
    user.do("undo")
    assert np.allclose(view.boxes.columns, before)
    user.do("undo")
    assert pieces(view.gallery)[1][1].caption == machine
    user.do("redo")
    entries = len(user.session.case.trail())
    user.leave()
    again = start(case_file)
    assert [each.occurrence.corrected for _, each in pieces(search(again, "quiz")) if not each.doubtful] == [True]
    assert len(again.session.case.trail()) == entries and not verify(case_file).problems


def test_a_wrong_transcript_is_refused_and_a_right_one_is_one_step(at_work):
    user, view = at_work, at_work.window.letters.transcript
    user.do("transcript")
    with user.answering(
        "Align", {"Transcript": "Zwölf Boxkämpfer jagen Viktor quer über den großen Sylter Deich " * 3}
    ):
        user.do("paste-transcript")
    assert not user.contents.corrections
    with user.answering("Align", {"Transcript": view.transcript.letters.text}):
        user.do("paste-transcript")
    assert all(each.occurrence.corrected for _, each in pieces(view.gallery))
    user.do("undo")
    assert not user.contents.corrections


def test_blind_mode_shows_no_name_order_or_finding(at_work):
    user, letters = at_work, at_work.window.letters
    user.do("letter-chart")
    user.click(letters.chart.approve)
    assert "range" in letters.chart.summary.text()
    user.do("blind")
    gallery = search(user, "the")
    titles = [each.title for each in headings(gallery)]
    assert titles[1:] == sorted(titles[1:]) and all(each.startswith("Hand ") for each in titles[1:])
    user.session.look_at(chosen=user.key_of("Writer B"))
    user.do("letter-chart")
    user.click(letters.chart.approve)
    shown = [letters.chart.summary.text(), letters.chart.writer.currentText()]
    for view in (gallery, letters.chart.gallery):
        shown += [view.model().index(row).data(Qt.ItemDataRole.ToolTipRole) for row in range(len(view.items))]
    assert not [each for each in shown if "Writer " in each or "range" in each or "B1" in each]


def test_a_file_that_is_no_reader_is_refused(at_work, scans):
    with at_work.choosing(scans / "letter.png"):
        at_work.do("reader")
    assert not at_work.window.preferences.text("reader") and pieces(search(at_work, "e"))


def test_what_the_chart_shows_becomes_a_figure_that_can_take_arrows(at_work):
    at_work.do("letter-chart")
    with at_work.answering("Add"):
        at_work.do("add-figure")
    (figure,) = at_work.contents.figures.values()
    first = rows(at_work)[0]
    assert {each.document for each in figure.excerpts} >= {
        first.questioned.shown[0].place.document,
        first.known.shown[0].place.document,
    }
