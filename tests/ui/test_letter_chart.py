"""From a dropped letter to a report with a letter chart that the examiner has checked."""

import shutil
from pathlib import Path
from unittest import mock

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from examiner_app.case import edits
from examiner_app.case.edits import letter_edits
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.verify import verify
from examiner_app.letters.corrections import make_correction
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryPiece

Key = Qt.Key


def rows(user):
    return charts.rows_of(user.contents, user.window.letters.chart.chart)


def press(user, key, wanted=None):
    """Press a key in the chart, on the first item for which `wanted` is true."""
    gallery = user.window.letters.chart.gallery
    if wanted:
        gallery.go_to(next(at for at, item in enumerate(gallery.items) if wanted(item)))
    QTest.keyClick(gallery, key)
    user.wait()


def cut(found):
    return lambda item: isinstance(item, GalleryPiece) and item.occurrence.place == found.place


def heading(row):
    return lambda item: isinstance(item, GalleryHeading) and item.key == row.id


def approve_all(user):
    """Press the space bar, without waiting for the program, often enough to pass every row."""
    for _ in range(3 * len(rows(user))):
        QTest.keyClick(user.window.letters.chart.gallery, Key.Key_Space)
    user.wait()


def retype(user, index, text):
    word = make_correction(user.window.letters.texts.of(user.session.questioned), index, text)
    user.session.edit(letter_edits.correct_words, user.session.questioned, [word])
    user.wait()


def test_nothing_is_judged_or_printed_until_it_is_approved(at_work):
    user, view = at_work, at_work.window.letters.chart
    user.do("letter-chart")
    assert view.writer.currentText() == "Writer B" and len(rows(user)) == 12
    assert {(row.approved, row.within) for row in rows(user)} == {(False, None)}
    assert charts.unchecked(user.contents) == [
        "The letter chart of letter.png and Writer B has 12 rows that are not approved, and will not be printed."
    ]
    text = user.report()
    assert "approved none of its rows" in text and "the writer's range" not in text and "shown of" not in text
    press(user, Key.Key_Space)
    assert [row.finding is not None for row in rows(user)] == [True] + [False] * 11
    assert view.gallery.current.key == rows(user)[1].id
    text = user.report()
    assert text.count("shown of") == 2 and "has not approved these rows" in text
    user.do("undo")
    assert not rows(user)[0].approved


def test_the_report_counts_what_was_struck_out_and_gives_each_cut_s_source(at_work):
    user = at_work
    user.do("letter-chart")
    first, second = rows(user)[:2]
    press(user, Key.Key_Delete, cut(first.known.shown[0]))
    press(user, Key.Key_Delete, heading(second))
    press(user, Key.Key_Space, heading(first))
    approve_all(user)
    user.do("letter-chart")
    assert [row.approved for row in rows(user)] == [True, False] + [True] * 10 and not charts.unchecked(user.contents)
    assert sum(row.finding is True for row in rows(user)) > 3 * sum(row.finding is False for row in rows(user))
    assert rows(user)[0].known.shown == first.known.shown[1:]
    text = user.report()
    assert charts.count_text(rows(user)[0].known) in text and "1 struck out" in text
    assert f"The examiner left out this row and its {second.known.found} picture" in text
    assert "Within the writer's range" in text and "never added up" in text
    labels = charts.source_labels(user.contents, [first.questioned.shown[0], first.known.shown[0]])
    assert f"{next(iter(labels.values()))} is letter.png" in text and not verify(user.session.case.path).problems


def test_each_cut_names_its_exhibit_and_word(at_work):
    user, gallery = at_work, at_work.window.letters.chart.gallery
    user.do("letter-chart")
    for at, piece in ((at, item) for at, item in enumerate(gallery.items) if isinstance(item, GalleryPiece)):
        found, transcript = piece.occurrence, user.window.letters.texts.of(piece.occurrence.place.document)
        line = sorted({word.line for word in transcript.words})[found.line - 1]
        index = [index for index, word in enumerate(transcript.words) if word.line == line][found.word - 1]
        word = transcript.letters_of(index).text
        assert piece.caption.endswith(f" · {word}") and user.contents.letter_rows[piece.key].text in word
        tip = gallery.model().index(at).data(Qt.ItemDataRole.AccessibleTextRole)
        assert f"{user.contents.name(found.place.document)}, page 1, line {found.line}, word {found.word}" in tip


