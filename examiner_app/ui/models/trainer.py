"""Running `examiner-train` as a separate process, which reports its progress as lines of JSON."""

import json

from PySide6.QtCore import QObject, QProcess, Signal

from examiner_app.workflow.installation import training_command
from examiner_app.workflow.model_library import TrainingRequest

FINAL_EVENTS = ("done", "stopped", "error")
STOP_TIMEOUT_MS = 15_000


class TrainerProcess(QObject):
    """Starts and stops the training program, and passes on its events."""

    event_received = Signal(dict)
    """Sent with each event, which has the keys `event` and `text`. A run ends with one of `FINAL_EVENTS`."""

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
        """Start the training program with the arguments of a request."""
        self.running, self._ending, self._stopping = True, None, False
        program, *arguments = *training_command(), *request.arguments()
        self._process.start(program, arguments)

    def stop(self) -> None:
        """Ask the process to save a checkpoint and exit, by closing its standard input."""
        self._stopping = True
        self._process.closeWriteChannel()

    def stop_and_wait(self) -> None:
        """Stop the process and wait for it. Kill it if it has not ended within `STOP_TIMEOUT_MS`."""
        if self.running:
            self.stop()
            if not self._process.waitForFinished(STOP_TIMEOUT_MS):
                self._process.kill()  # The run can still be resumed from its last checkpoint.
                self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            try:
                event = json.loads(bytes(self._process.readLine().data()))
            except ValueError:  # Some libraries print lines of their own.
                continue
            if not isinstance(event, dict) or not {"event", "text"} <= event.keys():
                continue
            if event["event"] in FINAL_EVENTS:
                self._ending = event
            else:
                self.event_received.emit(event)

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._ending = {"event": "error", "text": f"Training could not be started: {self._process.errorString()}"}
            self._finish()

    def _finish(self) -> None:
        self._read()
        self.running = False
        last = bytes(self._process.readAllStandardError().data()).decode(errors="replace").strip().splitlines()[-1:]
        died = {
            "event": "error",
            "text": " ".join(
                ["The work on the model ended unexpectedly. The computer may have run out of memory.", *last]
            ),
        }
        self.event_received.emit(self._ending or ({"event": "stopped", "text": "Stopped."} if self._stopping else died))
