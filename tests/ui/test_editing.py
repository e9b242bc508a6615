"""Edits made with the mouse and the menus, and their undoing."""

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from examiner_app.case.figures.measuring import angle_degrees, length_mm
from examiner_app.case.verify import verify

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_word_boxes_are_added_deleted_resized_split_and_merged(at_work):
    user, page = at_work, at_work.page
    found = page.boxes
    first, second = found[:2]
    user.click_box(first)
    user.click_box(second, CONTROL)
    user.do("merge")
    (merged,) = set(page.boxes) - set(found)
    assert len(page.boxes) == len(found) - 1 and merged[2] > first[2] + second[2]

    user.do("split")
    user.click(page, user.on_screen((first[0] + first[2] + second[0]) / 2, merged[1] + merged[3] / 2))
    user.do("select")
    assert len(page.boxes) == len(found) and merged not in page.boxes

    x, y, width, height = box = page.boxes[1]
    user.click_box(box)
    user.drag(page, user.on_screen(x + width, y + height), user.on_screen(x + width + 20, y + height + 30))
    assert page.boxes[1] == pytest.approx((x, y, width + 20, height + 30), abs=3)

    QTest.keyClick(page, Qt.Key.Key_Delete)
    user.wait()
    assert user.contents.model_output(user.session.questioned).words == len(page.boxes) == len(found) - 1

    user.draw("add-word", (x, y), (x + width, y + height))
    assert user.contents.model_output(user.session.questioned).words == len(found)
    for _ in range(5):
        user.do("undo")
    assert page.boxes == found and page.edits.words is None
    assert not user.window.candidates.stale.isVisible(), "the first result holds again"
    user.do("redo")
    assert merged in page.boxes and not verify(user.session.case.path).problems


