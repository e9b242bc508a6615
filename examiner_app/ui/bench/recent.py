"""The list of recent cases. A laboratory may want no trace of them, so none is kept until it is asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from examiner_app.text import printable
from examiner_app.ui.preferences import Preferences


class RecentCases(QMenu):
    def __init__(self, parent: QWidget, preferences: Preferences, open_case: Callable[[Path], object]) -> None:
        super().__init__("R&ecent Cases", parent)
        self._preferences, self._open = preferences, open_case
        self.aboutToShow.connect(self.refresh)
        self.current: Callable[[], Path | None] = lambda: None
        """The open case, if it has a name."""

    def note(self) -> None:
        if path := self.current():
            self._preferences.note_case(path)

    def refresh(self) -> None:
        """No file is looked at before it is chosen: it may be on a share that is out of reach."""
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
