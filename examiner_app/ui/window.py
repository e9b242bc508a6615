"""The main window: it only lays the panels out and joins them to the actions."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from examiner_app.case.errors import CaseError
from examiner_app.ui import help, icons, theme
from examiner_app.ui.actions import files, menus, pages, scans
from examiner_app.ui.actions.table import WORKSPACES
from examiner_app.ui.drops import dropped_paths, take_as_copy
from examiner_app.ui.focus import Side, first_page
from examiner_app.ui.models.library import Library
from examiner_app.ui.page.canvas import Canvas
from examiner_app.ui.page.desk import Desk
from examiner_app.ui.page.light_box import LightBox
from examiner_app.ui.page.options import View
from examiner_app.ui.panels.candidates import Candidates
from examiner_app.ui.panels.chart import Chart
from examiner_app.ui.panels.exhibits import Exhibits
from examiner_app.ui.panels.messages import Messages
from examiner_app.ui.panels.opinion import OpinionPanel
from examiner_app.ui.panels.series import SeriesPanel
from examiner_app.ui.panels.status import Status
from examiner_app.ui.panels.trail import Trail
from examiner_app.ui.panels.welcome import Welcome
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.self_check import SelfCheck
from examiner_app.ui.session import Session
from examiner_app.ui.thumbnails import Thumbnails
from examiner_app.ui.widgets import column, holding, on_panel, rule, tab_bar
from examiner_app.workflow.intake import printable


class Window(QMainWindow):
    preferences: Preferences
    session: Session
    desk: Desk

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences, self.theme = preferences, preferences.text("theme", "system")
        theme.apply(self.theme)
        self.session, self.view = Session(self, files.start_case(preferences)), View(self)
        self.abandoned: list[Path] = []
        self.manual: help.Manual | None = None
        self.library: Library | None = None
        self._closed = False
        self._build()
        self.commands = menus.Actions(self)
        self.commands.furnish(self.addToolBar("Case"), menus.MAIN_BAR)
        self.commands.furnish(self.desk.tools, menus.PAGE_BAR)
        self._connect()
        self.setWindowIcon(icons.application_icon())
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        if not self.restoreGeometry(preferences.layout("geometry")):
            self.resize((self.screen().availableSize() * 0.92).boundedTo(QSize(1560, 980)))
        self.session.refresh()
        files.offer_recovery(self)
        self.session.load_model(Path(chosen) if (chosen := preferences.text("model")) else None)

    def _build(self) -> None:
        session, thumbnails = self.session, Thumbnails(self.session)
        self.exhibits, self.messages, self.status = Exhibits(session, thumbnails), Messages(session), Status(session)
        self.desk, self.light_box, self.chart = Desk(session, self.view), LightBox(session, self.view), Chart(session)
        self.series, self.trail = SeriesPanel(session, thumbnails), Trail(session)
        self.candidates = Candidates(session, lambda: self.commands.run("view"))
        self.opinions = OpinionPanel(session), OpinionPanel(session, on_series=True)
        self.welcome = Welcome(lambda name: self.commands.run(name))
        spaces = self.desk, self.desk, self.light_box, self.chart, self.series, self.trail
        self._spaces: dict[str, QWidget] = dict(zip(WORKSPACES, spaces, strict=True))
        self._middle, self._right = QStackedWidget(), QStackedWidget()
        each: QWidget
        for each in (*spaces[1:], self.welcome):
            self._middle.addWidget(each)
        for each in (self.candidates, self.opinions[0], self.series.groups_panel, self.opinions[1]):
            self._right.addWidget(each)
        self.tabs, self.side_tabs = tab_bar(*WORKSPACES.values()), tab_bar("Candidates", "Opinion")
        self._tab_strip = holding(column(self.tabs, rule()))
        self._side = holding(column(self.side_tabs, rule(), self._right))
        self._side.setMinimumWidth(270)
        for each in (self._tab_strip, self._side):
            on_panel(each)
        centre = column(self._tab_strip, self.messages, self._middle)
        centre.setStretch(2, 1)
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=1)
        for each in (self.exhibits, holding(centre), self._side):
            self._columns.addWidget(each)
        self._columns.setStretchFactor(1, 1)
        if not self._columns.restoreState(self.preferences.layout("columns")):
            self._columns.setSizes([262, 900, 330])
        self.setCentralWidget(self._columns)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session, exhibits, commands = self.session, self.exhibits, self.commands
        session.changed.connect(self._arrange)
        session.opened.connect(self._start_afresh)
        session.revealed.connect(self._reveal)
        for signal in (self.tabs.currentChanged, self.side_tabs.currentChanged):
            signal.connect(self._arrange)
        for signal in (self.view.changed, exhibits.picked, session.jobs.busy_changed):
            signal.connect(commands.refresh)
        for pane in self.desk.panes.values():
            pane.details.clicked.connect(partial(self._describe_exhibit, pane.side))
            pane.page.picked.connect(commands.refresh)
            pane.page.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            pane.page.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_PAGE))
        for signal in (exhibits.questioned.dropped, self.welcome.dropped_questioned):
            signal.connect(lambda paths: self._soon(scans.take_files, paths))
        for signal in (exhibits.dropped_to_enrol, self.welcome.dropped_known):
            signal.connect(lambda paths: self._soon(scans.take_known, paths))
        exhibits.known.dropped.connect(lambda paths, onto: self._soon(scans.take_known, paths, onto))
        exhibits.known.moved.connect(lambda keys, onto: self._soon(scans.move_dragged, keys, onto))
        exhibits.questioned.moved.connect(lambda keys: self._soon(scans.move_dragged, keys, None))
        exhibits.add_questioned.clicked.connect(lambda: commands.pop_up(menus.ADD_QUESTIONED))
        exhibits.add_known.clicked.connect(lambda: commands.pop_up(menus.ADD_KNOWN))
        exhibits.questioned.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_QUESTIONED))
        exhibits.known.customContextMenuRequested.connect(lambda: commands.pop_up(menus.ON_KNOWN))
        for rows in (exhibits.questioned, exhibits.known):
            rows.itemDoubleClicked.connect(lambda: commands.run("exhibit"))
            rows.delete_pressed.connect(lambda: commands.run("remove"))
        self.messages.recover.clicked.connect(lambda: self.attempt(files.recover))
        self.messages.discard.clicked.connect(lambda: self.attempt(files.discard_abandoned))
        self.light_box.scale_asked.connect(lambda spot: self.attempt(pages.set_scale, spot))
        self.series.compare.connect(self._compare)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def attempt(self, command: Callable[..., object], *arguments: Any) -> None:
        try:
            command(self, *arguments)
        except CaseError as error:
            self.session.complained.emit(str(error))

    def _soon(self, command: Callable[..., object], *arguments: Any) -> None:
        """After the drop has returned: a question asked during it would hold up the file manager too."""
        QTimer.singleShot(0, self, lambda: self.attempt(command, *arguments))

    @property
    def workspace(self) -> str:
        return "" if self.session.contents.is_empty else list(WORKSPACES)[self.tabs.currentIndex()]

    @property
    def canvas(self) -> Canvas:
        return {"light-box": self.light_box.glass, "series": self.series.matrix}.get(
            self.workspace, self.desk.front.page
        )

    def go_to(self, workspace: str) -> None:
        self.tabs.setCurrentIndex(list(WORKSPACES).index(workspace))

    def _arrange(self) -> None:
        workspace, case = self.workspace, self.session.case
        self._middle.setCurrentWidget(self._spaces.get(workspace, self.welcome))
        if workspace in ("page", "pair"):
            self.desk.pair(workspace == "pair")
        self._tab_strip.setVisible(bool(workspace))
        self._side.setVisible(workspace not in ("", "trail"))
        self.side_tabs.setTabText(0, "Groups" if workspace == "series" else "Candidates")
        self._right.setCurrentIndex(self.side_tabs.currentIndex() + 2 * (workspace == "series"))
        reference, name = case.contents.details.reference, "not yet named" if files.is_unnamed(self) else case.path.name
        title = f"{reference} ({name})" if reference else "New case" if files.is_unnamed(self) else name
        self.setWindowTitle(
            f"{printable(title)}{' (read-only)' if case.read_only else ''} — Examiner".replace("[*]", "[*][*]")
        )
        self.commands.refresh()

    def _start_afresh(self) -> None:
        self.view.set(tool="select")
        self.side_tabs.setCurrentIndex(0)
        self.go_to("series" if self.session.contents.series and not self.session.contents.writers else "page")

    def _reveal(self) -> None:
        if self.workspace not in ("page", "pair"):
            self.go_to("pair")
        self.desk.reveal(self.session.focus.front)

    def _describe_exhibit(self, side: Side, checked: bool = False) -> None:
        self.exhibits.known.select(None)
        self.exhibits.questioned.select(None)
        self.session.look_at(front=side)
        self.commands.run("exhibit")

    def _compare(self, first: str, second: str) -> None:
        self.session.show_document(first)
        if second != first:
            self.session.look_at(other=first_page(self.session.contents, second))
        self.go_to("page" if second == first else "pair")

    def fit(self) -> None:
        self.desk.fit() if self.workspace in ("page", "pair") else self.canvas.fit()

    def link_series(self) -> None:
        self.go_to("series")
        self.session.examine(series=True)

    def verify(self) -> None:
        self.go_to("trail")
        self.trail.verify()

    def show_adjustments(self) -> None:
        self.desk.adjust.popup(self.canvas.mapToGlobal(QPoint(self.canvas.width() - 290, 6)))

    def set_theme(self, choice: str) -> None:
        self.theme = choice
        self.preferences.set("theme", choice)
        self._restyle()

    def _restyle(self) -> None:
        theme.apply(self.theme)
        self.commands.recolour()

    def show_manual(self) -> None:
        self.manual = self.manual or help.Manual(self)
        self.manual.show()
        self.manual.raise_()

    def show_models(self, *, train: bool = False) -> None:
        library = self.library = self.library or Library(self, self.session, self.preferences)
        library.show()
        library.raise_()
        library.reload(then=library.train if train else lambda: None)

    @cached_property
    def self_check(self) -> SelfCheck:
        return SelfCheck(self, self.session)

    def show_about(self) -> None:
        help.show_about(self, self.session.model)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            take_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        take_as_copy(event)
        self._soon(scans.take_files, dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closed and not ((self.library is None or self.library.may_quit()) and files.leave_case(self)):
            event.ignore()
            return
        self._closed = True
        self.session.shut_down()
        if self.library:
            self.library.shut_down()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("columns", self._columns.saveState())
