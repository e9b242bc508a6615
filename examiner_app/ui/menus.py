"""The layout of the menus and toolbars, and the Qt actions that are made from the table of actions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QCursor, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from examiner_app.actions import bench
from examiner_app.actions.context import Context
from examiner_app.actions.table import ACTIONS, DEVICES, THEMES
from examiner_app.actions.workspaces import WORKSPACES
from examiner_app.case.errors import CaseError
from examiner_app.ui import icons

# Each layout lists action names. "|" is a separator, "~" pushes the rest to the right, and ">" starts a sub-menu.
MENUS = {
    "&File": "new open open-for-review sample collect | save save-as | csv json export-measurements hand-over | quit",
    "&Edit": "undo redo | copy-view save-view | exhibit describe-many move join rename background merge-writers "
    "| remove removals",
    "&Case": "add-questioned add-folder | enrol add-exemplars add-writer add-background "
    "collection collection-folder resume | add-signatures add-known-signatures | examine link | blind view "
    "| details scale-wording verify",
    "&Page": "select | >&Word-Boxes delete | mask lasso brush keep | >Di&vide >S&ignatures | >Ro&tate set-scale "
    "| length angle name-measurement excerpt | >Light-&Box | previous next",
    "&View": f"{' '.join(WORKSPACES)} | untouched >O&verlays adjust loupe >&Zoom "
    "| >Pa&nels full-screen own-window >&Theme",
    "&Letters": "find find-alike | letter-chart | transcript paste-transcript",
    "&Report": "opinion confirm-opinions add-figure new-chart "
    "| send-for-review finish-review abandon-review sign | preview report word annex trail-file "
    "| checklist issue issued >Signing-&Keys | letterhead grades",
    "&Model": "models train | reader shipped-reader | >&Device",
    "&Help": "manual self_check about",
}
SUB_MENUS = {
    "&Word-Boxes": "add-word split merge reset-words",
    "Di&vide": "separate separate-pages separate-hands choose-scans",
    "S&ignatures": "as-signature draw-signature each-signature | confirm-signature dismiss-signature",
    "Ro&tate": "turn-left turn-right rotate",
    "Light-&Box": "lay-over align points align-afresh",
    "Signing-&Keys": "create-key import-key list-keys",
    "O&verlays": bench.OVERLAYS,
    "&Zoom": "zoom-in zoom-out fit fit-width true-size linked | calibrate",
    "Pa&nels": "exhibits-panel results-panel similar-panel",
    "&Theme": " ".join(THEMES),
    "&Device": " ".join(f"device-{choice}" for choice in DEVICES),
}
"""Sub-menus keep every menu short enough for a small screen. A hyphen in a title stands for a space."""
EXCLUSIVE_GROUPS = (bench.TOOLS, " ".join(WORKSPACES), SUB_MENUS["&Theme"], SUB_MENUS["&Device"])
MAIN_BAR = "add-questioned enrol details | undo redo ~ blind examine preview"
ON_QUESTIONED = "exhibit describe-many move join remove "
ON_QUESTIONED += "| as-signature draw-signature each-signature | add-questioned add-folder"
ON_KNOWN = (
    "add-exemplars rename background merge-writers | exhibit describe-many move join "
    "| remove | as-signature draw-signature each-signature "
    "| enrol add-writer add-background collection collection-folder"
)
ON_PAGE = (
    "merge find-alike name-measurement delete | add-word split mask keep separate | rotate set-scale reset-words "
    "| add-figure copy-view | fit fit-width true-size"
)
ADD_QUESTIONED = "add-questioned add-folder add-signatures"
ADD_KNOWN = "enrol add-exemplars add-known-signatures add-writer add-background collection collection-folder"


class ActionRegistry:
    """Holds a QAction for each entry of `ACTIONS`, runs the actions, and keeps them enabled and ticked correctly."""

    def __init__(self, window: QMainWindow, context: Context) -> None:
        self._window, self._context = window, context
        self._states: dict[str, tuple[bool, bool]] = {}
        self.all: dict[str, QAction] = {}
        for name, spec in ACTIONS.items():
            action = self.all[name] = QAction(spec.text, window, checkable=spec.checked is not None)
            action.setShortcuts(QKeySequence.listFromString(spec.keys) if spec.keys else [])
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(spec.text.replace("&", "").rstrip("…") + (f" ({keys})" if keys else ""))
            action.setIconVisibleInMenu(False)
            if spec.short:
                action.setIconText(spec.short)
            action.triggered.connect(partial(self._triggered, name))
        for names in EXCLUSIVE_GROUPS:
            group = QActionGroup(window)
            for name in names.split():
                group.addAction(self.all[name])
        for title, names in MENUS.items():
            self.fill_menu(window.menuBar().addMenu(title), names.split())
        self.recolour()

    def _triggered(self, name: str, checked: bool = False) -> None:
        self._states.clear()  # Qt has already toggled the tick, but the action may be refused or cancelled.
        self.run(name)

    def run(self, name: str) -> None:
        """Run the action with this name, if it is enabled."""
        if ACTIONS[name].enabled(self._context):
            self.attempt(ACTIONS[name].run)
        self.refresh()

    def attempt(self, command: Callable[..., object], *arguments: Any) -> None:
        """Call a command with the context and these arguments, and show any CaseError to the examiner."""
        try:
            command(self._context, *arguments)
        except CaseError as error:
            self._context.show_error(str(error))

    def recolour(self) -> None:
        """Redraw the icons in the colours of the current theme."""
        for name, spec in ACTIONS.items():
            if spec.icon:
                self.all[name].setIcon(icons.icon(spec.icon))

    def refresh(self) -> None:
        """Update which actions are enabled and ticked, and the texts of Undo and Redo."""
        for name, spec in ACTIONS.items():
            state = bool(spec.enabled(self._context)), bool(spec.checked and spec.checked(self._context))
            if self._states.get(name) != state:
                self._states[name] = state
                self.all[name].setEnabled(state[0])
                self.all[name].setChecked(state[1])
        history = self._context.session.history
        for name, title in (("undo", history.undo_title), ("redo", history.redo_title)):
            self.all[name].setText(f"{ACTIONS[name].text} {title}".strip())
            self.all[name].setToolTip(f"{name.capitalize()}: {title}" if title else name.capitalize())

    def fill_menu(self, menu: QMenu, names: Sequence[str]) -> None:
        """Add the named actions, separators and sub-menus to a menu."""
        for name in names:
            if name == "|":
                menu.addSeparator()
            elif name.startswith(">"):
                self.fill_menu(menu.addMenu(name[1:].replace("-", " ")), SUB_MENUS[name[1:]].split())
            else:
                menu.addAction(self.all[name])

    def show_context_menu(self, names: str) -> None:
        """Show a menu at the pointer with those of the named actions that are enabled."""
        self.refresh()
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu, [each for each in names.split() if each == "|" or self.all[each].isEnabled()])
        menu.popup(QCursor.pos())

    def fill_toolbar(self, bar: QToolBar, names: str) -> None:
        """Add the named actions, separators and gaps to a toolbar."""
        bar.setIconSize(QSize(icons.SIZE, icons.SIZE))
        bar.setMovable(False)
        for name in names.split():
            if name == "|":
                bar.addSeparator()
            elif name == "~":
                gap = QWidget()
                gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
                bar.addWidget(gap)
            else:
                bar.addAction(self.all[name])
                button = bar.widgetForAction(self.all[name])
                if ACTIONS[name].short and isinstance(button, QToolButton):
                    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
