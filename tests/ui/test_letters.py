"""From a dropped letter to a report with a letter chart, without typing a transcript."""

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


def test_one_action_fills_the_chart_and_the_report_counts_what_was_struck_out(at_work):
    user, view = at_work, at_work.window.letters.chart
    user.do("letter-chart")
    assert view.writer.currentText() == "Writer B" and len(rows(user)) >= 10
    assert sum(row.within is True for row in rows(user)) > 3 * sum(row.within is False for row in rows(user))
    first, second = rows(user)[:2]
    view.gallery.go_to(pieces(view.gallery)[0][0])
    QTest.keyClick(view.gallery, Qt.Key.Key_Delete)
    user.wait()
    view.gallery.go_to(view.gallery.items.index(headings(view.gallery)[1]))
    user.click(view.strike)
    user.do("letter-chart")
    found = first.questioned.found
    assert charts.count_text(rows(user)[0].questioned) == f"{found - 1} shown of {found} found, 1 struck out"
    text = user.report()
    assert f"{found - 1} shown of {found} found, 1 struck out" in text and "automatic text recognition" in text
    assert f"The examiner left out this row, with {second.known.found} occurrence" in text
    assert text.index("Outside the writer's range") < text.index("Within the writer's range")
    assert "never added up" in text and "rows, by" in text


def test_a_stranger_s_forms_differ_and_the_chart_says_when_it_is_out_of_date(at_work):
    user, view = at_work, at_work.window.letters.chart
    user.session.look_at(chosen=user.key_of("Writer C"))
    user.do("letter-chart")
    assert sum(row.within is False for row in rows(user)) > len(rows(user)) / 2 and not view.stale.isVisible()
    user.do("transcript")
    correct(user, 0, "Xylophone")
    assert charts.LETTER_CHART_OUT_OF_DATE in user.report()
    user.do("letter-chart")
    assert not view.stale.isVisible() and "X" in view.chart.lacking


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
    user.do("blind")
    gallery = search(user, "the")
    titles = [each.title for each in headings(gallery)]
    assert titles[1:] == sorted(titles[1:]) and all(each.startswith("Hand ") for each in titles[1:])
    user.session.look_at(chosen=user.key_of("Writer B"))
    user.do("letter-chart")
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