def test_a_doubtful_cut_is_held_back_until_it_is_accepted(at_work):
    user, view = at_work, at_work.window.letters.chart
    user.do("letter-chart")
    transcript = user.window.letters.texts.of(user.session.questioned)
    retype(user, max(range(len(transcript.words)), key=lambda at: transcript.words[at].box[2]), "zzqqzz")
    view.add_row("qq", False)
    user.wait()
    row = rows(user)[-1]
    (found,) = row.questioned.occurrences
    assert charts.count_text(row.questioned) == "0 shown of 1 found, 1 held back as doubtful"
    assert not any(map(cut(found), view.gallery.items))
    press(user, Key.Key_Space, heading(row))
    assert not rows(user)[-1].approved
    view.held_back.setChecked(True)
    press(user, Key.Key_Delete, cut(found))
    user.click(view.approve)
    user.do("letter-chart")
    assert rows(user)[-1].approved and len(rows(user)[-1].questioned.shown) == 1


def test_a_row_loses_its_approval_when_its_cuts_change_and_only_then(at_work):
    user, view = at_work, at_work.window.letters.chart
    user.session.look_at(chosen=user.key_of("Writer C"))
    user.do("letter-chart")
    approve_all(user)
    assert sum(row.finding is False for row in rows(user)) > len(rows(user)) / 2 and not view.stale.isVisible()
    place = rows(user)[0].questioned.shown[0].place
    retype(user, user.window.letters.texts.of(place.document).word_at(place.page, place.box), "7")
    assert charts.unchecked(user.contents) == ["The letter chart of letter.png and Writer C is out of date."]
    assert view.stale.isVisible() and charts.LETTER_CHART_OUT_OF_DATE in user.report()
    user.do("letter-chart")
    first, *others = rows(user)
    assert (first.approved, first.within) == (False, None) and sum(row.approved for row in others) > 6
    assert not view.stale.isVisible() and "7" in view.chart.lacking and "7" in view.summary.text()
    assert "cannot be compared" not in user.report()
    user.session.edit(edits.remove, [user.key_of("C1.png")], "It was enrolled by mistake.")
    kept = {row.id for row in others if {each.place.document for each in row.known.shown} == {user.key_of("C2.png")}}
    assert {row.id for row in user.contents.letter_rows.values() if row.approved} <= kept


def test_a_badly_read_page_asks_for_a_transcript(start, case_file):
    with mock.patch("examiner_app.letters.transcript.Transcript.confidence", return_value=0.3):
        user = start(case_file)
        view = user.window.letters.chart
        user.do("letter-chart")
        assert view.poor.isVisible() and view._badly_read()[0] == user.session.questioned
        user.click(view.approve)
        assert "error rates for reading and for comparing letter forms do not apply" in user.report()
        with user.answering(
            "Align", {"Transcript": user.window.letters.texts.of(user.session.questioned).letters.text}
        ):
            user.click(view.paste)
        assert user.contents.corrections and user.session.questioned not in view._badly_read()


def test_two_questioned_documents_are_charted_but_not_judged(at_work, write, tmp_path):
    user, view = at_work, at_work.window.letters.chart
    user.drop(user.window.exhibits.questioned, [write(tmp_path / "second.png", 2, 77)])
    user.do("letter-chart")
    view.writer.setCurrentText("Questioned: letter.png")
    view.writer.activated.emit(view.writer.currentIndex())
    user.click(view.fill_button)
    user.click(view.approve)
    row = rows(user)[0]
    assert row.approved and row.finding is None
    assert {each.place.document for each in row.known.shown} == {user.key_of("letter.png")}
    assert "second.png, compared with letter.png" in user.report()


def test_a_released_chart_is_filled_again_and_approved(start, tmp_path):
    released = Path(__file__).parents[1] / "released"
    shutil.copytree(released / "format-2-collection", tmp_path / "format-2-collection")
    user = start(shutil.copyfile(released / "format-2.examiner", tmp_path / "old.examiner"))
    (chart,) = user.contents.letter_charts.values()
    user.session.show_document(chart.document)
    user.session.look_at(chosen=chart.writer)
    user.do("letter-chart")
    assert not any(row.approved for row in rows(user))
    user.click(user.window.letters.chart.approve)
    assert rows(user)[0].approved and all(each.line for each in rows(user)[0].questioned.shown)
