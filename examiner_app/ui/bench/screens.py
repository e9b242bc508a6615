"""Shows the view full screen or in a second window, and calibrates a screen so that true size is accurate."""

from typing import cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QFrame, QMainWindow, QSplitter, QToolBar, QWidget

from examiner_app.actions.context import Display
from examiner_app.scans.page import MM_PER_INCH
from examiner_app.ui.dialogs import FormDialog
from examiner_app.ui.page.options import ViewSettings, screen_key
from examiner_app.ui.preferences import Preferences

PANELS = ("exhibits", "results", "similar")
BAR_PIXELS = 380
"""The length of the bar that the examiner measures to calibrate a screen."""


class _SecondWindow(QMainWindow):
    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


class ScreenManager(QObject):
    """Moves the central view to a second window or to full screen. The lists and the opinion stay behind."""

    def __init__(
        self, window: QMainWindow, display: Display, columns: QSplitter, view: ViewSettings, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self._window, self._display, self._columns, self._view = window, display, columns, view
        self._preferences, self._middle = preferences, cast(QWidget, columns.widget(1))
        self.second: _SecondWindow | None = None
        self._column_sizes = columns.sizes()
        self._unfolded: list[str] = []
        view.changed.connect(self._follow)

    def toggle_full_screen(self) -> None:
        """Switch the window that holds the view into or out of full screen."""
        window = self.second or self._window
        if window is self._window:
            self._clear_window(not window.isFullScreen())
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _clear_window(self, clear: bool) -> None:
        """Hide everything except the menus and the view, or restore the panels as they were."""
        if clear:
            self._unfolded = [each for each in PANELS if each not in self._display.folded]
        for panel in self._unfolded:
            self._display.fold(panel, clear)
        for bar in self._window.findChildren(QToolBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setVisible(not clear)

    def _follow(self) -> None:
        if self._view.options.own_window and self.second is None:
            self._open_second()
        elif self.second and not self._view.options.own_window:
            self._close_second(self.second)

    def _open_second(self) -> None:
        if self._window.isFullScreen():
            self.toggle_full_screen()
        self._column_sizes = self._columns.sizes()
        second = self.second = _SecondWindow()
        second.setWindowTitle("Examiner: second window")
        second.setWindowIcon(self._window.windowIcon())
        second.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        second.menuBar().addActions(self._window.menuBar().actions())
        second.setCentralWidget(self._middle)
        second.closed.connect(lambda: self._view.set(own_window=False), Qt.ConnectionType.QueuedConnection)
        others = [each for each in QGuiApplication.screens() if each is not self._window.screen()]
        if not second.restoreGeometry(self._preferences.layout("second window")):
            second.resize(self._window.size() * 0.9)
        if others and second.screen() not in others:
            second.move(others[0].availableGeometry().topLeft())
            second.setWindowState(Qt.WindowState.WindowMaximized)
        second.show()
        second.activateWindow()

    def _close_second(self, second: QMainWindow) -> None:
        self.second = None
        self._preferences.set("second window", second.saveGeometry())
        second.takeCentralWidget()
        self._columns.insertWidget(1, self._middle)
        self._middle.show()
        self._columns.setSizes(self._column_sizes)
        second.hide()
        second.deleteLater()
        self._window.activateWindow()

    def restore_window(self) -> None:
        """Return to one normal window. Call it before closing, so that the saved layout is the usual one."""
        self._view.set(own_window=False)
        if self._window.isFullScreen():
            self.toggle_full_screen()


def calibrate_screen(parent: QWidget, view: ViewSettings) -> None:
    """Ask the examiner to measure a bar with a ruler, and store the correction. Screens often misreport their size."""
    screen, bar = parent.screen(), QFrame()
    believed = BAR_PIXELS / view.pixels_per_inch(screen) * MM_PER_INCH
    form = FormDialog(parent, "Calibrate this screen", note="Measure the blue bar with a ruler, and enter its length.")
    bar.setFixedSize(BAR_PIXELS, 10)
    bar.setStyleSheet("background: palette(link)")
    form.add("", bar)
    length = form.number("Length", believed, 20, 1000, " mm")
    length.setFocus()
    if form.run():
        key = screen_key(screen)
        view.screen_corrections[key] = view.screen_corrections.get(key, 1.0) * believed / length.value()
        view.changed.emit()
