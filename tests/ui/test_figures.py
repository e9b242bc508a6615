"""From a view to an exhibit, in the window."""

import threading

import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from examiner_app.bench.habits import Habit
from examiner_app.case.edits import page_edits
from examiner_app.case.figures.excerpts import ExcerptRenderer
from examiner_app.case.verify import verify
from examiner_training.synthetic import write_page

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def press(user, *keys, modifier=Modifier.NoModifier):
    """A text is typed."""
    for key in keys:
        (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(user.window.focusWidget(), key, modifier)
        user.wait()


def point_at(user, excerpt, across, down):
    preview = user.window.bench.figures.preview
    area = preview.shown.placed[excerpt].area
    user.click(
        preview,
        preview.paper_to_view.map(area.topLeft() + QPointF(area.width() * across, area.height() * down)).toPoint(),
    )


def test_a_disputed_will_goes_from_scans_to_exhibits_on_a_small_screen(user, write, tmp_path):
    window, figures = user.window, user.window.bench.figures
    window.resize(1366, 700)
    for seed in (1, 2, 3):
        write(tmp_path / "Testator" / f"letter {seed}.png", 5, seed)
    body, witnesses = write_page(5, 60, lines=4, width=1700), write_page(8, 61, lines=1, width=1700)
    Image.fromarray(np.vstack([body.pixels, witnesses.pixels])).save(tmp_path / "will.png")
    user.start_case(tmp_path / "Testator", tmp_path / "will.png")
    for name, number in (("Testator", "K1"), ("will.png", "Q1")):
        user.select(name)
        with user.answering("Save", {"Number them from": number, "Resolution": "As given below", "Style": "Cursive"}):
            user.do("describe-many")

    user.do("lasso")
    top, bottom = len(body.pixels), user.page.page_size.height
    QTest.mousePress(user.page, Qt.MouseButton.LeftButton, pos=user.on_screen(5, top))
    for corner in ((1690, top), (1690, bottom), (5, bottom)):
        QTest.mouseMove(user.page, user.on_screen(*corner))
    QTest.mouseRelease(user.page, Qt.MouseButton.LeftButton, pos=user.on_screen(5, bottom))
    user.wait()
    user.do("examine")
    assert user.session.result.words == pytest.approx(len(body.words), abs=2)

    user.do("length")
    window.page_workspace.legend.advice.name.setCurrentText("Left margin")
    for name in ("letter 1.png", "letter 2.png", "will.png"):
        user.session.show_document(user.key_of(name))
        user.wait()
        user.drag(user.page, user.on_screen(0, 170), user.on_screen(min(box[0] for box in user.page.boxes), 170))
    user.do("select")
    with user.answering("Add", {"Caption": "The will as examined", "In the report": "A plate, on a page of its own"}):
        user.do("add-figure")

    user.do("measurements")
    measures, known = (
        window.bench.measurements.measures,
        [each.id for each in user.contents.exemplars[user.key_of("Testator")]],
    )
    assert [each.name for each in measures.quantities] == [*Habit, "Left margin"]
    slant, height = measures.quantities[:2]
    assert measures.spread([user.session.questioned], slant).mean == pytest.approx(
        measures.spread(known, slant).mean, abs=3
    )
    assert measures.spread(known, height).mean == pytest.approx(35 / 300 * 25.4, rel=0.12)
    table = window.bench.measurements.table
    table.setCurrentItem(table.topLevelItem(0), 1)
    QTest.keyClick(table, Key.Key_Return)
    user.wait()
    assert window.context.workspace == "page" and {
        habit for habit, _ in user.page.guides.marks(window.context.option("habits"))
    } == {Habit.SLANT}
    user.do("habits")

    user.do("pair")
    user.click(window.page_workspace.similar.cards[1])
    user.do("new-chart")
    for pane in window.page_workspace.panes.values():
        user.click(pane.page, pane.page.to_view.map(QRectF(*pane.page.spot.word).center()).toPoint())
    user.click(window.page_workspace.legend.advice.open_chart)
    press(user, "a")
    point_at(user, 0, 0.3, 0.5)
    press(user, "The same open bowl", Key.Key_Return)
    point_at(user, 1, 0.3, 0.5)
    point_at(user, 1, 0.7, 0.5)
    assert [[arrow.number for arrow in each.arrows] for each in figures.figure.excerpts] == [[1], [1, 2]]
    figures.form.caption.setFocus()
    press(user, "One word in both")

    user.do("light-box")
    user.do("align")
    with user.answering("Add", {"Caption": "One word over the other"}):
        user.do("add-figure")
    user.write_opinion("Inconclusive", "The known writing is years older.")
    text = user.report()
    expected = ["Plate 1. The will as examined", "Figure 2. One word in both", "The same open bowl", "Left margin"]
    expected += ["Figure 3. One word over the other", "aligned by the program, at true scale", "Letter height"]
    assert [each for each in (*expected, "K3 · letter 3.png", "drew a freehand mask") if each not in text] == []
    assert window.size().toTuple() == (1366, 700) and not verify(user.session.case.path).problems


def test_masking_measuring_and_charting_need_no_mouse(at_work):
    user, figures = at_work, at_work.window.bench.figures
    right, down, space = Key.Key_Right, Key.Key_Down, Key.Key_Space
    user.do("length")
    press(user, space, right, right, right, space)
    (start, end), zoom = user.page.measurements[0].points, user.page.zoom
    assert np.subtract(end, start) * zoom == pytest.approx((24, 0), abs=0.2)
    user.do("lasso")
    press(user, space, down, down, right, right, space)
    user.do("excerpt")
    for _ in range(2):
        press(user, space)
        press(user, right, down, modifier=Modifier.ControlModifier)
        press(user, space)
    assert len(user.page.edits.shapes) == 1
    press(user, Key.Key_Escape)
    press(user, Key.Key_Left, modifier=Modifier.ControlModifier)
    for fields in ({"Name": "Gap"}, {}):
        with user.answering("Save", fields):
            user.do("name-measurement")
    assert user.page.measurements[0].note == "Gap"
    press(user, Key.Key_Left, modifier=Modifier.ControlModifier)
    user.do("delete")
    assert not user.page.edits.shapes and user.page.measurements
    press(user, right, modifier=Modifier.ControlModifier)
    press(user, right, modifier=Modifier.ControlModifier | Modifier.ShiftModifier)
    assert user.page.words == user.page.boxes[:2]

    user.do("figures")
    first, second = figures.figure.excerpts
    press(user, right, modifier=Modifier.ControlModifier)
    press(user, right, modifier=Modifier.AltModifier)
    assert figures.figure.excerpts == (second, first)
    press(user, "a")
    figures.preview.pointer = figures.preview.to_page(
        figures.preview.paper_to_view.map(figures.preview.shown.placed[0].area.center())
    )
    press(user, space, "A hook", Key.Key_Return, Key.Key_Escape)
    assert figures.figure.notes == {1: "A hook"}
    press(user, right, right, modifier=Modifier.ControlModifier)
    press(user, Key.Key_Delete)
    assert not figures.figure.numbers


def test_a_view_is_copied_and_saved_with_its_scale_and_the_trail_knows(at_work, tmp_path):
    user = at_work
    user.do("copy-view")
    copied = QApplication.clipboard().image()
    with user.choosing(tmp_path / "view.png"):
        user.do("save-view")
    with Image.open(tmp_path / "view.png") as saved:
        assert saved.size == copied.size().toTuple() and saved.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert np.abs(np.array(saved, int) - np.array(ImageQt.fromqimage(copied).convert("RGB"))).mean() < 0.1
    assert user.session.case.trail()[-1].action == "Write image" and not user.contents.figures
    user.do("measurements")
    user.do("copy-view")
    assert QApplication.clipboard().image().size() == user.window.bench.measurements.size()


def test_a_figure_keeps_the_models_overlay_and_goes_with_its_writer_after_asking(at_work):
    user = at_work
    user.choose_candidate(0)
    user.do("evidence")
    with user.answering("Add"):
        user.do("add-figure")
    ((excerpt,),) = (each.excerpts for each in user.contents.figures.values())
    pixels = ExcerptRenderer(user.session.holdings, user.contents).cut(excerpt).pixels.astype(int)
    assert (pixels[..., 2] > pixels[..., 0] + 40).sum() > 1000 and not excerpt.word_boxes
    user.select("Writer B")
    asked = []
    with user.answering(
        "Remove",
        {"Reason": "An alibi."},
        look=lambda box: asked.extend(each.text() for each in box.findChildren(QLabel)),
    ):
        user.do("remove")
    assert "1 figure" in " ".join(asked) and not user.contents.figures


def test_blind_mode_holds_in_figures_and_measurements(at_work, tmp_path):
    user, bench = at_work, at_work.window.bench
    user.do("chart")
    user.click(user.window.chart.picker.cards[2])
    with user.answering("Add"):
        user.do("add-figure")
    user.do("blind")
    user.do("figures")
    words = " ".join(getattr(each, "text", "") for each in bench.figures.preview.shown.strips)
    assert "The program offered (b), (c), (d), (e), (g)" in words
    assert "Hand A" in words and "Writer" not in words and "B1.png" not in words
    user.do("measurements")
    table = bench.measurements.table
    assert [table.topLevelItem(at).text(0)[:6] for at in (1, 2, 3)] == ["Hand A", "Hand B", "Hand C"]
    with user.choosing(tmp_path / "out.csv"):
        user.do("export-measurements")
    assert not (tmp_path / "out.csv").exists() and user.window.messages.problem.isVisible()


def test_a_read_only_case_is_aligned_and_copied_but_not_changed(at_work, start):
    with at_work.answering("Add"):
        at_work.do("add-figure")
    second, entries = start(at_work.session.case.path), len(at_work.session.case.trail())
    second.do("light-box")
    second.do("align")
    assert second.window.light_box.canvas.pose.method == "by the program"
    second.do("figures")
    second.do("copy-view")
    figures = second.window.bench.figures
    assert figures.preview.shown and not figures.arrows.isEnabled() and not figures.form.isEnabled()
    assert not second.window.messages.problem.isVisible() and len(second.session.case.trail()) == entries


def test_an_arrow_in_a_third_region_starts_a_new_number_and_takes_every_key_typed(at_work):
    user, figures = at_work, at_work.window.bench.figures
    user.do("new-chart")
    for box in user.page.all_boxes[:4]:
        user.click_box(box)
    user.do("figures")
    press(user, "a")
    for excerpt, note in enumerate(["A hook", "", "A loop"]):
        point_at(user, excerpt, 0.5, 0.5)
        press(user, note, Key.Key_Return)
    figures.number.setValue(1)
    point_at(user, 3, 0.5, 0.5)
    press(user, ", as here", Key.Key_Return)
    assert [[arrow.number for arrow in each.arrows] for each in figures.figure.excerpts] == [[1], [1], [2], [1]]
    assert figures.figure.notes == {1: "A hook, as here", 2: "A loop"}


def test_f5_counts_while_the_words_are_still_being_found_after_a_mask(at_work):
    user, held = at_work, threading.Event()
    user.session.jobs.work("Finding the words", lambda task: held.wait(60))
    user.session.edit(page_edits.mask_region, user.session.questioned, 0, user.page.all_boxes[0])
    assert user.session.jobs.busy and user.session.ranking_is_out_of_date(user.session.questioned)
    QTest.keyClick(user.window, Key.Key_F5)
    held.set()
    user.wait()
    assert not user.session.ranking_is_out_of_date(user.session.questioned)
