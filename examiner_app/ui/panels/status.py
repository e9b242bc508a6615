"""The foot of the window: progress with its Cancel, where the case is saved, and what the model runs on."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from examiner_app.text import printable
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Elided, button, holding, label, plain_tip, row

SAYING_MS = 8000


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(150)
        self.doing, self.saved, self.device = Elided(muted=True), label(role="muted"), label(role="muted")
        self.device.setMinimumWidth(1)
        self.cancel = button("Cancel", session.jobs.cancel)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self._switches = row(spacing=2)
        line = row(
            self.bar, self.cancel, self.doing, self.saved, self.device, self._switches, margins=(8, 0, 8, 0), spacing=14
        )
        line.setStretch(2, 1)
        line.addStrut(self.cancel.sizeHint().height())
        self.addPermanentWidget(holding(line), 1)
        self.setSizeGripEnabled(False)
        session.jobs.progressed.connect(self._progress)
        session.jobs.busy_changed.connect(self._busy)
        session.changed.connect(self._describe)
        self._saying = QTimer(self, singleShot=True, interval=SAYING_MS)
        self._saying.timeout.connect(self._busy)
        self._busy()

    def _progress(self, title: str, done: int, total: int, step: str) -> None:
        self.bar.setRange(0, total if total > 1 else 0)
        self.bar.setValue(done)
        count = f", {done + 1} of {total}" if total > 1 else ""
        self.doing.show_text(f"{title}{count}: {step}" if step and not self._session.concealed else f"{title}{count}…")

    def add_switch(self, action: QAction) -> None:
        switch = QToolButton()
        switch.setDefaultAction(action)
        switch.setStyleSheet("padding: 1px")
        self._switches.addWidget(switch)

    def say(self, text: str) -> None:
        """Until there is work to tell of, or a few seconds have passed."""
        self.doing.show_text(text)
        self._saying.start()

    def _busy(self) -> None:
        busy = self._session.jobs.busy
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if not busy:
            self.doing.show_text("")

    def _describe(self) -> None:
        session, model = self._session, self._session.model
        self.saved.setText("Read-only" if session.case.read_only else "Every change is saved")
        self.saved.setToolTip(plain_tip(printable(str(session.case.path))))
        if model:
            reason = self.fontMetrics().elidedText(model.device.reason, Qt.TextElideMode.ElideRight, 420)
            self.device.setText(f"{model.device.name.upper()}: {reason}")
            self.device.setToolTip(
                plain_tip(f"{model.device.reason}\nModel: {model.card.name}\nSHA-256: {model.sha256}")
            )
        else:
            self.device.setText("No model" if session.model_error else "")
            self.device.setToolTip(plain_tip(session.model_error))
