"""Running work outside the GUI thread.

Jobs that change the case run one at a time on a single thread, and show their progress. Fetches, which only load
something to display, run alongside them. A new fetch replaces any earlier one that has the same key.
"""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from examiner_app.case.errors import CaseError
from examiner_app.engine.model import ModelError
from examiner_app.scans.page import ScanError
from examiner_app.workflow.task import Cancelled, Task

T = TypeVar("T")


@dataclass(eq=False)
class _Job:
    title: str
    task: Task
    future: Future[Any] | None = None
    owed: bool = False


class Jobs(QObject):
    """Runs functions in the background, and delivers their results and errors on the GUI thread."""

    progressed = Signal(str, int, int, str)
    """Sent with the title of a job, the steps done, the total of steps, and a description of the current step."""
    busy_changed = Signal()
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(1, "examiner-work")
        self._fetchers = ThreadPoolExecutor(2, "examiner-fetch")
        self._work: list[_Job] = []
        self._fetches: dict[Hashable, _Job] = {}
        self._running: set[_Job] = set()
        self._generation = 0
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether any job is running or queued. Background loads for display, which `look` starts, do not count."""
        return bool(self._work)

    @property
    def owed(self) -> list[str]:
        """The titles of the unfinished jobs that will write a file for the examiner."""
        return [job.title for job in self._work if job.owed]

    @property
    def idle(self) -> bool:
        """Whether nothing is running or queued: neither a job nor a background load for display."""
        return not self._running

    def post(self, call: Callable[[], object]) -> None:
        """Arrange, from any thread, for a function to be called on the GUI thread unless the case is closed first."""
        self._posted.emit((self._generation, call))

    def _call(self, posted: tuple[int, Callable[[], object]]) -> None:
        if posted[0] == self._generation:
            posted[1]()

    def work(
        self,
        title: str,
        run: Callable[[Task], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        owed: bool = False,
    ) -> None:
        """Queue a job, and call `done` with its result. Set `owed` if the job writes a file for the examiner."""

        def progress(count: int, total: int, text: str) -> None:
            self.post(lambda: self.progressed.emit(title, count, total, text))

        job = _Job(title, Task(on_progress=progress), owed=owed)
        self._work.append(job)
        if len(self._work) == 1:
            self.progressed.emit(title, 0, 0, "")
            self.busy_changed.emit()
        self._start(self._worker, job, run, done)

    def look(self, key: Hashable, run: Callable[[Task], T], done: Callable[[T], object]) -> None:
        """Call `run` in the background to load something for display, and pass its result to `done`.

        Any earlier load with the same `key` is cancelled.
        """
        self.forget(key)
        job = self._fetches[key] = _Job("", Task())
        self._start(self._fetchers, job, run, done)

    def forget(self, key: Hashable) -> None:
        """Cancel the loading of data for display that was started with this key, if it is still running."""
        if job := self._fetches.pop(key, None):
            job.task.stop.set()

    def cancel(self) -> None:
        """Stop the current job and all queued jobs. Whatever they have already saved is kept."""
        for job in self._work:
            job.task.stop.set()

    def settle(self) -> None:
        """Stop all jobs and background loads, wait for them to end, and discard their results."""
        for job in self._running:
            job.task.stop.set()
        wait([job.future for job in self._running if job.future])
        self._generation += 1
        self._work, self._fetches, self._running = [], {}, set()
        self.busy_changed.emit()

    def shut_down(self) -> None:
        """Stop everything and end the threads."""
        self.settle()
        self._worker.shutdown()
        self._fetchers.shutdown()

    def _start(
        self, pool: ThreadPoolExecutor, job: _Job, run: Callable[[Task], T], done: Callable[[T], object]
    ) -> None:
        def body() -> None:
            try:
                job.task.progress(0, 0, "")
                result = run(job.task)
            except Exception as error:
                failure = error
                self.post(lambda: self._finish(job, lambda: self._report(failure)))
            else:
                self.post(lambda: self._finish(job, lambda: done(result)))

        self._running.add(job)
        job.future = pool.submit(body)

    def _finish(self, job: _Job, deliver: Callable[[], object]) -> None:
        self._running.discard(job)
        if job in self._work:
            self._work.remove(job)
            self.busy_changed.emit()
            deliver()
        elif not job.task.stop.is_set():
            self._fetches = {key: each for key, each in self._fetches.items() if each is not job}
            deliver()

    def _report(self, error: Exception) -> None:
        if isinstance(error, CaseError | ScanError | ModelError):
            self.failed.emit(str(error))
        elif not isinstance(error, Cancelled):
            raise error
