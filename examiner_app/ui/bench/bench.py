"""Connects the viewing and measuring tools to the main window, and saves their settings between sessions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from pydantic import Field, TypeAdapter
from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QToolBar

from examiner_app.actions import figures as figure_actions
from examiner_app.actions import files
from examiner_app.actions.context import Context
from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.bench.habits import Habit
from examiner_app.case.figures.measure_table import Quantity
from examiner_app.report.measurements import write_measurements
from examiner_app.ui import menus
from examiner_app.ui.bench import bars, screens
from examiner_app.ui.bench.figures import FiguresWorkspace
from examiner_app.ui.bench.measurements import MeasurementsWorkspace
from examiner_app.ui.bench.recent import RecentCases
from examiner_app.ui.bench.view_export import ViewExporter
from examiner_app.ui.focus_ring import FocusRing
from examiner_app.ui.page.light_box import LightBox
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.page.workspace import PageWorkspace
from examiner_app.ui.panels.chart import WordChartWorkspace
from examiner_app.ui.panels.start_page import StartPage
from examiner_app.ui.panels.status import StatusBar
from examiner_app.ui.preferences import Preferences

MIN_VIEW_SIZE = QSize(320, 140)
"""The minimum size of the central view. The window must fit a small screen at a large display scaling."""
SMALL_SCREEN_HEIGHT = 600
"""On a screen lower than this many pixels, the exhibit list starts hidden and the side panels start narrow."""
_SWITCHES = ("untouched", "labels", "navigator", "linked")


@dataclass
class SavedViewSettings:
    """The view settings that are saved in the preferences.

    `screens` holds, for each monitor, the correction that is needed to show pages at their true size.
    """

    switches: dict[str, bool] = field(default_factory=dict)
    no_overlay: bool = False
    own_window: bool = False
    screens: dict[str, Annotated[float, Field(gt=0.01, lt=100)]] = field(default_factory=dict)


_SAVED_SETTINGS = TypeAdapter(SavedViewSettings)


class BenchController:
    """Owns the toolbars, the Measurements and Figures workspaces, and the commands that act on the visible pages."""

    def __init__(self, pages: PageWorkspace, light_box: LightBox, preferences: Preferences) -> None:
        self._pages, self._light_box, self._preferences = pages, light_box, preferences
        self._session, self._view = pages.session, pages.view
        self.measurements, self.figures = MeasurementsWorkspace(self._session), FiguresWorkspace(self._session)

    def attach(
        self,
        window: QMainWindow,
        context: Context,
        commands: menus.ActionRegistry,
        columns: QSplitter,
        middle: QStackedWidget,
    ) -> None:
        """Connect the toolbars and view commands to the main window, once its actions exist.

        `columns` is the window's splitter, and `middle` is the stack of workspaces in its second column.
        """
        self._context, pages, light_box = context, self._pages, self._light_box
        status, welcome, chart = window.statusBar(), middle.findChild(StartPage), middle.findChild(WordChartWorkspace)
        assert isinstance(status, StatusBar) and welcome is not None and chart is not None
        specs = {pages.tools: bars.PAGE_BAR, light_box.tools: bars.LIGHT_BOX_BAR, self.figures.tools: bars.FIGURES_BAR}
        self.bars = bars.ToolBars(commands, dict.fromkeys(window.findChildren(QToolBar), "") | specs, status)
        FocusRing(window)
        self.screens = screens.ScreenManager(window, context, columns, self._view, self._preferences)
        middle.setMinimumSize(MIN_VIEW_SIZE)
        for side in filter(None, (columns.widget(0), columns.widget(2))):
            side.setMinimumHeight(MIN_VIEW_SIZE.height())
        exporter = ViewExporter(self._session, lambda: middle.currentWidget() or middle, status.say)
        self.tools: dict[str, Callable[[], object]] = {
            "adjust": self._show_adjustments,
            "align": light_box.align,
            "align-afresh": light_box.start_again,
            "true-size": lambda: self.canvas.magnify(1) if self.canvas else None,
            "calibrate": lambda: screens.calibrate_screen(middle, self._view),
            "full-screen": self.screens.toggle_full_screen,
            "copy-view": exporter.copy,
            "save-view": partial(exporter.save, context),
            "add-figure": partial(exporter.add, context),
            "export-measurements": self._export_measurements,
        }
        self.recent = RecentCases(window, self._preferences, lambda path: commands.attempt(files.open_case, path))
        self.recent.current = lambda: None if files.is_unnamed(context) else self._session.case.path
        welcome.offer(self.recent)
        for menu in commands.all["sample"].associatedObjects():
            if isinstance(menu, QMenu):
                menu.insertMenu(commands.all["sample"], self.recent)
        pages.adjust.canvas = lambda: self.canvas
        pages.legend.advice.chart_asked.connect(self.show_figure)
        chart.pinned.charted.connect(self.show_figure)
        self.figures.regions_asked.connect(self._add_regions)
        self.measurements.opened.connect(self._show_measured)
        self.measurements.export.clicked.connect(lambda: commands.run("export-measurements"))
        middle.currentChanged.connect(self._reset_tool)
        self._session.opened.connect(self._reset)
        for signal in (self._session.opened, self._session.jobs.busy_changed):
            signal.connect(self.recent.note)
        self._restore()
        if (
            window.screen().availableSize().height() < SMALL_SCREEN_HEIGHT
            and self._preferences.layout("columns").isEmpty()
        ):
            columns.setSizes([1, window.screen().size().width(), 1])
            context.fold("exhibits", True)

    @property
    def canvas(self) -> PageCanvas | None:
        """The page or light box that is in front, or None if the open workspace has neither."""
        workspace = self._context.workspace
        if workspace.spec.shows_pages:
            return self._pages.front.page
        return self._light_box.canvas if workspace is WorkspaceId.LIGHT_BOX else None

    def show_figure(self, figure: str) -> None:
        """Open the Figures workspace at the figure with this id."""
        self._context.go_to(WorkspaceId.FIGURES)
        self.figures.choose(figure)

    def _add_regions(self, figure: str) -> None:
        self._context.go_to(WorkspaceId.SIDE_BY_SIDE)
        self._view.set(tool="excerpt", chart=figure)

    def _show_measured(self, document: str, quantity: Quantity | None) -> None:
        habits = tuple(Habit) if quantity is None else (quantity.habit,) if quantity.habit else ()
        self._view.set(habits=habits, measurements=True, overlay="")
        self._session.show_document(document)
        self._context.go_to(WorkspaceId.PAGE)
        self._context.fit(width=True)

    def _show_adjustments(self) -> None:
        if canvas := self.canvas:
            window = canvas.window()  # open at its right edge, so as to cover the candidates and not the page
            corner = QPoint(window.width() - 6, self._pages.mapTo(window, QPoint()).y())
            self._pages.adjust.popup(window.mapToGlobal(corner))

    def _export_measurements(self) -> None:
        write = partial(write_measurements, self._session.case)
        figure_actions.save_to_file(
            self._context, "measurements", "measurements.csv", lambda path, task: write(path, task.checkpoint)
        )

    def _reset_tool(self) -> None:
        """Return to the Select tool when the workspace changes, because each workspace has its own tools."""
        self._view.set(tool="select")
        if self.canvas is None:
            self._pages.adjust.hide()

    def _reset(self) -> None:
        self._view.set(chart=None, measuring="", habits=())
        self._pages.adjust.reset()

    def _restore(self) -> None:
        saved = self._preferences.value("bench", _SAVED_SETTINGS) or SavedViewSettings()
        self._view.screen_corrections = saved.screens
        self._pages.split.restoreState(self._preferences.layout("similar words"))
        switches = {name: on for name, on in saved.switches.items() if name in _SWITCHES}
        own_window = saved.own_window and len(QGuiApplication.screens()) > 1
        self._view.set(overlay="" if saved.no_overlay else "attention", own_window=own_window, **switches)

    def shut_down(self) -> None:
        """Save the view settings and close the extra windows."""
        options = self._view.chosen
        switches = {name: getattr(options, name) for name in _SWITCHES}
        saved = SavedViewSettings(switches, not options.overlay, options.own_window, self._view.screen_corrections)
        self._preferences.set("bench", _SAVED_SETTINGS.dump_json(saved).decode())
        self._preferences.set("similar words", self._pages.split.saveState())
        self._pages.adjust.hide()
        self.screens.restore_window()
