"""The status bar, which shows the progress of work, whether the case is saved, and the device that runs the model."""

from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from examiner_app.case.unnamed import is_unnamed
from examiner_app.text import printable
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import ElidedLabel, button, label, plain_tooltip, row, timer, widget_with_layout

MESSAGE_DURATION_MS = 8000
DEVICE_NAMES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "webgpu": "the GPU (WebGPU)"}


class StatusBar(QStatusBar):
    """The status bar of the main window."""

    def __init__(self, session: Session, unnamed_folder: Path) -> None:
        super().__init__()
        self._session, self._unnamed_folder = session, unnamed_folder
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(150)
        self.doing, self.saved, self.device = ElidedLabel(muted=True), label(role="muted"), label(role="muted")
        self.device.setMinimumWidth(1)
        self.cancel = button("Cancel", session.jobs.cancel)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self._switches = row(spacing=2)
        line = row(
            self.bar,
            self.cancel,
            self.doing,
            self.saved,
            self.device,
            self._switches,
            margins=(8, 0, 8, 0),
            spacing=14,
            grow=self.doing,
        )
        line.addStrut(self.cancel.sizeHint().height())
        self.addPermanentWidget(widget_with_layout(line), 1)
        self.setSizeGripEnabled(False)
        session.jobs.progressed.connect(self._progress)
        session.jobs.busy_changed.connect(self._busy)
        session.changed.connect(self._describe)
        self._message_timer = timer(self, MESSAGE_DURATION_MS, self._busy)
        self._busy()

    def _progress(self, title: str, done: int, total: int, step: str) -> None:
        self.bar.setRange(0, total if total > 1 else 0)
        self.bar.setValue(done)
        count = f", {done + 1} of {total}" if total > 1 else ""
        step = self._session.visible.unless_concealed(step, "")
        self.doing.show_text(f"{title}{count}: {step}" if step else f"{title}{count}…")

    def add_switch(self, action: QAction) -> None:
        """Add a small button for an action at the right end."""
        switch = QToolButton()
        switch.setDefaultAction(action)
        switch.setStyleSheet("padding: 1px")
        self._switches.addWidget(switch)

    def say(self, text: str) -> None:
        """Show a message for a few seconds, or until there is progress to report."""
        self.doing.show_text(text)
        self._message_timer.start()

    def _busy(self) -> None:
        busy = self._session.jobs.busy
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        if not busy:
            self.doing.show_text("")

    def _describe(self) -> None:
        session, model = self._session, self._session.model
        state = "Changes are saved automatically"
        if is_unnamed(session.case, self._unnamed_folder):
            state = "Kept in a temporary file until you choose Save As"
        self.saved.setText("Read-only" if session.case.read_only else state)
        self.saved.setToolTip(plain_tooltip(printable(str(session.case.path))))
        if model:
            self.device.setText(f"Running on {DEVICE_NAMES[model.device.name]}")
            tip = "The program does not need a graphics processor (GPU). You can choose under Model › Device."
            self.device.setToolTip(
                plain_tooltip(f"{tip}\n{model.device.reason}\nModel: {model.card.name}\nSHA-256: {model.sha256}")
            )
        else:
            self.device.setText("No model is loaded" if session.models.error else "")
            self.device.setToolTip(plain_tooltip(session.models.error))
