"""Three kinds of case, each from scans to report without leaving the window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QLineF, QPoint, QPointF, Qt

from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.case.records import SERIES
from examiner_app.case.verify import verify
from examiner_app.ui.panels.matrix import CELL_SIZE
from examiner_training.synthetic import write_page

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_a_threatening_letter_and_twelve_suspects(user, write, tmp_path):
    for number in range(1, 13):
        write(
            tmp_path / "suspects" / f"Suspect {number}" / "request.png", number, number, lines=1 if number == 9 else 4
        )
    letter = np.pad(write_page(7, 50, lines=5, width=1700).pixels, ((260, 0), (0, 0)), mode="edge")
    letter[30:230, 1400:1620] = np.random.default_rng(0).integers(0, 255, (20, 22)).repeat(10, 0).repeat(10, 1)
    Image.fromarray(letter).save(tmp_path / "letter.png")

    user.drop(user.window.welcome.questioned, [tmp_path / "letter.png"])
    with user.answering("Save", {"Exhibit number": "Q-17", "Original or copy": "Original"}):
        user.click(user.window.page_workspace.front.details)
    user.draw("mask", (1380, 15), (1650, 250))
    user.click_box(user.page.boxes[-1])
    user.do("delete")
    user.drop(user.window.exhibits.known, [tmp_path / "suspects"])
    assert "little known writing" in user.window.exhibits.known.rows[user.key_of("Suspect 9")].warning
    assert user.ranked[0] == "Suspect 7" and len(user.ranked) == 12

    user.do("chart")
    user.click(user.window.chart.picker.cards[2])
    known = [each for each in user.window.chart.matches.cards if each.beside]
    leader, rival = known[0], known[4]
    user.pin(leader, "The same open bowl")
    user.pin(rival, "Another construction")
    writers = [user.contents.documents[each.known.document].writer for each in user.contents.pins.values()]
    assert [user.session.name(each) for each in writers] == user.ranked[:2]
    user.click(user.window.chart.pinned.cards[1])
    assert user.window.context.workspace is WorkspaceId.SIDE_BY_SIDE and user.page.words == [leader.place.box]

    user.write_opinion("The findings support the same writer", "Letter forms agree.")
    text = user.report()
    expected = ["Q-17", "The same open bowl", "Letter forms agree.", "Mask region", "Examiner 1"]
    expected += [f"Suspect {number}" for number in range(1, 13)]
    assert [each for each in expected if each not in text] == []
    assert user.session.case.trail()[-1].action == "Write report"
    user.do("verify")
    assert user.window.trail.intact.isVisible() and not user.window.trail.altered.isVisible()


def test_a_disputed_will_and_one_person(user, write, tmp_path):
    for seed in (1, 2, 3):
        write(tmp_path / "Testator" / f"letter {seed}.png", 5, seed)
    body, witnesses = write_page(5, 60, lines=5, width=1700), write_page(8, 61, lines=2, width=1700)
    will = Image.fromarray(np.vstack([body.pixels, witnesses.pixels]))
    will.resize((will.width * 2 // 3, will.height * 2 // 3)).save(tmp_path / "will.png", dpi=(200, 200))

    user.start_case(tmp_path / "Testator", tmp_path / "will.png")
    whole = user.session.result
    user.draw("keep", (3, 3), (user.page.page_size.width - 3, len(body.pixels) * 2 // 3))
    user.click(user.window.candidates.again)
    result = user.session.result
    assert result.words < whole.words
    assert user.window.candidates.plot.isVisible() and len(result.plot.own_scores) == 3 and result.plot.same_writer

    user.draw("length", (100, 100), (300, 100))
    user.click(user.window.page_workspace.similar.cards[1])
    user.do("light-box")
    canvas = user.window.light_box.canvas
    inches = [
        to_view.map(QLineF(0, 0, dpi, 0)).length()
        for to_view, dpi in ((canvas.to_view, 200), (canvas.upper_to_view, 300))
    ]
    assert inches[0] == pytest.approx(inches[1], rel=0.01) and not user.window.light_box.unscaled.isVisible()
    before = canvas.upper_to_view.map(QPointF())
    user.drag(canvas, QPoint(200, 200), QPoint(240, 210))
    assert (canvas.upper_to_view.map(QPointF()) - before).toPoint() == QPoint(40, 10)

    user.write_opinion("Inconclusive", "The known writing is years older.")
    text = user.report()
    assert [
        each for each in ("Testator", "Inconclusive", "years older", "Keep only region", " mm") if each not in text
    ] == []


def test_a_series_of_letters(user, write, tmp_path):
    """Nine letters stand for two hundred: benchmarks/ has the full number."""
    folder = tmp_path / "letters"
    for number, writer in enumerate([1, 1, 1, 2, 2, 3, 4, 5], 1):
        write(folder / f"{number}.png", writer, number)
    with Image.open(folder / "6.png") as scan:
        scan.rotate(3, expand=True, fillcolor=255).save(folder / "9.jpg", quality=60)
    (folder / "10.tif").write_bytes(b"II*\0 cut short")

    user.drop(user.window.welcome.questioned, [folder])
    assert [each.path.name for each in user.window.messages.failures] == ["10.tif"]
    user.do("series")
    panel, key = user.window.series, user.key_of
    assert panel.matrix.scores.shape == (9, 9)
    assert any("6.png" in each and "9.jpg" in each for each in panel.warnings.list.texts)

    def group_of(name):
        return next(each for each in panel.groups if key(name) in each.documents)

    def click_cell(first, second):
        row, column = (panel.matrix.order.index(key(each)) + 0.5 for each in (first, second))
        user.click(panel.matrix, panel.matrix.to_view.map(QPointF(column * CELL_SIZE, row * CELL_SIZE)).toPoint())

    def choose(name, modifier=Qt.KeyboardModifier.NoModifier):
        rows, at = user.row(group_of(name).documents[0], panel.list)
        user.click(rows.viewport(), at, modifier)

    assert group_of("6.png") is group_of("9.jpg")
    click_cell("6.png", "9.jpg")
    user.click(panel.both)
    assert {pane.page.spot.document for pane in user.window.page_workspace.panes.values()} == {
        key("6.png"),
        key("9.jpg"),
    }
    user.do("series")
    user.click(panel.confirm)
    choose("1.png")
    choose("4.png", CONTROL)
    user.click(panel.merge)
    assert group_of("1.png") is group_of("4.png") and group_of("1.png").status == "merged"
    user.click_item(panel.members, panel.members.findItems("4.png", Qt.MatchFlag.MatchExactly)[0])
    user.click(panel.split)
    assert group_of("4.png").documents == (key("4.png"),)
    decided = [(each.documents, each.status) for each in panel.groups if each.status != "proposed"]
    assert sorted(status for _, status in decided) == ["confirmed", "split", "split"]

    user.drop(user.window.exhibits.questioned, [write(tmp_path / "11.png", 1, 11)])
    assert [(each.documents, each.status) for each in panel.groups if each.status != "proposed"] == decided
    assert panel.matrix.scores.shape == (10, 10) and group_of("11.png").status == "proposed"

    user.write_opinion("Inconclusive", "At least four hands.")
    text = user.report()
    assert user.contents.opinions[SERIES].reasons in text and "11.png" in text
    assert not verify(user.session.case.path).problems
