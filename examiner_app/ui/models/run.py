"""A run of training, recalibrating or validating, as it goes. Closing this window does not stop it."""

import math
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar, QWidget

from examiner_app.text import counted, printable
from examiner_app.ui.models.curve import Curve
from examiner_app.ui.models.trainer import ENDINGS, Trainer
from examiner_app.ui.widgets import STRETCH, Banner, button, column, holding, label, named, row
from examiner_app.workflow.model_library import TrainingRequest

VERBS = {"train": "Training", "recalibrate": "Recalibrating", "validate": "Validating"}
UNCALIBRATED = "There was too little data to calibrate this model. It ranks writers, but shows no ratios and no leads."


class RunWindow(QDialog):
    ended = Signal()
    use_asked = Signal(Path)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.trainer = Trainer(self)
        self.request: TrainingRequest | None = None
        self.outcome = ""
        self._title, self.state = label(size=1.25, bold=True, wrap=True), label(role="muted", wrap=True)
        self.bar, self.problem, self.caution = QProgressBar(textVisible=False), Banner("danger"), Banner("caution")
        self.loss, self.accuracy = Curve("Loss", ".2f"), Curve("Accuracy on the training writers", ".0%", 1)
        self.log = named(QPlainTextEdit(readOnly=True), "What was found and done")
        self.stop, self.resume = button("Stop", self._stop), button("Resume", self._resume, primary=True)
        self.report = button("Open the Report", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._report)))
        self.use = button("Use This Model", self._use, primary=True)
        self._curves = holding(row(self.loss, self.accuracy))
        buttons = row(self.stop, self.resume, self.use, self.report, STRETCH, button("Close", self.hide))
        parts = self._title, self.state, self.bar, self.problem, self.caution, self._curves, self.log, buttons
        self.setLayout(column(*parts, margins=(18, 16, 18, 14), spacing=10))
        self.resize(760, 600)
        self.trainer.said.connect(self._hear)

    @property
    def _report(self) -> Path:
        assert self.request is not None
        return Path(
            self.request.out if self.request.command == "validate" else f"{self.request.out}.run/validation.html"
        )

    def start(self, request: TrainingRequest) -> None:
        self.request, self.outcome = request, ""
        self.setWindowTitle(VERBS[request.command])
        self._title.setText(f"{VERBS[request.command]} {request.name}")
        self._curves.setVisible(request.command == "train")
        self.loss.points, self.accuracy.points = [], []
        self.log.clear()
        self.problem.say("")
        self.caution.say("")
        self._advance("Starting…")
        self.trainer.start(request)
        self._offer()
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

    def _hear(self, event: dict[str, Any]) -> None:
        kind, text = event["event"], printable(event["text"])
        for step in [event] if kind == "step" else event.get("metrics", ()):
            self.loss.points.append((step["done"], step["loss"]))
            self.accuracy.points.append((step["done"], step["accuracy"]))
            self._curves.update()
        if kind == "step":
            left = counted(math.ceil(event["seconds_left"] / 60), "minute")
            self._advance(f"Training: about {left} left, and then calibrating and validating.", event["done"])
        elif kind == "stage":
            self._advance(text, event["done"] / event["total"] if event.get("total") else None)
        elif kind == "error":
            self.problem.say(text)
        elif kind != "stopped":
            self.log.appendPlainText(text)
        if kind == "device" or (kind == "enough" and not event.get("calibrates", True)):
            self.caution.say(text)
        if kind == "done":
            self.caution.say("" if event.get("calibrated", True) else UNCALIBRATED)
        if kind in ENDINGS:
            self.outcome = kind
            self.state.setText({"done": "Finished.", "stopped": "Stopped.", "error": "Not finished."}[kind])
            self._offer()
            self.ended.emit()

    def _offer(self) -> None:
        assert self.request is not None
        running, done = self.trainer.running, self.outcome == "done"
        self.bar.setVisible(running)
        self.stop.setVisible(running)
        self.stop.setEnabled(True)
        self.resume.setText("Resume" if self.request.command == "train" and self.outcome == "stopped" else "Try Again")
        self.resume.setVisible(not running and not done)
        self.use.setVisible(done and self.request.command != "validate")
        self.report.setVisible(done and self._report.exists())
