"""Work off the GUI thread.

Work that changes the case waits its turn on one thread and shows progress. Looks, which only fetch something to
show, run beside it, and a newer look supersedes an older one of the same key.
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
    progressed = Signal(str, int, int, str)
    """The work's title, steps done, their total, and the step in hand."""
    busy_changed = Signal()
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = ThreadPoolExecutor(1, "examiner-work")
        self._lookers = ThreadPoolExecutor(2, "examiner-look")
        self._work: list[_Job] = []
        self._looks: dict[Hashable, _Job] = {}
        self._running: set[_Job] = set()
        self._era = 0
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._work)

    @property
    def owed(self) -> list[str]:
        """The titles of the unfinished work that is to give the examiner a file."""
        return [job.title for job in self._work if job.owed]

    @property
    def idle(self) -> bool:
        return not self._running

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have something done on the GUI thread, unless the case is closed first."""
        self._posted.emit((self._era, call))

    def _call(self, posted: tuple[int, Callable[[], object]]) -> None:
        if posted[0] == self._era:
            posted[1]()

    def work(
        self,
        title: str,
        run: Callable[[Task], T],
        done: Callable[[T], object] = lambda result: None,
        *,
        owed: bool = False,
    ) -> None:
        def progress(count: int, total: int, text: str) -> None:
            self.post(lambda: self.progressed.emit(title, count, total, text))

        job = _Job(title, Task(on_progress=progress), owed=owed)
        self._work.append(job)
        if len(self._work) == 1:
            self.progressed.emit(title, 0, 0, "")
            self.busy_changed.emit()
        self._start(self._worker, job, run, done)

    def look(self, key: Hashable, run: Callable[[Task], T], done: Callable[[T], object]) -> None:
        self.forget(key)
        job = self._looks[key] = _Job("", Task())
        self._start(self._lookers, job, run, done)

    def forget(self, key: Hashable) -> None:
        if job := self._looks.pop(key, None):
            job.task.stop.set()

    def cancel(self) -> None:
        """Stop the work in hand and all that waits. What is finished stays."""
        for job in self._work:
            job.task.stop.set()

    def settle(self) -> None:
        """Stop everything, wait for it, and drop what it would have reported."""
        for job in self._running:
            job.task.stop.set()
        wait([job.future for job in self._running if job.future])
        self._era += 1
        self._work, self._looks, self._running = [], {}, set()
        self.busy_changed.emit()

    def shut_down(self) -> None:
        self.settle()
        self._worker.shutdown()
        self._lookers.shutdown()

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
            self._looks = {key: each for key, each in self._looks.items() if each is not job}
            deliver()

    def _report(self, error: Exception) -> None:
        if isinstance(error, CaseError | ScanError | ModelError):
            self.failed.emit(str(error))
        elif not isinstance(error, Cancelled):
            raise error
