"""The start page, which is shown while the case is empty."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from examiner_app.ui.drops import DropZone
from examiner_app.ui.widgets import STRETCH, IconLabel, button, column, label, row, widget_with_layout


class StartPage(QWidget):
    """Shows where to drop questioned and known writing, and offers to open a case or the sample."""

    dropped_questioned = Signal(list)
    dropped_known = Signal(list)

    def __init__(self, trigger: Callable[[str], object]) -> None:
        """`trigger` runs an action by its name."""
        super().__init__()
        self._trigger = trigger
        self.questioned = self._zone(
            "add-document",
            "Questioned documents",
            "Drop scans, photographs or PDFs here, or a whole folder of them.",
            ("Choose Scans…", "add-questioned"),
            self.dropped_questioned.emit,
        )
        self.known = self._zone(
            "add-writers",
            "Known writers",
            "Drop a folder that has one sub-folder of scans for each writer.",
            ("Choose a Folder…", "enrol"),
            self.dropped_known.emit,
        )
        title = label("Start a case", size=1.9, bold=True, centred=True)
        promise = label(
            "Your scans are copied into the case unchanged, and never leave this computer.",
            "muted",
            wrap=True,
            centred=True,
        )
        others = button("Open a Case…", lambda: trigger("open")), button("Try the Sample", lambda: trigger("sample"))
        zones = row(self.questioned, self.known, margins=(0, 14, 0, 14), spacing=18)
        self._recent = button("Recent Cases")
        middle = widget_with_layout(
            column(title, promise, zones, row(STRETCH, others[0], self._recent, others[1], STRETCH), spacing=8)
        )
        middle.setMaximumWidth(720)
        centred = row(STRETCH, middle, STRETCH)
        centred.setStretch(1, 20)
        self.setLayout(column(STRETCH, centred, STRETCH, margins=(12, 6, 12, 6)))

    def offer(self, recent: QMenu) -> None:
        """Attach the menu of recent cases to its button."""
        self._recent.setMenu(recent)

    def _zone(
        self, icon: str, title: str, text: str, choose: tuple[str, str], dropped: Callable[[list[Path]], object]
    ) -> DropZone:
        lines = label(title, size=1.25, bold=True, centred=True), label(text, "muted", wrap=True, centred=True)
        browse = row(STRETCH, button(choose[0], lambda: self._trigger(choose[1])), STRETCH, margins=(0, 8, 0, 0))
        picture = row(STRETCH, IconLabel(icon, "accent", 44), STRETCH)
        return DropZone(column(picture, *lines, browse, margins=(14, 22, 14, 20), spacing=8), dropped)
