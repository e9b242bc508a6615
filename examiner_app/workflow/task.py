"""How long work on a case says where it is, and is asked to stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path


class Cancelled(Exception):
    """The work was asked to stop. What it had finished is saved."""


@dataclass(frozen=True)
class Failure:
    """A file that was passed over, and why."""

    path: Path
    cause: str
    repeated: bool = False
    """Nothing is wrong with it: the very same file is in that place already."""
    harmless: bool = False
    """No writing is missing for want of it."""


@dataclass
class Task:
    on_progress: Callable[[int, int, str], None] = lambda done, total, text: None
    """Gets the steps done, their total (0 if unknown) and what is being done."""
    on_failure: Callable[[Failure], None] = lambda failure: None
    stop: threading.Event = field(default_factory=threading.Event)

    def checkpoint(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def progress(self, done: int, total: int, text: str) -> None:
        self.checkpoint()
        self.on_progress(done, total, text)
