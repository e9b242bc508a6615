"""Importing scans into the open case in the background."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from examiner_app.case.records.contents import Change
from examiner_app.ui.session import Session
from examiner_app.workflow import examine, intake
from examiner_app.workflow.intake import Arrival
from examiner_app.workflow.task import Failure, Task


class Importer(QObject):
    """Adds scans to the session's case, examines them, and shows the first questioned one as soon as it arrives."""

    file_skipped = Signal(object)
    """Sent with the `Failure` of each file that could not be added."""
    container_added = Signal(str)
    """Sent with a document's id when the only file of an import turns out to contain several scans."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session

    def import_scans(self, find: Callable[[], Sequence[Arrival]], *, undoable: bool = True) -> None:
        """Import the scans that `find` lists. It runs on the worker thread, because a network folder can be slow."""
        session, batch, shown = self._session, object(), False
        if session.case.read_only:
            session.error_reported.emit(f"This case is read-only. {session.case.read_only}")
            return

        def arrived(change: Change, document: str, alone: bool) -> None:
            nonlocal shown
            if undoable:
                session.history.record(change, batch)
            record = session.case.contents.documents.get(document)
            if record and record.writer is None and not shown:
                shown = True
                session.refresh()
                session.show_document(document)
            if record and alone and len({each.part for each in session.case.contents.exhibit_of(document).sheets}) > 1:
                session.refresh()
                self.container_added.emit(document)

        def run(task: Task) -> None:
            def added(change: Change, document: str) -> None:
                session.jobs.post(lambda: arrived(change, document, len(scans) == 1))

            def skipped(failure: Failure) -> None:
                session.jobs.post(lambda: self.file_skipped.emit(failure))

            task.on_failure = skipped
            scans = find()
            if session.models.error:  # The scans are kept even though they cannot be examined.
                intake.import_files(session.case, scans, task, lambda change, document, page: added(change, document))
            examine.import_and_examine(session.holdings, session.models.wait(task), scans, task, added)

        session.jobs.work("Adding scans", run)
