"""The base class of the window's panels."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from examiner_app.ui.session import Session

_NOTHING = object()


class SessionPanel(QWidget):
    """A widget that shows the open case. It is refreshed when it appears, and on every change while it is visible.

    A panel takes the names, results and notes that it shows from `session.visible`.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._last_inputs: object = _NOTHING
        session.changed.connect(self.refresh_if_shown)
        session.opened.connect(self._on_case_opened)

    def refresh(self) -> None:
        """Bring the widgets up to date with the session. Every subclass implements this."""
        raise NotImplementedError

    def refresh_if_shown(self) -> None:
        """Refresh the panel if it is visible."""
        if self.isVisible():
            self.refresh()

    def inputs_changed(self, sources: object) -> bool:
        """Return whether the values that the panel is drawn from differ from those of the previous call."""
        new, self._last_inputs = sources != self._last_inputs, sources
        return new

    def _on_case_opened(self) -> None:
        self._last_inputs = _NOTHING
        self.refresh_if_shown()

    def showEvent(self, event: QShowEvent) -> None:
        """Catch up with the changes that were made while the panel was hidden."""
        self.refresh()
