"""The toolbars above the page, the light box and the figures, and the status bar's buttons that hide panels."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from examiner_app.actions import bench
from examiner_app.ui import icons, menus
from examiner_app.ui.panels.status import StatusBar
from examiner_app.ui.widgets import show_overflow

# The notation is that of `menus`. A name that starts with a capital is one of the DROP_DOWNS.
PAGE_BAR = "select | add-word split merge delete | mask lasso brush keep separate | length angle excerpt "
PAGE_BAR += "~ Overlays Figure | adjust loupe linked fit"
LIGHT_BOX_BAR = "select | align points align-afresh | length angle ~ Figure | adjust loupe fit"
FIGURES_BAR = "| new-chart ~ copy-view save-view | fit"
DROP_DOWNS = {
    "Overlays": ("overlays", bench.OVERLAYS),
    "Figure": ("figure", "add-figure copy-view save-view | new-chart"),
}


class ToolBars:
    """Fills toolbars with actions, and keeps their icons in the theme's colours."""

    def __init__(self, commands: menus.ActionRegistry, bars: dict[QToolBar, str], status: StatusBar) -> None:
        """`bars` maps each toolbar to its action names, which are separated by spaces."""
        self._bars, self._icons = list(bars), dict[QAction, str]()
        for bar, names in bars.items():
            for name in names.split():
                if name in DROP_DOWNS:
                    self._add_menu(commands, bar, name)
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
        action.setIconText(f"{title} ▾")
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
