"""The open case and what is being looked at: the one object that every panel reads and acts through."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from examiner_app.actions.focus import Focus, Side, Spot, first_page
from examiner_app.actions.undo import History
from examiner_app.case import blind, edits
from examiner_app.case.contents import Change, Contents, is_borrowed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Document, Place
from examiner_app.case.results import RankingResult, Result
from examiner_app.case.signature_standing import signatures_due
from examiner_app.engine.model import Model, ModelError
from examiner_app.engine.reader import shipped_reader
from examiner_app.ui.jobs import Jobs
from examiner_app.workflow import examine, intake
from examiner_app.workflow.intake import Arrival
from examiner_app.workflow.reading import read_documents
from examiner_app.workflow.task import Failure, Task
from examiner_app.workflow.viewing import Viewer

REFRESH_MS, REFRESH_SHARE = (30, 120), 0.1
"""Changes from a worker are shown together: within these waits, so that showing them takes that share of the time."""


class Session(QObject):
    changed = Signal()
    opened = Signal()
    revealed = Signal()
    """The word in focus should be brought into view."""
    leaving = Signal()
    """Text that is being typed should be saved now."""
    complained = Signal(str)
    passed_over = Signal(object)
    unpacked = Signal(str)
    """A file that was handed over by itself has become this document, and holds several scans."""

    def __init__(self, parent: QObject, case: Case) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.complained)
        self.jobs.busy_changed.connect(self._refresh_soon)
        self.model: Model | None = None
        self.model_error = ""
        self._loader = ThreadPoolExecutor(1, "examiner-model")
        self._loading: Future[Model] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        self._adopt(case)

    def _adopt(self, case: Case) -> None:
        self.case = case
        self.holdings = Holdings(case, read_collections=False)
        self.viewer = Viewer(self.holdings)
        self.history = History(self._apply)
        self.focus = Focus()
        case.on_change = lambda: self.jobs.post(self._refresh_soon)
        self.refresh()

    def open(self, case: Case) -> None:
        """Go on with another case. The caller has closed the last one."""
        self._adopt(case)
        self.opened.emit()
        self.await_model()  # leaving the last case may have cancelled this

    def shut_down(self) -> None:
        self.jobs.shut_down()
        self._loader.shutdown()
        self._timer.stop()

    @property
    def settled(self) -> bool:
        return self.jobs.idle and not self._timer.isActive()

    def _refresh_soon(self) -> None:
        if not self.jobs.busy or not self._timer.isActive():
            self._timer.start(self._wait if self.jobs.busy else 0)

    def refresh(self) -> None:
        self._timer.stop()
        started = time.perf_counter()
        if not self.holdings.is_current and not self.jobs.busy:
            self.jobs.work("Opening the collections", lambda task: self.holdings.refresh(asked=False))
        self.snapshot = self.holdings.snapshot()
        self.contents: Contents = blind.as_shown(self.snapshot.contents)
        self.focus = self.focus.mended(self.contents)
        self.questioned = self.focus.questioned.document if self.focus.questioned else None
        self.concealed = blind.is_concealed(self.contents, self.questioned)
        self.aliases = blind.aliases(self.contents, self.questioned) if self.concealed else {}
        self.changed.emit()
        self._wait = int(np.clip(1000 * (time.perf_counter() - started) / REFRESH_SHARE, *REFRESH_MS))

    @property
    def result(self) -> RankingResult | None:
        handwriting = self.questioned and not self.contents.documents[self.questioned].is_signature
        return self.contents.rankings.get(self.questioned or "") if handwriting else None

    @property
    def front(self) -> Spot | None:
        return self.focus.spot(self.focus.front)

    def name(self, key: str) -> str:
        """What a writer or document is called on screen, which blind mode decides."""
        document = self.contents.documents.get(key)
        if self.concealed and document and document.writer:
            return f"Exemplar {self.contents.known_of(document.writer).index(document) + 1}"
        if self.concealed and not document:
            return self.aliases.get(key, "(removed)")
        return self.contents.name(key, self.result)

    def full_name(self, key: str) -> str:
        """An exemplar's name with its writer's."""
        document = self.contents.documents.get(key)
        return f"{self.name(document.writer)} · {self.name(key)}" if document and document.writer else self.name(key)

    def out_of_date(self, result: Result) -> str:
        if not self.holdings.is_current:
            return ""
        return self.snapshot.out_of_date(result, self.model.sha256 if self.model else None)

    @property
    def needs_examining(self) -> bool:
        contents, model = self.contents, self.model
        results: list[Result | None] = [contents.series] if contents.series else []
        if (contents.candidate_writers or self.snapshot.known.large) and not contents.only_signatures:
            results += [contents.known, *(contents.rankings.get(each.id) for each in contents.questioned)]
        if any(each is None or self.out_of_date(each) for each in results) or signatures_due(contents):
            return True
        readings = [
            self.holdings.reading(key, model.sha256) if model else contents.reading(key)
            for key, each in contents.documents.items()
            if not each.is_signature
        ]
        return not all(readings)

    def can_edit(self, key: str | None = None) -> bool:
        return not self.case.read_only and not (key and is_borrowed(key))

    def look_at(self, **fields: Any) -> None:
        self.leaving.emit()
        self.focus = replace(self.focus, **fields)
        self.refresh()

    def show(self, spot: Spot, side: Side | None = None) -> None:
        side = side or ("other" if self.contents.documents[spot.document].writer else "questioned")
        fields: dict[str, Any] = {side: spot, "front": side}
        if side == "questioned" and spot.document != self.questioned:
            fields["chosen"] = None
            if blind.is_concealed(self.contents, spot.document):  # the page beside it would show its writer's new label
                fields["other"] = None
        self.look_at(**fields)

    def show_document(self, document: str) -> None:
        held = [each for each in (self.focus.questioned,) if each and each.document == document]
        self.show(held[0] if held else first_page(self.contents, document))

    def reveal(self, place: Place) -> None:
        if place.document not in self.contents.documents:
            self.complained.emit("That word's document is in a collection that is not at hand.")
            return
        self.show(Spot(place.document, place.page, place.box))
        self.revealed.emit()

    def compare(self, questioned: Place, known: Place) -> None:
        """Reveal a known word, with the questioned word that it stands beside in focus too."""
        self.focus = replace(self.focus, questioned=Spot(questioned.document, questioned.page, questioned.box))
        self.reveal(known)

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        """Make one of the case's edits from the present contents, save it, and offer it for undo."""
        try:
            change = make(self.case.contents, *arguments, **keywords)
        except CaseError as error:
            self.complained.emit(str(error))
            return None
        return change if self.commit(change) else None

    def commit(self, change: Change, *, originals: Sequence[bytes] = (), undoable: bool = True) -> bool:
        if change.steps:
            if not self._apply(change, originals):
                return False
            if undoable:
                self.history.record(change)
            self.complained.emit(self.model_error)  # an earlier complaint is over
            self.refresh()
        return True

    def acknowledge_omissions(self) -> None:
        if self.can_edit():
            self.commit(edits.acknowledge_omissions(self.case.contents), undoable=False)

    def undo(self) -> None:
        self.leaving.emit()
        self.history.undo()
        self.refresh()

    def redo(self) -> None:
        self.history.redo()
        self.refresh()

    def _apply(self, change: Change, originals: Sequence[bytes] = ()) -> bool:
        try:
            self.case.apply(change, originals=originals)
        except CaseError as error:
            self.complained.emit(str(error))
            return False
        # The words follow an edit at once. The ranking does not: it is marked out of date, and waits to be asked.
        edited = [
            step.after.id for step in change.steps if isinstance(step.after, Document) and not step.after.is_signature
        ]
        unread = [key for key in edited if key in self.case.contents.documents and not self.case.contents.reading(key)]
        if unread and not self.model_error:
            self.jobs.work(
                "Finding the words",
                lambda task: read_documents(self.holdings, self._loaded(task), unread, task),
            )
        return True

    def load_model(self, path: Path | None = None) -> None:
        self.start_loading(path)
        self.await_model()

    def start_loading(self, path: Path | None) -> None:
        """On a thread of its own, so that building the window or leaving a case never waits for it."""
        self._loading = self._loader.submit(Model.load, path)
        self._loader.submit(shipped_reader)  # every description needs it. A failure shows then

    def await_model(self) -> None:
        self.jobs.work("Loading the model", self._loaded)

    def _loaded(self, task: Task) -> Model:
        """On the worker: the model last asked for, once it is ready."""
        loading = self._loading
        assert loading is not None
        while wait([loading], timeout=0.02).not_done:
            task.checkpoint()
        try:
            self.model, self.model_error = loading.result(), ""
        except ModelError as error:
            self.model = None
            self.model_error = f"The model cannot be used. {error} Choose one under Model › Models."
            raise ModelError(self.model_error) from error
        return self.model

    def examine(self, *, series: bool | None = None) -> None:
        self.complained.emit("")
        self.jobs.work(
            "Examining", lambda task: examine.examine(self.holdings, self._loaded(task), task, series=series)
        )

    def bring_in(self, find: Callable[[Task], Sequence[Arrival]], *, undoable: bool = True) -> None:
        """Import what `find` lists. It runs on the worker too, as a folder on a share can be slow to search."""
        if self.case.read_only:
            self.complained.emit(f"This case is read-only. {self.case.read_only}")
            return
        batch, shown = object(), False

        def arrived(change: Change, document: str, alone: bool) -> None:
            nonlocal shown
            if undoable:
                self.history.record(change, batch)
            record = self.case.contents.documents.get(document)
            if record and record.writer is None and not shown:
                shown = True
                self.refresh()
                self.show_document(document)
            if record and alone and len({each.part for each in self.case.contents.exhibit_of(document).sheets}) > 1:
                self.refresh()
                self.unpacked.emit(document)

        def run(task: Task) -> None:
            def added(change: Change, document: str) -> None:
                self.jobs.post(lambda: arrived(change, document, len(scans) == 1))

            def passed_over(failure: Failure) -> None:
                self.jobs.post(lambda: self.passed_over.emit(failure))

            task.on_failure = passed_over
            scans = find(task)
            if self.model_error:
                intake.take_in(self.case, scans, task, lambda change, document, page: added(change, document))
            examine.import_and_examine(self.holdings, self._loaded(task), scans, task, added)

        self.jobs.work("Adding scans", run)
