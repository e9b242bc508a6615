"""The window that shows the progress of training, recalibration or validation."""

import math
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar, QWidget

from examiner_app.text import counted, printable
from examiner_app.ui.models.curve import TrainingCurve
from examiner_app.ui.models.trainer import FINAL_EVENTS, TrainerProcess
from examiner_app.ui.widgets import (
    STRETCH,
    Banner,
    button,
    column,
    label,
    row,
    widget_with_layout,
    with_accessible_name,
)
from examiner_app.workflow.model_library import TrainingRequest

VERBS = {"train": "Training", "recalibrate": "Recalibrating", "validate": "Validating"}
UNCALIBRATED = (
    "There was too little data to calibrate this model's likelihood ratios. It ranks writers, but shows no ratios and "
    "suggests no writer as a lead."
)


class RunWindow(QDialog):
    """A window that starts training, recalibrating or validating a model, and shows the progress and the log.

    Closing the window does not stop the work.
    """

    ended = Signal()
    use_asked = Signal(Path)
    """Sent with the path of the new model when the examiner asks to use it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.trainer = TrainerProcess(self)
        self.request: TrainingRequest | None = None
        self.outcome = ""
        self._title, self.state = label(size=1.25, bold=True, wrap=True), label(role="muted", wrap=True)
        self.bar, self.problem, self.caution = QProgressBar(textVisible=False), Banner("danger"), Banner("caution")
        self.loss, self.accuracy = (
            TrainingCurve("Loss", ".2f"),
            TrainingCurve("Accuracy on the training writers", ".0%", 1),
        )
        self.device_note = Banner("note")
        self.log = with_accessible_name(QPlainTextEdit(readOnly=True), "Log of the run")
        self.stop, self.resume = button("Stop", self._stop), button("Resume", self._resume, primary=True)
        self.report = button("Open the Report", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._report)))
        self.use = button("Use This Model", self._use, primary=True)
        self._curves = widget_with_layout(row(self.loss, self.accuracy))
        buttons = row(self.stop, self.resume, self.use, self.report, STRETCH, button("Close", self.hide))
        parts = (
            self._title,
            self.state,
            self.bar,
            self.problem,
            self.caution,
            self.device_note,
            self._curves,
            self.log,
            buttons,
        )
        self.setLayout(column(*parts, margins=(18, 16, 18, 14), spacing=10))
        self.resize(760, 600)
        self.trainer.event_received.connect(self._show_event)

    @property
    def _report(self) -> Path:
        assert self.request is not None
        return Path(
            self.request.out if self.request.command == "validate" else f"{self.request.out}.run/validation.html"
        )

    def start(self, request: TrainingRequest) -> None:
        """Start a run, or resume it from its checkpoint, and show the window."""
        self.request, self.outcome = request, ""
        self.setWindowTitle(VERBS[request.command])
        self._title.setText(f"{VERBS[request.command]} {request.name}")
        self._curves.setVisible(request.command == "train")
        self.loss.points, self.accuracy.points = [], []
        self.log.clear()
        for banner in (self.problem, self.caution, self.device_note):
            banner.say("")
        self._advance("Starting…")
        self.trainer.start(request)
        self._update_buttons()
        self.show()
        self.raise_()

    def _stop(self) -> None:
        self.trainer.stop()
        self.stop.setEnabled(False)

    def _resume(self) -> None:
        if self.request:
            self.start(self.request)

    def _use(self) -> None:
        if self.request:
            self.use_asked.emit(Path(self.request.out))
            self.hide()

    def _advance(self, text: str, share: float | None = None) -> None:
        self.state.setText(text)
        self.bar.setRange(0, 0 if share is None else 1000)
        self.bar.setValue(round(1000 * (share or 0)))

    def _show_event(self, event: dict[str, Any]) -> None:
        kind, text = event["event"], printable(event["text"])
        for step in [event] if kind == "step" else event.get("metrics", ()):
            self.loss.points.append((step["done"], step["loss"]))
            self.accuracy.points.append((step["done"], step["accuracy"]))
            self._curves.update()
        if kind == "step":
            left = counted(math.ceil(event["seconds_left"] / 60), "minute")
            self._advance(f"Training will take about {left} more. Calibration and validation follow.", event["done"])
        elif kind == "stage":
            self._advance(text, event["done"] / event["total"] if event.get("total") else None)
        elif kind == "error":
            self.problem.say(text)
        elif kind != "stopped":
            self.log.appendPlainText(text)
        if kind == "device":
            self.device_note.say(text)
        if kind == "enough" and not event.get("calibrates", True):
            self.caution.say(text)
        if kind == "done":
            self.caution.say("" if event.get("calibrated", True) else UNCALIBRATED)
        if kind in FINAL_EVENTS:
            self.outcome = kind
            self.state.setText(
                {"done": "The run has finished.", "stopped": "The run was stopped.", "error": "The run failed."}[kind]
            )
            self._update_buttons()
            self.ended.emit()

    def _update_buttons(self) -> None:
        assert self.request is not None
        running, done = self.trainer.running, self.outcome == "done"
        self.bar.setVisible(running)
        self.stop.setVisible(running)
        self.stop.setEnabled(True)
        self.resume.setText("Resume" if self.request.command == "train" and self.outcome == "stopped" else "Try Again")
        self.resume.setVisible(not running and not done)
        self.use.setVisible(done and self.request.command != "validate")
        self.report.setVisible(done and self._report.exists())
