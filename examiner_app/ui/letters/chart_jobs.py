"""Makes the changes to a letter chart in the background, strictly one after another."""

from collections.abc import Callable
from dataclasses import dataclass

from examiner_app.case.edits import letter_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.records.contents import Change, is_collection_id
from examiner_app.case.records.letters import LetterRow
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.session import Session
from examiner_app.workflow.letter_chart import ChartMaker
from examiner_app.workflow.task import Task


@dataclass(frozen=True)
class ChartJob:
    """One pending change to a letter chart, such as adding or approving a row, that is computed in the background."""

    document: str
    counterpart: str
    rows_of: Callable[[ChartMaker], list[LetterRow]]
    """Computes the chart's new rows."""
    action: str
    what: Callable[[list[LetterRow]], str]
    """Describes the change for the audit trail, given the new rows."""


class ChartJobs:
    """A queue in which each change starts only when the one before it is saved, so that quick key presses all count."""

    def __init__(self, session: Session, texts: TranscriptLoader) -> None:
        self._session, self._texts = session, texts
        self._waiting: list[ChartJob] = []
        self._is_running = False
        session.jobs.busy_changed.connect(self._on_busy_changed)

    def add(self, job: ChartJob) -> None:
        """Start a change, or queue it behind the running one. If that fails or is cancelled, the queue is dropped."""
        if self._is_running:
            self._waiting.append(job)
        else:
            self._waiting.clear()
            self._start(job)

    def _on_busy_changed(self) -> None:
        self._is_running &= self._session.jobs.busy

    def _start(self, job: ChartJob) -> None:
        self._is_running = True
        self._session.jobs.work("Updating the letter chart", lambda task: self._make(job, task), self._save)

    def _make(self, job: ChartJob, task: Task) -> tuple[Change, list[bytes]]:
        session, contents = self._session, self._session.unredacted
        if job.document not in contents.documents or job.counterpart not in {*contents.writers, *contents.documents}:
            raise CaseError("The document or the writer has been removed.")
        maker = ChartMaker(self._texts.ready(), contents, job.document, job.counterpart, task.checkpoint)
        rows = job.rows_of(maker)
        # Copy a collection's scans into the case, so that the chart prints when the collection is unavailable.
        places = {each.place.original: each.place for one in rows for each in one.known.occurrences}
        borrowed = [
            e for sha, e in places.items() if is_collection_id(e.document) and not session.case.has_original(sha)
        ]
        originals = [session.holdings.original(each.document, each.original) for each in borrowed]
        return letter_edits.set_chart(contents, maker.chart, rows, job.action, job.what(rows)), originals

    def _save(self, made: tuple[Change, list[bytes]]) -> None:
        self._is_running = False
        if self._session.commit(made[0], originals=made[1]) and self._waiting:
            self._start(self._waiting.pop(0))
