"""Drop scans, get ranked writers with overlays."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel

from examiner_app.evidence.results import Outcome
from examiner_app.evidence.wording import OUTCOME_TITLES
from examiner_app.ui import theme


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def assert_overlay_lies_on_the_words(user, name):
    assert user.window.commands.all[name].isChecked()
    shown = pixels(user.page)
    user.do(name)
    tinted = np.abs(shown - pixels(user.page)).max(axis=2) > 12
    on_words = np.zeros_like(tinted)
    for box in user.page.boxes:
        area = user.page.to_view.mapRect(QRectF(*box)).toRect().adjusted(-6, -6, 6, 6)
        on_words[max(area.top(), 0) : area.bottom(), max(area.left(), 0) : area.right()] = True
    assert tinted.sum() > 500 and tinted[on_words].sum() > 0.95 * tinted.sum()


def test_dropped_scans_put_the_right_writer_first_and_draw_an_overlay(user, scans):
    assert user.window.welcome.isVisible()
    user.start_case(scans / "known", scans / "letter.png")
    assert user.ranked[0] == "Writer B" and len(user.ranked) == 3
    assert user.window.candidates.card.title.text().startswith(OUTCOME_TITLES[user.session.result.outcome])
    assert user.session.model.device.name.upper() in user.window.status.device.text()
    assert user.session.model.device.reason in user.window.status.device.toolTip()
    assert user.session.model.device.reason not in user.window.status.device.text(), "using the CPU is not a fault"
    assert not any("%" in each.text() for each in user.window.candidates.findChildren(QLabel))
    assert_overlay_lies_on_the_words(user, "attention")


def test_real_scans_put_the_right_writer_first(user, shared_data, tmp_path):
    for writer in ("030", "035", "040"):
        (tmp_path / "known" / writer).mkdir(parents=True)
        shutil.copy(sorted((shared_data / "test/icdar" / writer).iterdir())[0], tmp_path / "known" / writer)
    user.start_case(tmp_path / "known", sorted((shared_data / "test/icdar/035").iterdir())[1])
    assert user.ranked[0] == "035"
    assert_overlay_lies_on_the_words(user, "attention")


def test_the_sample_opens_ranked_and_marked_as_synthetic(start):
    user = start(sample=True)
    assert user.window.messages.synthetic.isVisible()
    assert user.ranked[0] == "Synthetic writer C"


def test_stage_and_opacity_change_the_overlay(at_work):
    legend, first = at_work.window.page_workspace.legend, pixels(at_work.page)
    assert legend.meaning.text() == at_work.session.model.card.attention_label
    legend.stage.setCurrentIndex(2)
    at_work.wait()
    coarse = pixels(at_work.page)
    legend.opacity.setValue(10)
    assert (first != coarse).any() and pixels(at_work.page).sum() > coarse.sum()


def test_strokes_for_and_against_follow_the_chosen_candidate(at_work):
    at_work.do("evidence")
    balances = []
    for place in (2, 0):
        at_work.choose_candidate(place)
        shown = pixels(at_work.page)
        balances.append((shown[..., 2] - shown[..., 0]).sum())
    assert balances[1] > balances[0], "more of the ink is blue for the right writer"
    assert "Writer B" in at_work.window.page_workspace.legend.meaning.text()
    assert_overlay_lies_on_the_words(at_work, "evidence")


def test_the_cleaned_page_greys_what_was_masked(at_work):
    at_work.do("attention")
    at_work.do("cleaned")
    before = at_work.page.cleaned.levels[0].max(axis=2) < 60
    at_work.draw("mask", (5, 5), (at_work.page.page_size.width // 2, at_work.page.page_size.height - 5))
    after = at_work.page.cleaned.levels[0].max(axis=2) < 60
    assert 0.2 * before.sum() < after.sum() < 0.8 * before.sum()


def test_a_similar_word_leads_back_to_its_page(at_work):
    at_work.choose_candidate(1)
    writer, cards = at_work.session.focus.candidate, at_work.window.page_workspace.similar.cards
    known = [each for each in cards if each.beside]
    assert known and {at_work.contents.documents[each.place.document].writer for each in known} == {writer}
    place = known[0].place
    at_work.click(known[0])
    assert (at_work.page.spot.document, at_work.page.words) == (place.document, [place.box])
    assert at_work.page.rect().contains(at_work.page.to_view.mapRect(QRectF(*place.box)).toRect())
    at_work.click(at_work.window.page_workspace.front.back)
    assert at_work.page.spot.document == at_work.key_of("letter.png")


def test_the_wheel_zooms_about_the_pointer(at_work):
    page, at = at_work.page, QPointF(300, 200)
    under, zoom = page.to_page(at), page.zoom
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(page, QWheelEvent(at, at, QPoint(), QPoint(0, 240), *keys, False))
    at_work.wait(lambda: page.zoom == pytest.approx(zoom * 1.25**2))
    assert (page.to_page(at) - under).manhattanLength() < 1


def test_bad_files_are_named_with_their_cause_and_the_rest_go_on(at_work, write, tmp_path):
    good = write(tmp_path / "more" / "good.png", 1, 77)
    (tmp_path / "more" / "cut & torn.png").write_bytes(good.read_bytes()[:300])
    (tmp_path / "more" / "empty.tif").touch()
    at_work.drop(at_work.window.exhibits.questioned, [tmp_path / "more"])
    listed = at_work.window.messages.files.texts
    assert (
        len(listed) == 2
        and "cut & torn.png: " in listed[0]
        and "empty.tif: " in listed[1]
        and "empty" in listed[1][15:]
    )
    assert at_work.session.questioned == at_work.key_of("good.png") and at_work.ranked[0] == "Writer A"


def test_a_scan_dropped_on_a_writer_joins_the_ranking(at_work, write, tmp_path):
    rows, at = at_work.row(at_work.key_of("Writer B"))
    at_work.drop(rows, [write(tmp_path / "B3.png", 2, 23)], at)
    assert at_work.key_of("B3.png") in at_work.session.result.candidates[0].exemplars
    assert not at_work.window.candidates.stale.isVisible()


def test_loose_scans_among_the_known_ask_for_their_writer(at_work, scans):
    with at_work.answering("Add", {"Writer": "Suspect 4"}):
        at_work.drop(at_work.window.exhibits.enrol_zone, [scans / "letter.png"])
    assert at_work.ranked[-1] == "Suspect 4", "a copy of the questioned page is no evidence"
    shown = at_work.window.candidates.warnings.list
    assert "copy" in shown.toPlainText()
    assert shown.verticalScrollBar().maximum() == 0 or shown.height() == shown.max_height, "a warning is cut short"


def test_cancel_keeps_what_was_done_and_examine_finishes_it(user, scans):
    user.drop(user.window.welcome.known, [scans / "known"], wait=False)
    user.wait(lambda: user.session.case.contents.documents)
    user.click(user.window.status.cancel)
    assert 1 <= len(user.contents.documents) < 6 and not user.window.status.bar.isVisible()
    user.do("examine")
    assert all(user.contents.model_output(each).words for each in user.contents.documents)


def test_a_blank_page_gets_no_ranking(at_work, tmp_path):
    blank = QImage(900, 600, QImage.Format.Format_Grayscale8)
    blank.fill(255)
    blank.save(str(tmp_path / "blank.png"))
    with at_work.choosing(tmp_path / "blank.png"):
        at_work.do("add-questioned")
    assert at_work.session.result.outcome == Outcome.TOO_LITTLE_WRITING
    assert (at_work.window.candidates.card.title.text(), at_work.ranked) == ("Too little writing", [])


def test_both_themes_reach_the_panels(at_work):
    at_work.do("dark")
    dark = np.median(pixels(at_work.window.exhibits))
    at_work.do("light")
    assert dark < 70 and np.median(pixels(at_work.window.exhibits)) > 200 and theme.current() is theme.LIGHT


def test_the_manual_opens_from_the_help_menu(user):
    user.do("manual")
    manual = user.window.manual
    assert manual.isVisible() and "Blind mode" in manual.text.toPlainText()
    manual.contents.setCurrentRow(manual.contents.count() - 1)
    assert manual.text.verticalScrollBar().value() > 0
