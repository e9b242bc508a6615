"""`examiner-train` as a process of its own, whose progress arrives as lines of JSON."""

import json

from PySide6.QtCore import QObject, QProcess, Signal

from examiner_app.workflow.installation import training_command
from examiner_app.workflow.model_library import TrainingRequest

ENDINGS = ("done", "stopped", "error")
PATIENCE_MS = 15_000


class Trainer(QObject):
    said = Signal(dict)
    """An event, with at least `event` and `text`. Every run ends with exactly one of `ENDINGS`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running = False
        self._ending: dict[str, object] | None = None
        self._stopping = False
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail)

    def start(self, request: TrainingRequest) -> None:
        self.running, self._ending, self._stopping = True, None, False
        program, *arguments = *training_command(), *request.arguments()
        self._process.start(program, arguments)

    def stop(self) -> None:
        """Closing its input asks it to save a checkpoint and go."""
        self._stopping = True
        self._process.closeWriteChannel()

    def stop_and_wait(self) -> None:
        if self.running:
            self.stop()
            if not self._process.waitForFinished(PATIENCE_MS):
                self._process.kill()  # it resumes from its last checkpoint
                self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            try:
                event = json.loads(bytes(self._process.readLine().data()))
            except ValueError:  # a library's own printing
                continue
            if not isinstance(event, dict) or not {"event", "text"} <= event.keys():
                continue
            if event["event"] in ENDINGS:
                self._ending = event
            else:
                self.said.emit(event)

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._ending = {"event": "error", "text": f"Training could not be started: {self._process.errorString()}"}
            self._finish()

    def _finish(self) -> None:
        self._read()
        self.running = False
        last = bytes(self._process.readAllStandardError().data()).decode(errors="replace").strip().splitlines()[-1:]
        died = {"event": "error", "text": " ".join(["It ended unexpectedly, perhaps for lack of memory.", *last])}
        self.said.emit(self._ending or ({"event": "stopped", "text": "Stopped."} if self._stopping else died))
