"""The toolbars above the page, the light box and the figures, and the status bar's buttons that hide panels."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMenu, QToolBar, QToolButton

from examiner_app.actions import bench
from examiner_app.ui import icons, menus
from examiner_app.ui.panels.status import StatusBar
from examiner_app.ui.widgets import show_overflow

# The notation is that of `menus`. A name that starts with a capital is one of the DROP_DOWNS.
PAGE_BAR = "select Words Mask Measure Figure ~ Overlays View untouched"
LIGHT_BOX_BAR = "select | align points align-afresh | Measure Figure ~ View"
FIGURES_BAR = "| new-chart ~ copy-view save-view | fit"
DROP_DOWNS = {
    "Words": ("add-word", "boxes | add-word split merge delete reset-words"),
    "Mask": ("mask", "mask lasso brush | keep separate | delete"),
    "Measure": ("length", "length angle name-measurement | set-scale"),
    "Overlays": ("overlays", bench.OVERLAYS),
    "Figure": ("figure", "excerpt new-chart | add-figure copy-view save-view"),
    "View": ("loupe", "fit fit-width true-size linked | loupe adjust"),
}


def _switch(action: QAction) -> QCheckBox:
    """Return a labelled check box that follows a checkable action."""
    box = QCheckBox(action.iconText())
    box.setToolTip(action.toolTip())
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(action.trigger)
    action.toggled.connect(box.setChecked)
    action.enabledChanged.connect(box.setEnabled)
    return box


class ToolBars:
    """Fills toolbars with actions, and keeps their icons in the theme's colours."""

    def __init__(self, commands: menus.ActionRegistry, bars: dict[QToolBar, str], status: StatusBar) -> None:
        """`bars` maps each toolbar to its action names, which are separated by spaces."""
        self._bars, self._icons = list(bars), dict[QAction, str]()
        for bar, names in bars.items():
            for name in names.split():
                if name in DROP_DOWNS:
                    self._add_menu(commands, bar, name)
                elif name == "untouched":
                    bar.addWidget(_switch(commands.all[name]))
                else:
                    commands.fill_toolbar(bar, name)
        for name in ("exhibits-panel", "similar-panel", "results-panel"):
            status.add_switch(commands.all[name])
            self._icons[commands.all[name]] = name
        self.recolour()

    def _add_menu(self, commands: menus.ActionRegistry, bar: QToolBar, title: str) -> None:
        menu = QMenu(title, bar)
        commands.fill_menu(menu, DROP_DOWNS[title][1].split())
        bar.addAction(action := menu.menuAction())
        action.setIconText(f"{title}▾")
        self._icons[action] = DROP_DOWNS[title][0]
        if isinstance(button := bar.widgetForAction(action), QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def recolour(self) -> None:
        """Redraw the icons after a change of theme."""
        for action, icon in self._icons.items():
            action.setIcon(icons.icon(icon))
        for bar in self._bars:
            show_overflow(bar)
