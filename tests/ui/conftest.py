"""A user at the window: helpers that drop, click, drag and answer as a person does."""

import shutil
import threading
import time
from contextlib import contextmanager
from unittest import mock

import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QRectF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QWidget,
)

from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.engine.model import Model
from examiner_app.ui import launch
from examiner_app.ui.preferences import Preferences
from examiner_app.workflow import examine, intake
from examiner_training.synthetic import write_page

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
DIALOG_SECONDS = 20


class User:
    def __init__(self, folder, files=(), sample=False):
        launch.make_application()
        self.folder = folder
        self.window = launch.open_window(Preferences(folder / "settings"), list(files), sample)
        self.session = self.window.session
        self.window.resize(1500, 940)
        self.window.activateWindow()
        self.wait()

    def wait(self, until=None, seconds=240):
        end = time.monotonic() + seconds
        QTest.qWait(1)
        while not (until() if until else self.settled):
            assert time.monotonic() < end, "the window did not get there"
            QApplication.processEvents()
            time.sleep(0.005)
        QApplication.processEvents()
        if until is None and not self.settled:
            self.wait()

    @property
    def settled(self):
        return self.session.settled and (self.window.library is None or self.window.library.jobs.idle)

    def leave(self):
        with self.answering("Discard", optional=True):
            assert self.window.close()
        self.window.deleteLater()
        self.window = None
        QTest.qWait(1)

    @property
    def contents(self):
        return self.session.unredacted

    @property
    def page(self):
        return self.window.page_workspace.front.page

    @property
    def ranked(self):
        return [line.name for line in self.window.candidates.list.lines]

    def key_of(self, name):
        everything = (*self.contents.writers.values(), *self.contents.documents.values())
        return next(each.id for each in everything if each.name == name)

    def drop(self, widget, paths, at=None, wait=True):
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        at, data = at or QPoint(target.width() // 2, target.height() - 4), QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(each)) for each in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
            event = kind(QPointF(at), actions, data, LEFT, PLAIN)
            QApplication.sendEvent(target, event)
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction
        self.wait() if wait else QTest.qWait(1)

    def start_case(self, known, *questioned):
        self.drop(self.window.welcome.known, [known])
        self.drop(self.window.exhibits.questioned, questioned)

    def row(self, key, rows=None):
        """The list that holds a writer or document, and where."""
        lists = self.window.exhibits.questioned, self.window.exhibits.known
        rows = rows or next(each for each in lists if key in each.items)
        rows.scrollToItem(rows.items[key])
        return rows, rows.visualItemRect(rows.items[key]).center()

    def select(self, name):
        rows, at = self.row(self.key_of(name))
        self.click(rows.viewport(), at)

    def click_item(self, view, item, modifier=PLAIN):
        view.scrollToItem(item)
        self.click(view.viewport(), view.visualItemRect(item).center(), modifier)

    def choose_candidate(self, place):
        self.click_item(self.window.candidates.list, self.window.candidates.list.item(place))

    def click(self, widget, at=None, modifier=PLAIN):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        self.wait()

    def do(self, name):
        action = self.window.commands.all[name]
        assert action.isEnabled(), f"{name} is not offered"
        action.trigger()
        self.wait()

    def on_screen(self, x, y):
        return self.page.to_view.map(QPointF(x, y)).toPoint()

    def click_box(self, box, modifier=PLAIN):
        self.click(self.page, self.page.to_view.map(QRectF(*box).center()).toPoint(), modifier)

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, PLAIN, start)
        QTest.mouseMove(widget, (start + end) / 2)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)
        self.wait()

    def draw(self, tool, start, end):
        self.do(tool)
        self.drag(self.page, self.on_screen(*start), self.on_screen(*end))
        self.do("select")

    def pin(self, card, note=""):
        card.setFocus(Qt.FocusReason.TabFocusReason)
        card.show_pin(offered=True)
        self.click(card.pin)
        if note:
            field = list(self.window.chart.pinned.notes.values())[-1]
            QTest.keyClicks(field, note)
            QTest.keyClick(field, Qt.Key.Key_Return)
            self.wait()

    def write_opinion(self, conclusion, reasons):
        self.window.side_tabs.setCurrentIndex(1)
        panel = next(each for each in self.window.opinions if each.isVisible())
        QTest.keyClicks(panel.conclusion, conclusion)
        QTest.keyClicks(panel.reasons, reasons)

    def report(self):
        """Write the report, and give its text."""
        path = self.folder / "report.pdf"
        details = {"Case reference": "Case 14", "Examiner": "Examiner 1"}
        with self.choosing(path), self.answering("Continue", details, optional=True):
            self.do("report")
        with pypdfium2.PdfDocument(path) as pdf:
            return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())

    @contextmanager
    def choosing(self, path):
        """The system's file dialog gives this path."""
        names = {"getSaveFileName": (str(path), ""), "getOpenFileName": (str(path), "")}
        names |= {"getOpenFileNames": ([str(path)], ""), "getExistingDirectory": str(path)}
        with mock.patch.multiple(QFileDialog, **{name: mock.Mock(return_value=each) for name, each in names.items()}):
            yield

    @contextmanager
    def answering(self, button, fields=None, *, optional=False, look=lambda dialog: None):
        """Fill in the next dialog and press one of its buttons."""
        seen, timer = [], QTimer(interval=5)

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                return
            timer.stop()
            try:
                for title, value in (fields or {}).items():
                    _fill(next(each for each in dialog.findChildren(QWidget) if each.accessibleName() == title), value)
                next(each for each in dialog.findChildren(QAbstractButton) if each.text() == button).click()
                look(dialog)
                seen.append(dialog)
            finally:
                if dialog.isVisible():
                    dialog.reject()

        timer.timeout.connect(answer)
        timer.start()
        try:
            yield
        finally:
            timer.stop()
        assert seen or optional, "no dialog was shown"


