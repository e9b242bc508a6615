"""What all panels do alike."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from examiner_app.ui.session import Session

_NOTHING = object()


class Panel(QWidget):
    """Shows the session. It is refreshed on every change while it is visible, and on coming into view."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn_from: object = _NOTHING
        session.changed.connect(self.refresh_if_shown)
        session.opened.connect(self._start_afresh)

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def is_new(self, sources: object) -> bool:
        """Whether what the panel is drawn from differs from the last time it asked."""
        new, self._drawn_from = sources != self._drawn_from, sources
        return new

    def _start_afresh(self) -> None:
        self._drawn_from = _NOTHING
        self.refresh_if_shown()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
