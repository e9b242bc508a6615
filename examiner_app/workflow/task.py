"""Progress reporting and cancellation for long-running work."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


class Cancelled(Exception):
    """Raised when work is asked to stop. Whatever it had already finished is saved."""


@dataclass(frozen=True)
class Failure:
    """A file that an import skipped, with the reason."""

    path: Path
    cause: str
    repeated: bool = False
    """True if the file was skipped only because an identical one is already in the same place in the case."""
    harmless: bool = False
    """True if skipping the file loses no handwriting."""


@dataclass
class Task:
    """The means by which a long-running job reports progress and failures, and is asked to stop."""

    on_progress: Callable[[int, int, str], None] = lambda done, total, text: None
    """Receives the number of steps done, the total (0 if unknown) and a description of the current step."""
    on_failure: Callable[[Failure], None] = lambda failure: None
    stop: threading.Event = field(default_factory=threading.Event)

    def checkpoint(self) -> None:
        """Raise `Cancelled` if the work has been asked to stop."""
        if self.stop.is_set():
            raise Cancelled

    def progress(self, done: int, total: int, text: str) -> None:
        """Report progress, or raise `Cancelled` if the work has been asked to stop."""
        self.checkpoint()
        self.on_progress(done, total, text)