def _fill(field, value):
    if isinstance(field, QComboBox):
        field.setCurrentText(value)
        assert field.currentText() == value
    elif isinstance(field, QDoubleSpinBox):
        field.setValue(value)
    elif isinstance(field, QListWidget):
        for item in map(field.item, range(field.count())):
            item.setCheckState(Qt.CheckState.Checked if item.text() in value else Qt.CheckState.Unchecked)
    elif isinstance(field, QLineEdit):
        field.setText(value)
    else:
        field.setPlainText(value)


@pytest.fixture
def start(qtbot, tmp_path):
    """start(*files) opens a window. Every one is closed afterwards, and must leave no thread behind."""
    users, unanswered, waiting = [], [], {}

    def close_forgotten_dialog():
        """Without this, a dialog that the test did not expect would wait for ever."""
        dialog = QApplication.activeModalWidget()
        if dialog and time.monotonic() - waiting.setdefault(dialog, time.monotonic()) > DIALOG_SECONDS:
            unanswered.append(dialog.windowTitle())
            dialog.reject()

    watch = QTimer(interval=500, timeout=close_forgotten_dialog)
    watch.start()

    def opened(*files, sample=False):
        users.append(User(tmp_path, files, sample))
        return users[-1]

    yield opened
    for each in users:
        if each.window is not None:
            each.leave()
    watch.stop()
    # The program starts without a style sheet, and a window is built much faster before one is set.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.instance().setStyleSheet("")
    assert not unanswered
    assert not [each.name for each in threading.enumerate() if each.name.startswith("examiner")]


@pytest.fixture
def user(start):
    return start()


def _write(path, writer, seed, lines=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(write_page(writer, seed, lines=lines, width=1700).pixels).save(
        path, dpi=(300, 300), compress_level=1
    )
    return path


@pytest.fixture(scope="session")
def write():
    """write(path, writer, seed) saves a small page of synthetic handwriting."""
    return _write


@pytest.fixture(scope="session")
def scans(tmp_path_factory):
    """Three known writers with two exemplars each, and a letter by the second."""
    folder = tmp_path_factory.mktemp("scans")
    for number, name in enumerate("ABC", 1):
        for seed in (1, 2):
            _write(folder / "known" / f"Writer {name}" / f"{name}{seed}.png", number, 10 * number + seed)
    _write(folder / "letter.png", 2, 99)
    return folder


@pytest.fixture(scope="session")
def _examined(scans, tmp_path_factory):
    with Case.create(tmp_path_factory.mktemp("examined") / "case.examiner") as case:
        arrivals = intake.enrolments(scans / "known") + intake.arrivals([scans / "letter.png"])
        examine.import_and_examine(Holdings(case), Model.load(), arrivals)
    return case.path


@pytest.fixture
def case_file(_examined, tmp_path):
    """Those scans as an examined case."""
    return shutil.copyfile(_examined, tmp_path / "case.examiner")


@pytest.fixture
def at_work(start, case_file):
    return start(case_file)
