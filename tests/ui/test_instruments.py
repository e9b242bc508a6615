"""Magnification, the loupe and navigator, inks, the light box, and the screens."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QLineF, QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from examiner_app.case.figures.measuring import length_mm


def pixels(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def test_true_size_follows_the_calibrated_screen_and_is_remembered(at_work, start):
    user, gauge = at_work, at_work.window.page_workspace.front.gauge
    with user.answering("Save", {"Length": 76}):
        user.do("calibrate")
    user.do("true-size")
    millimetres, on_screen = gauge.bar
    assert user.page.zoom * 300 == pytest.approx(380 / 76 * 25.4, rel=0.001)
    assert on_screen / millimetres == pytest.approx(380 / 76, rel=0.001) and gauge.power.text().startswith("True size")
    user.do("boxes")
    user.leave()
    window = start().window
    assert window.view.pixels_per_inch(window.screen()) == pytest.approx(127) and not window.context.option("boxes")


def test_the_loupe_enlarges_and_the_navigator_moves_the_view(at_work):
    page, (x, y, width, height) = at_work.page, at_work.page.boxes[5]
    before, at = pixels(page), at_work.on_screen(x + width / 2, y + height / 2)
    at_work.do("loupe")
    QTest.mouseMove(page, at)
    rows, columns = np.nonzero((pixels(page) != before).any(axis=2))
    assert len(rows) > 2000 and np.hypot(columns - at.x(), rows - at.y()).max() < 113
    page.zoom_by(6)
    at_work.click(page, QPoint(page.width() - 10, page.height() - 10))
    assert page.in_view.contains(QPointF(page.page_size.width - 5, page.page_size.height - 5))


def test_no_mark_lightens_the_ink(at_work):
    user = at_work
    user.do("attention")
    bare = pixels(user.page)
    user.draw("length", (300, 170), (700, 170))
    user.click_box(user.page.boxes[3])
    for name in ("attention", "habits", "boxes"):
        user.do(name)
    marked = pixels(user.page)
    assert (marked != bare).any(axis=2).sum() > 5000 and (marked <= bare + 1).all()


def test_a_stamp_is_lifted_off_by_clicking_each_ink(user, scans, tmp_path):
    light = np.array(Image.open(scans / "letter.png"))[..., None] / 255
    colour = 245 * light ** np.array([1, 0.9, 0.25])
    colour[150:400, 300:900] *= (0.9, 0.35, 0.4)
    Image.fromarray(colour.astype(np.uint8)).save(tmp_path / "stamped.png")
    user.drop(user.window, [tmp_path / "stamped.png"])
    user.do("boxes")
    user.window.page_workspace.adjust.refresh()
    user.window.page_workspace.adjust.pick.click()
    y, x = np.unravel_index(light[:, 1000:].argmin(), light[:, 1000:, 0].shape)
    bare = next(row for row in range(170, 380) if light[row - 12 : row + 12, 590:610].min() == 1)
    for point in ((x + 1000, y), (600, bare)):
        user.click(user.page, user.on_screen(*point))
    shown, stamp, stroke = pixels(user.page), user.on_screen(600, bare), user.on_screen(x + 1000, y)
    assert shown[stamp.y(), stamp.x()].min() > 240 and shown[stroke.y(), stroke.x()].max() < 180
    assert "colour deconvolution" in user.page.excerpt().adjustment.steps()[0]


@pytest.fixture
def over_a_copy(user, scans, tmp_path):
    """The light box, with a copy of the letter that is turned by 5 degrees and at two thirds of its resolution."""
    (tmp_path / "Copyist").mkdir()
    with Image.open(scans / "letter.png") as letter:
        turned = letter.rotate(5, Image.Resampling.BICUBIC, translate=(60, 20), fillcolor=255)
    turned.resize((turned.width * 2 // 3, turned.height * 2 // 3)).save(
        tmp_path / "Copyist" / "copy.png", dpi=(200, 200)
    )
    user.start_case(tmp_path / "Copyist", scans / "letter.png")
    user.do("light-box")
    return user


def test_the_light_box_aligns_itself_and_the_case_keeps_it(over_a_copy, start):
    user, box = over_a_copy, over_a_copy.window.light_box
    box.blend.setCurrentText("Difference")

    def differing():
        return (np.ptp(pixels(box.canvas), axis=2) > 110).sum()

    apart = differing()
    user.do("align")
    pose = box.canvas.pose
    assert box.turn.value() == pytest.approx(-5, abs=0.2) and pose.size == 1 and differing() < apart / 20
    box.scale.setValue(110)
    assert "NOT AT TRUE SCALE" in box.remark.text()
    user.do("undo")
    assert box.canvas.pose == pose
    user.session.case.save_as(path := user.folder / "kept.examiner")
    again = start(path)
    again.do("light-box")
    assert again.window.light_box.canvas.pose == pose


def test_the_light_box_aligns_by_points_flickers_and_measures(over_a_copy):
    user, box, canvas = over_a_copy, over_a_copy.window.light_box, over_a_copy.window.light_box.canvas
    box.resizing.setChecked(True)
    user.do("points")
    pairs = [(QPointF(200, 200), QPointF(100, 100)), (QPointF(1400, 200), QPointF(1100, 100))]
    for lower, upper in pairs:
        assert canvas.alone == "lower"
        user.click(canvas, canvas.to_view.map(lower).toPoint())
        assert canvas.alone == "upper"
        user.click(canvas, canvas.upper_to_view.map(upper).toPoint())
    assert all(QLineF(canvas.upper_to_lower.map(upper), lower).length() < 4 for lower, upper in pairs)
    assert box.scale.value() == pytest.approx(80, abs=0.5) and len(user.contents.alignments) == 1
    user.do("length")
    user.drag(canvas, *(canvas.to_view.map(QPointF(x, 300)).toPoint() for x in (300, 900)))
    assert length_mm(*canvas.measurements[0].points, canvas.page_size) == pytest.approx(50.8, rel=0.01)
    box.blend.setCurrentText("Flicker")
    first, layer = pixels(canvas), canvas.alone
    user.wait(until=lambda: canvas.alone != layer)
    assert (pixels(canvas) != first).any()


def test_the_view_goes_to_a_second_window_or_the_whole_screen_and_comes_back(at_work):
    user, window = at_work, at_work.window
    size = user.page.size()
    user.do("own-window")
    second = window.bench.screens.second
    assert user.page.window() is second and user.page.isVisible() and window.candidates.isVisible()
    second.activateWindow()
    user.wait(until=second.isActiveWindow)
    QTest.keyClick(user.page, Qt.Key.Key_M)
    assert window.context.option("tool") == "mask"
    second.close()
    user.wait()
    assert user.page.window() is window and user.page.size() == size
    user.do("full-screen")
    assert window.isFullScreen() and user.page.width() == window.width()
    user.do("full-screen")
    assert not window.context.folded and window.exhibits.isVisible()


def test_a_small_screen_at_a_large_scaling_holds_the_window_and_shows_where_the_tools_went(at_work):
    window = at_work.window
    window.resize(910, 465)
    for name in ("page", "pair", "light-box", "chart", "measurements", "figures", "page"):
        at_work.do(name)
        assert window.size().toTuple() == (910, 465)
    more = window.page_workspace.tools.findChild(QToolButton, "qt_toolbar_ext_button")
    assert more.isVisible() and more.toolTip() == "More tools"
    assert "Overlays" in [each.text() for each in more.menu().actions()]


def test_a_tall_page_opens_large_enough_to_read(user, write, tmp_path):
    user.window.resize(1366, 700)
    user.drop(user.window, [write(tmp_path / "tall.png", 1, 1, lines=13)])
    assert user.page.zoom * 1700 > 0.9 * user.page.width() and user.page.in_view.top() == 0


def test_no_two_actions_share_a_key(user):
    keys = Counter(key.toString() for each in user.window.commands.all.values() for key in each.shortcuts())
    assert keys.most_common(1)[0][1] == 1, keys.most_common(3)


def test_recent_cases_are_listed_only_when_asked_for_and_can_be_erased(at_work, start, case_file):
    settings, recent = at_work.folder / "settings" / "preferences.ini", at_work.window.bench.recent
    recent.refresh()
    (keep,) = (each for each in recent.actions() if each.text())
    assert not keep.isChecked()
    keep.trigger()
    at_work.leave()
    user = start()
    recent = user.window.bench.recent
    recent.refresh()
    recent.actions()[0].trigger()
    user.wait()
    assert user.session.case.path == case_file
    recent.actions()[-1].trigger()
    user.leave()
    assert case_file.name not in settings.read_text()


def test_the_arrow_keys_move_among_the_charts_words_and_tab_leaves_them(at_work):
    chart = at_work.window.chart
    at_work.do("chart")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_Tab):
        QTest.keyClick(at_work.window.focusWidget(), key)
        at_work.wait()
    assert chart.picker.cards[2].lit and not chart.picker.isAncestorOf(at_work.window.focusWidget())
    chart.matches.cards[0].setFocus()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_P):
        QTest.keyClick(at_work.window.focusWidget(), key)
    assert [each.known for each in at_work.contents.pins.values()] == [chart.matches.cards[5].place]


def test_whatever_the_tab_key_reaches_is_ringed(at_work):
    window, rows = at_work.window, at_work.window.exhibits.questioned
    window.exhibits.add_questioned.setFocus()
    before = pixels(rows)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
    assert rows.hasFocus() and (pixels(rows)[-1] != before[-1]).any(axis=1).mean() > 0.9
    QTest.keyClick(rows, Qt.Key.Key_Tab)
    assert (pixels(rows)[-1] == before[-1]).all()
