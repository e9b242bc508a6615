"""The three columns of the window: the documents, the open workspace, and its results with the examiner's opinion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QWidget

from examiner_app.actions.workspaces import WorkspaceId
from examiner_app.ui.navigation import Navigation
from examiner_app.ui.page.canvas import ZoomCanvas
from examiner_app.ui.panels.opinion import OpinionPanel
from examiner_app.ui.preferences import Preferences
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    column,
    horizontal_rule,
    make_panel,
    stacked,
    tab_bar,
    widget_with_layout,
)

LOW_SCREEN_HEIGHT = 800
"""On a screen with fewer rows of pixels the similar words start hidden, because the page would be too small."""


@dataclass(frozen=True)
class SidePanels:
    """The two tabs to the right of a workspace: the program's results and the examiner's opinion."""

    results: Callable[[], tuple[str, QWidget]]
    """Returns the title and the panel of the first tab, which can depend on the selected document."""
    opinion: OpinionPanel


@dataclass(frozen=True)
class Workspace:
    """The widgets of one workspace, and how they are zoomed."""

    widget: QWidget
    side: SidePanels | None = None
    canvas: Callable[[], ZoomCanvas] | None = None
    """Returns the picture that takes the keyboard focus and is zoomed, if the workspace has one."""
    prepare: Callable[[], object] = lambda: None
    """Sets up the widget for this workspace. Two workspaces can share one widget."""
    zoom_without_canvas: Callable[[float], object] = lambda factor: None

    def zoom(self, factor: float) -> None:
        """Enlarge the view by a factor, which is below 1 to reduce it."""
        (self.canvas().zoom_smoothly if self.canvas else self.zoom_without_canvas)(factor)


class WorkspaceArea(QSplitter):
    """Shows the open workspace between the list of documents and the side panels.

    `banners` are shown above every workspace.
    """

    arranged = Signal()
    """Sent after the panels have been shown or hidden to suit the case and the open workspace."""

    def __init__(
        self,
        session: Session,
        preferences: Preferences,
        workspaces: Mapping[WorkspaceId, Workspace],
        documents: QWidget,
        banners: Sequence[QWidget],
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._session, self._preferences = session, preferences
        self._workspaces, self._documents = workspaces, documents
        low = self.screen().availableSize().height() < LOW_SCREEN_HEIGHT
        self.folded = set(preferences.text("folded", "similar" if low else "").split())
        self.stack = stacked(*dict.fromkeys(each.widget for each in workspaces.values()))
        sides = [each.side for each in workspaces.values() if each.side]
        self._side_stack = stacked(
            *dict.fromkeys(panel for side in sides for panel in (side.results()[1], side.opinion))
        )
        self.navigation = Navigation()
        """The tabs. They are too wide for the middle column, so the window places them above all three."""
        self.side_tabs = tab_bar("Candidates", "Opinion")
        self._side = make_panel(QWidget(), column(self.side_tabs, horizontal_rule(), self._side_stack))
        self._side.setMinimumWidth(270)
        centre = column(*banners, self.stack, grow=self.stack)
        for widget in (documents, widget_with_layout(centre), self._side):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        if not self.restoreState(preferences.layout("columns")):
            self.setSizes([262, 900, 330])
        for signal in (session.changed, self.navigation.changed, self.side_tabs.currentChanged):
            signal.connect(self._arrange)
        self.navigation.changed.connect(self._focus_workspace)
        session.opened.connect(self._open_first_workspace)

    @property
    def current_id(self) -> WorkspaceId:
        """The id of the open workspace."""
        return WorkspaceId.START if self._session.contents.is_empty else self.navigation.current

    @property
    def current(self) -> Workspace:
        """The open workspace."""
        return self._workspaces[self.current_id]

    def go_to(self, workspace: WorkspaceId) -> None:
        """Open a workspace."""
        self.navigation.choose(workspace)

    def fold(self, panel: str, folded: bool) -> None:
        """Hide or show the "exhibits", "results" or "similar" panel, and remember the choice."""
        self.folded = self.folded | {panel} if folded else self.folded - {panel}
        self._preferences.set("folded", " ".join(sorted(self.folded)))
        self._arrange()

    def show_opinion(self) -> None:
        """Open the opinion panel and give it the keyboard focus."""
        if self.current.side is None:
            self.go_to(WorkspaceId.PAGE)
        self.fold("results", False)
        self.side_tabs.setCurrentIndex(1)
        if side := self.current.side:
            side.opinion.take_focus()

    def _open_first_workspace(self) -> None:
        contents = self._session.contents
        self.side_tabs.setCurrentIndex(0)
        if contents.only_signatures:
            self.go_to(WorkspaceId.SIGNATURES)
        else:
            self.go_to(WorkspaceId.SERIES if contents.series and not contents.candidate_writers else WorkspaceId.PAGE)

    def _focus_workspace(self) -> None:
        """Move the keyboard focus to the workspace, so that its shortcut keys are not typed into an opinion."""
        canvas = self.current.canvas() if self.current.canvas else None
        (canvas if canvas and canvas.isVisible() else self.current.widget).setFocus()

    def _arrange(self) -> None:
        workspace, at_start = self.current, self.current_id is WorkspaceId.START
        self.stack.setCurrentWidget(workspace.widget)
        workspace.prepare()
        self.navigation.setVisible(not at_start)
        self._documents.setVisible(at_start or "exhibits" not in self.folded)
        self._side.setVisible(workspace.side is not None and "results" not in self.folded)
        if workspace.side:
            title, results = workspace.side.results()
            self.side_tabs.setTabText(0, title)
            self._side_stack.setCurrentWidget(workspace.side.opinion if self.side_tabs.currentIndex() else results)
        self.arranged.emit()
