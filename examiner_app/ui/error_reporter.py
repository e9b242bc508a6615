"""Reporting unexpected errors in a dialog, and in a log that records only where in the code they arose.

An error's message and a frame's variables may hold names or writing from a case, so neither is ever recorded.
"""

import faulthandler
import platform
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from examiner_app import __version__
from examiner_app.case.records.base import now

MAX_LOG_BYTES = 1_000_000


def traceback_outline(error: BaseException) -> str:
    """Return the types of an error and its causes, each with the modules, functions and lines of its traceback."""
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    lines = []
    for each in chain:
        lines.append(f"{type(each).__module__}.{type(each).__qualname__}")
        frames = list(traceback.walk_tb(each.__traceback__))[-40:]
        lines += [f"  {frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}:{line}" for frame, line in frames]
    return "\n".join(lines)


class ErrorReporter(QObject):
    """Logs unexpected errors to a file, and tells the examiner about them."""

    _happened = Signal(str)

    def __init__(self, log: Path) -> None:
        super().__init__()
        self.log = log
        self.dialog: QMessageBox | None = None
        self._logged: set[str] = set()
        self._file: TextIO | None = None
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
                log.replace(log.with_suffix(".old.log"))
        with suppress(OSError):  # A full disk must not stop the program from starting.
            self._file = log.open("a", encoding="utf-8")
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def watch(self) -> None:
        """Report the uncaught errors of every thread.

        Except on Windows, also log the stack of a crash in native code.
        """
        sys.excepthook = lambda kind, error, trace: self.report(error)
        threading.excepthook = lambda caught: self.report(caught.exc_value or caught.exc_type())
        if self._file and sys.platform != "win32":  # It would also log exceptions that Windows handles itself.
            faulthandler.enable(self._file)

    def report(self, error: BaseException) -> None:
        """Log and show an error, from any thread. An error that repeats, as one in painting does, is logged once."""
        text = traceback_outline(error)
        if self._file and text not in self._logged:
            self._logged.add(text)
            with suppress(OSError):
                print(now(), f"Examiner {__version__}", platform.platform(), file=self._file)
                print(text, end="\n\n", file=self._file, flush=True)
        self._happened.emit(text)

    def _show(self, text: str) -> None:
        if self.dialog and self.dialog.isVisible():
            return
        box = self.dialog = QMessageBox(QApplication.activeModalWidget())
        box.setWindowTitle("Examiner")
        box.setIcon(QMessageBox.Icon.Critical)
        box.setTextFormat(Qt.TextFormat.PlainText)
        where = f"The error log contains nothing from your case. It is in {self.log}" if self._file else ""
        box.setText(
            "An unexpected error occurred.\n\n"
            f"Your last action may not have been completed. Everything before it is saved. {where}"
        )
        box.setDetailedText(text)
        box.setModal(False)
        box.destroyed.connect(lambda: setattr(self, "dialog", None) if self.dialog is box else None)
        box.show()