def test_an_edit_marks_the_result_out_of_date_and_changes_it_only_when_asked(at_work):
    user, before = at_work, at_work.session.result
    user.draw("mask", (5, 5), (user.page.page_size.width // 3, user.page.page_size.height - 5))
    assert user.contents.model_output(before.subject).words < before.words
    assert user.session.result == before and user.window.candidates.stale.isVisible()
    user.click(user.window.candidates.again)
    assert user.session.result.words < before.words and not user.window.candidates.stale.isVisible()
    assert user.session.case.history(before.subject)[-2:] == [before, user.session.result]
    user.click(user.page, user.on_screen(12, 12))
    user.do("delete")
    assert user.page.edits.masks == ()


def test_a_region_becomes_a_document_of_its_own(at_work):
    user, whole = at_work, at_work.session.result.words
    cut = min(word.box[1] for word in user.page.found.lines[2].words)
    user.draw("separate", (2, cut), (user.page.page_size.width - 2, user.page.page_size.height - 2))
    counts = [user.contents.model_output(each.id).words for each in user.contents.questioned]
    assert len(counts) == 2 and min(counts) > 3 and sum(counts) == pytest.approx(whole, abs=4)


def test_pages_become_a_document_of_their_own(user, scans, tmp_path):
    pages = [Image.open(scans / name) for name in ("letter.png", "known/Writer A/A1.png")]
    pages[0].save(tmp_path / "two.tif", save_all=True, append_images=pages[1:])
    user.drop(user.window, [tmp_path / "two.tif"])
    user.do("next")
    with user.answering("Separate"):
        user.do("separate-pages")
    assert [each.pages for each in user.contents.questioned] == [(0,), (1,)]
    assert all(user.contents.model_output(each.id).words for each in user.contents.questioned)


def test_rotation_turns_the_view_and_never_the_original(at_work):
    user, sha = at_work, at_work.contents.exhibit_of(at_work.session.questioned).sha256
    with user.answering("Save", {"Anticlockwise": 180}):
        user.do("rotate")
    assert user.page.found.rotation % 360 == pytest.approx(180)
    assert user.on_screen(0, 0).x() > user.on_screen(500, 0).x()
    assert user.contents.exhibit_of(user.session.questioned).sha256 == sha


def test_lengths_and_angles_follow_the_scale(at_work):
    user, page = at_work, at_work.page
    user.draw("length", (100, 100), (700, 100))
    user.do("angle")
    for point in ((900, 300), (600, 300), (800, 100)):
        user.click(page, user.on_screen(*point))
    with user.answering("Save", {"Resolution": "From a known length on the page…"}):
        user.do("set-scale")
    with user.answering("Save", {"Length": 25.4}):
        user.drag(page, user.on_screen(100, 200), user.on_screen(700, 200))
    length, angle = page.measurements
    assert page.page_size.resolution == pytest.approx((600, 600), rel=0.01)
    assert length_mm(*length.points, page.page_size) == pytest.approx(25.4, rel=0.01)
    assert angle_degrees(*angle.points, page.page_size) == pytest.approx(45, abs=1)
    assert not user.window.candidates.stale.isVisible()


def test_writers_are_renamed_and_merged_and_exemplars_moved(at_work):
    user, start = at_work, at_work.contents
    user.select("Writer A")
    problems = []
    with user.answering("Rename", {"Name or code": "Writer B"}, look=lambda form: problems.append(form.isVisible())):
        user.do("rename")
    assert problems == [True], "a name that is taken keeps the form open"
    with user.answering("Rename", {"Name or code": "Suspect 1"}):
        user.do("rename")
    assert "Suspect 1" in user.ranked and not user.window.candidates.stale.isVisible()
    user.select("A1.png")
    assert user.page.spot.document == user.key_of("A1.png")
    with user.answering("Move", {"Move to": "Writer C"}):
        user.do("move")
    assert len(user.contents.exemplars[user.key_of("Writer C")]) == 3 and user.window.candidates.stale.isVisible()
    user.select("Suspect 1")
    with user.answering("Merge", {"Merge into": "Writer C"}):
        user.do("merge-writers")
    user.select("Writer B")
    with user.answering("Remove", {"Reason": "He has an alibi."}):
        QTest.keyClick(user.window.exhibits.known, Qt.Key.Key_Delete)
    assert [len(each) for each in user.contents.exemplars.values()] == [4]
    for _ in range(4):
        user.do("undo")
    assert (user.contents.writers, user.contents.documents) == (start.writers, start.documents)


def test_a_whole_import_is_undone_at_once(at_work, write, tmp_path):
    for seed in (1, 2):
        write(tmp_path / "Writer D" / f"D{seed}.png", 4, seed)
    at_work.drop(at_work.window.exhibits.enrol_zone, [tmp_path / "Writer D"])
    assert len(at_work.contents.exemplars[at_work.key_of("Writer D")]) == 2
    with at_work.answering("Undo", {"Reason": "The folder belongs to another case."}):
        at_work.do("undo")
    assert len(at_work.contents.writers) == 3 and len(at_work.contents.documents) == 7


def test_side_by_side_zoom_and_pan_are_linked_until_unlinked(at_work):
    at_work.choose_candidate(0)
    at_work.do("pair")
    left, right = (pane.page for pane in at_work.window.page_workspace.panes.values())
    assert left.isVisible() and right.isVisible() and left.zoom == pytest.approx(right.zoom)
    left.zoom_by(3)
    at_work.drag(left, QPoint(200, 200), QPoint(120, 180))
    assert left.zoom == pytest.approx(right.zoom) and left.centre == right.centre and left.centre.x() > 0
    at_work.do("linked")
    left.zoom_by(2)
    assert left.zoom == pytest.approx(2 * right.zoom)


def test_the_light_box_says_when_it_is_not_at_true_scale(at_work, scans, tmp_path):
    Image.open(scans / "letter.png").crop((0, 0, 900, 300)).save(tmp_path / "photo.png")
    at_work.drop(at_work.window, [tmp_path / "photo.png"])
    at_work.choose_candidate(0)
    at_work.do("light-box")
    box = at_work.window.light_box
    assert "photo.png" in box.unscaled.message.text()
    with at_work.answering("Save", {"Across": 150}):
        at_work.click(box.set_scale)
    assert not box.unscaled.isVisible() and box.canvas.true_scale == pytest.approx(0.5, rel=0.01)


def test_adjusting_the_view_changes_nothing_in_the_case(at_work):
    before, entries = at_work.page.grab().toImage(), len(at_work.session.case.trail())
    adjust = at_work.window.page_workspace.adjust
    adjust.brightness.setValue(-60)
    adjust.channel.setCurrentText("Red")
    assert at_work.page.grab().toImage() != before
    adjust.reset()
    assert at_work.page.grab().toImage() == before and len(at_work.session.case.trail()) == entries
