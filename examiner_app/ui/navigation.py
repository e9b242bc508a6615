"""The row of tabs above the window's columns, with the views of the open tab beside it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from examiner_app.actions.workspaces import TABS, WorkspaceId
from examiner_app.ui.widgets import STRETCH, column, horizontal_rule, make_panel, row, tab_bar, with_accessible_name


class Navigation(QWidget):
    """The main window's tabs, which choose the workspace. Each tab returns to the view that was last open in it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._groups = list(TABS.values())
        self.tabs = with_accessible_name(tab_bar(*TABS), "Workspaces")
        self.views = [tab_bar(*(each.spec.title for each in group)) for group in self._groups]
        for title, bar in zip(TABS, self.views, strict=True):
            with_accessible_name(bar, f"Views of {title}").setProperty("role", "views")
        for bar in (self.tabs, *self.views):
            bar.currentChanged.connect(self._show_views)
            bar.currentChanged.connect(self.changed)
        line = row(self.tabs, *self.views, STRETCH, margins=(4, 0, 8, 0), spacing=28)
        make_panel(self, column(line, horizontal_rule()))
        self._show_views()

    @property
    def current(self) -> WorkspaceId:
        """The chosen workspace."""
        tab = self.tabs.currentIndex()
        return self._groups[tab][self.views[tab].currentIndex()]

    def choose(self, workspace: WorkspaceId) -> None:
        """Select a workspace's tab and its view."""
        tab = next(index for index, group in enumerate(self._groups) if workspace in group)
        self.views[tab].setCurrentIndex(self._groups[tab].index(workspace))
        self.tabs.setCurrentIndex(tab)

    def _show_views(self) -> None:
        for index, bar in enumerate(self.views):
            bar.setVisible(index == self.tabs.currentIndex() and bar.count() > 1)
