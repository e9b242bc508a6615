"""The menu of recent cases. A laboratory may not want them recorded, so the list is off until it is switched on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from examiner_app.text import printable
from examiner_app.ui.preferences import Preferences


class RecentCases(QMenu):
    """Lists the recently opened cases, with a switch that keeps or erases the list."""

    def __init__(self, parent: QWidget, preferences: Preferences, open_case: Callable[[Path], object]) -> None:
        super().__init__("R&ecent Cases", parent)
        self._preferences, self._open = preferences, open_case
        self.aboutToShow.connect(self.refresh)
        self.current: Callable[[], Path | None] = lambda: None
        """Returns the path of the open case, or None if it has not been named yet."""

    def note(self) -> None:
        """Record the open case as recent, if a list is being kept."""
        if path := self.current():
            self._preferences.note_case(path)

    def refresh(self) -> None:
        """Rebuild the menu. The files are not checked, because one may be on a network share that is unreachable."""
        self.clear()
        for path in self._preferences.recent_cases() or ():
            title = printable(f"{path.stem}  ({path.parent.name})").replace("&", "&&")
            self.addAction(title, partial(self._open, path))
        self.addSeparator()
        keep = self.addAction("&Keep a List on This Computer")
        keep.setCheckable(True)
        keep.setChecked(self._preferences.recent_cases() is not None)
        keep.toggled.connect(self._keep)

    def _keep(self, on: bool) -> None:
        self._preferences.keep_recent_cases(on)
        self.note()
