"""The card that states the outcome of a ranking. "No lead" is as much an answer as a lead, so it is as prominent."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from examiner_app.evidence.results import Outcome
from examiner_app.ui import theme
from examiner_app.ui.painting import set_style, smooth_painter
from examiner_app.ui.widgets import column, label

OUTCOME_COLOURS = {Outcome.LEAD: "lead", Outcome.NO_LEAD: "no_lead"}


class OutcomeCard(QWidget):
    """A coloured card with a title and a sentence of explanation."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.reason = label(wrap=True, size=1.4, bold=True), label(wrap=True)
        self._tone = ""
        self.setLayout(column(self.title, self.reason, margins=(14, 11, 14, 12), spacing=4))

    def say(self, title: str, reason: str, tone: str = "") -> None:
        """Set the texts. `tone` names the theme's colour for the background, which is neutral by default."""
        self.title.setText(title)
        self.reason.setText(reason)
        if tone != self._tone:
            self._tone = tone
            self.setStyleSheet("QLabel { color: white; }" if tone else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the background."""
        with smooth_painter(self) as painter:
            set_style(painter, fill=getattr(theme.current(), self._tone or "hover"))
            painter.drawRoundedRect(QRectF(self.rect()), 8, 8)
