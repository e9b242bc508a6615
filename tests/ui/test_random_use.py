"""Whatever is clicked in whatever order, even while work is under way, nothing raises and the case stays sound."""

import random

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QPushButton

from examiner_app.case.verify import verify
from examiner_app.ui.page.canvas import ZoomCanvas

LEFT_ALONE = {
    "quit",
    "sample",
    "models",
    "train",
    "new",
    "open",
    "report",
    "manual",
    "dark",
    "system",
    "save-as",
    "csv",
    "json",
}


def use_at_random(user, rng, steps, scan):
    window = user.window

    def somewhere(widget):
        return QPoint(rng.randrange(widget.width()), rng.randrange(widget.height()))

    def one_of(kind):
        shown = [each for each in window.centralWidget().findChildren(kind) if each.isVisible() and each.isEnabled()]
        return rng.choice(shown) if shown else None

    def answer():
        if popup := QApplication.activePopupWidget():
            popup.close()
        if dialog := QApplication.activeModalWidget():
            rng.choice(dialog.findChildren(QPushButton)).click()

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    with user.choosing(scan):
        for _ in range(steps):
            roll, keys = (
                rng.random(),
                rng.choice([Qt.KeyboardModifier.NoModifier] * 3 + [Qt.KeyboardModifier.ControlModifier]),
            )
            if roll < 0.45:
                offered = [
                    each for name, each in window.commands.all.items() if each.isEnabled() and name not in LEFT_ALONE
                ]
                rng.choice(offered).trigger()
            elif roll < 0.65 and (canvas := one_of(ZoomCanvas)):
                start = somewhere(canvas)
                end = rng.choice([start, somewhere(canvas)])
                QTest.mousePress(canvas, Qt.MouseButton.LeftButton, keys, start)
                QTest.mouseMove(canvas, end)
                QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, keys, end)
            elif roll < 0.85 and (view := one_of(QAbstractItemView)):
                QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, keys, QPoint(60, rng.randrange(200)))
            elif button := one_of(QAbstractButton):
                button.click()
            user.wait() if rng.random() < 0.15 else QTest.qWait(1)
        user.wait()
    timer.stop()


@pytest.mark.parametrize("seed", [1])
def test_random_use_leaves_a_sound_case(at_work, scans, seed):
    use_at_random(at_work, random.Random(seed), 120, scans / "letter.png")
    assert not verify(at_work.session.case.path).problems
