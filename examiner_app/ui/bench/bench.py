"""The bench's part of the window: its workspaces, its bars, what its actions do, and the layout that it remembers."""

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
from examiner_app.bench.habits import Habit
from examiner_app.case.measure_table import Quantity
from examiner_app.report.measurements import write_measurements
from examiner_app.ui import menus
from examiner_app.ui.bench import bars, screens
from examiner_app.ui.bench.figures import Figures
from examiner_app.ui.bench.measurements import Measurements
from examiner_app.ui.bench.picturing import Picturing
from examiner_app.ui.bench.recent import RecentCases
from examiner_app.ui.focus_ring import FocusRing
from examiner_app.ui.page.light_box import LightBox
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.page.workspace import PageWorkspace
from examiner_app.ui.panels.chart import Chart
from examiner_app.ui.panels.status import Status
from examiner_app.ui.panels.welcome import Welcome
from examiner_app.ui.preferences import Preferences

SMALLEST_VIEW = QSize(320, 140)
"""Whatever a panel would like, the window must fit a small screen at a large scaling."""
SMALL_SCREEN = 600
"""In pixels. On a lower one the documents start folded away, and the side panels at their narrowest."""
_SWITCHES = ("boxes", "labels", "navigator", "linked")


@dataclass
class Remembered:
    switches: dict[str, bool] = field(default_factory=dict)
    no_overlay: bool = False
    own_window: bool = False
    screens: dict[str, Annotated[float, Field(gt=0.01, lt=100)]] = field(default_factory=dict)


_REMEMBERED = TypeAdapter(Remembered)


class Bench:
    def __init__(self, pages: PageWorkspace, light_box: LightBox, preferences: Preferences) -> None:
        self._pages, self._light_box, self._preferences = pages, light_box, preferences
        self._session, self._view = pages.session, pages.view
        self.measurements, self.figures = Measurements(self._session), Figures(self._session)
        self.workspaces = {"measurements": self.measurements, "figures": self.figures}

    def attach(
        self, window: QMainWindow, context: Context, commands: menus.Actions, columns: QSplitter, middle: QStackedWidget
    ) -> None:
        """Once the window has its actions. `middle` holds the workspaces, and lies in the second of the `columns`."""
        self._context, pages, light_box = context, self._pages, self._light_box
        status, welcome, chart = window.statusBar(), middle.findChild(Welcome), middle.findChild(Chart)
        assert isinstance(status, Status) and welcome is not None and chart is not None
        specs = {pages.tools: bars.PAGE_BAR, light_box.tools: bars.LIGHT_BOX_BAR, self.figures.tools: bars.FIGURES_BAR}
        self.bars = bars.Bars(commands, dict.fromkeys(window.findChildren(QToolBar), "") | specs, status)
        FocusRing(window)
        self.screens = screens.Screens(window, context, columns, self._view, self._preferences)
        middle.setMinimumSize(SMALLEST_VIEW)
        for side in filter(None, (columns.widget(0), columns.widget(2))):
            side.setMinimumHeight(SMALLEST_VIEW.height())
        picturing = Picturing(self._session, lambda: middle.currentWidget() or middle, status.say)
        self.tools: dict[str, Callable[[], object]] = {
            "adjust": self._show_adjustments,
            "align": light_box.align,
            "align-afresh": light_box.start_again,
            "true-size": lambda: self.canvas.magnify(1) if self.canvas else None,
            "calibrate": lambda: screens.calibrate(middle, self._view),
            "full-screen": self.screens.toggle_full_screen,
            "copy-view": partial(picturing.copy, context),
            "save-view": partial(picturing.save, context),
            "add-figure": partial(picturing.add, context),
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
        middle.currentChanged.connect(self._put_tool_down)
        self._session.opened.connect(self._start_afresh)
        for signal in (self._session.opened, self._session.jobs.busy_changed):
            signal.connect(self.recent.note)
        self._restore()
        if window.screen().availableSize().height() < SMALL_SCREEN and self._preferences.layout("columns").isEmpty():
            columns.setSizes([1, window.screen().size().width(), 1])
            context.fold("exhibits", True)

    @property
    def canvas(self) -> PageCanvas | None:
        workspace = self._context.workspace
        return (
            self._pages.front.page
            if workspace in ("page", "pair")
            else self._light_box.glass
            if workspace == "light-box"
            else None
        )

    def show_figure(self, figure: str) -> None:
        self._context.go_to("figures")
        self.figures.choose(figure)

    def _add_regions(self, figure: str) -> None:
        self._context.go_to("pair")
        self._view.set(tool="excerpt", chart=figure)

    def _show_measured(self, document: str, quantity: Quantity | None) -> None:
        habits = tuple(Habit) if quantity is None else (quantity.habit,) if quantity.habit else ()
        self._view.set(habits=habits, measurements=True, overlay="")
        self._session.show_document(document)
        self._context.go_to("page")
        self._context.fit(width=True)

    def _show_adjustments(self) -> None:
        if canvas := self.canvas:
            window = canvas.window()  # at its edge, over the candidates and not the page
            self._pages.adjust.popup(
                window.mapToGlobal(QPoint(window.width() - 6, self._pages.mapTo(window, QPoint()).y()))
            )

    def _export_measurements(self) -> None:
        case = self._session.case
        figure_actions.write_out(
            self._context,
            "measurements",
            "measurements.csv",
            lambda path, task: write_measurements(case, path, task.checkpoint),
        )

    def _put_tool_down(self) -> None:
        """The page's tools are not the light box's."""
        self._view.set(tool="select")
        if self.canvas is None:
            self._pages.adjust.hide()

    def _start_afresh(self) -> None:
        self._view.set(chart=None, measuring="", habits=())
        self._pages.adjust.reset()

    def _restore(self) -> None:
        kept = self._preferences.value("bench", _REMEMBERED) or Remembered()
        self._view.screen_corrections = kept.screens
        self._pages.split.restoreState(self._preferences.layout("similar words"))
        switches = {name: on for name, on in kept.switches.items() if name in _SWITCHES}
        own_window = kept.own_window and len(QGuiApplication.screens()) > 1
        self._view.set(**switches, overlay="" if kept.no_overlay else "attention", own_window=own_window)

    def shut_down(self) -> None:
        options = self._view.options
        switches = {name: getattr(options, name) for name in _SWITCHES}
        kept = Remembered(switches, not options.overlay, options.own_window, self._view.screen_corrections)
        self._preferences.set("bench", _REMEMBERED.dump_json(kept).decode())
        self._preferences.set("similar words", self._pages.split.saveState())
        self._pages.adjust.hide()
        self.screens.gather()
