"""The open case and the examiner's place in it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from examiner_app.actions.focus import Focus, PageLocation, Side, first_page
from examiner_app.actions.undo import UndoHistory
from examiner_app.actions.visible import Redactor, VisibleCase
from examiner_app.case import blind
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.findings.signature_items import meant_for
from examiner_app.case.findings.signature_status import signatures_due
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Document, WordPlace
from examiner_app.case.records.contents import Change, Contents, is_collection_id
from examiner_app.case.records.results import RankingResult, Result
from examiner_app.engine.model import Model
from examiner_app.ui.jobs import Jobs
from examiner_app.ui.model_loader import ModelLoader
from examiner_app.ui.widgets import timer
from examiner_app.workflow import examine
from examiner_app.workflow.inference import read_documents
from examiner_app.workflow.task import Task
from examiner_app.workflow.viewing import ViewCache

REFRESH_DELAY_MS = (30, 120)
"""The shortest and the longest time for which changes from a worker are collected before they are shown."""
REFRESH_TIME_SHARE = 0.1
"""Within those limits, the delay is chosen so that refreshing takes this share of the GUI thread's time."""


class Session(QObject):
    """Holds the open case, the current selection and the undo history, and tells the panels when any of them changes.

    In blind mode and during a review, parts of the case must not be shown. Panels therefore read only `visible`, which
    leaves those parts out. Edits are made from the complete case: from `case.contents` or, if they may refer to a
    searched collection, from `unredacted`.
    """

    changed = Signal()
    """Sent after every refresh."""
    opened = Signal()
    """Sent when another case has been opened."""
    revealed = Signal()
    """Sent when the word in focus should be scrolled into view."""
    leaving = Signal()
    """Sent when text that is being typed should be saved at once."""
    error_reported = Signal(str)
    """Sent with an error message for the examiner. An empty string clears the message."""

    def __init__(self, parent: QObject, case: Case) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.error_reported)
        self.jobs.busy_changed.connect(self._refresh_soon)
        self.models = ModelLoader(self.jobs)
        self._timer = timer(self, 0, self.refresh)
        self._set_case(case)

    def _set_case(self, case: Case) -> None:
        self.case = case
        self.holdings = Holdings(case, read_collections=False)
        self.viewer = ViewCache(self.holdings)
        self.history = UndoHistory(self._apply)
        self.focus = Focus()
        self._redactor = Redactor(case)
        case.on_change = lambda: self.jobs.post(self._refresh_soon)
        self.refresh()

    def open(self, case: Case) -> None:
        """Switch to another case. The caller must have closed the previous one."""
        self._set_case(case)
        self.opened.emit()
        self.models.show_progress()  # Closing the previous case may have cancelled this job.

    def shut_down(self) -> None:
        """Stop all background work and wait for its threads to end."""
        self.jobs.shut_down()
        self.models.shut_down()
        self._timer.stop()

    @property
    def settled(self) -> bool:
        """Whether all background work has finished and its results are shown."""
        return self.jobs.idle and not self._timer.isActive()

    def _refresh_soon(self) -> None:
        if not self.jobs.busy or not self._timer.isActive():
            self._timer.start(self._wait if self.jobs.busy else 0)

    def refresh(self) -> None:
        """Take a new snapshot of the case, and tell the panels to show it."""
        self._timer.stop()
        started = time.perf_counter()
        if not self.holdings.is_current and not self.jobs.busy:
            self.jobs.work("Opening the collections", lambda task: self.holdings.refresh(asked=False))
        self.snapshot = self.holdings.snapshot()
        self.unredacted: Contents = blind.visible_contents(self.snapshot.contents)
        self.focus = self.focus.made_valid(self.unredacted)
        self.questioned = self.focus.questioned.document if self.focus.questioned else None
        self.visible: VisibleCase = self._redactor.visible(self.unredacted, self.questioned)
        self.contents: Contents = self.visible.contents
        self.changed.emit()
        self._wait = int(np.clip(1000 * (time.perf_counter() - started) / REFRESH_TIME_SHARE, *REFRESH_DELAY_MS))

    @property
    def result(self) -> RankingResult | None:
        """The ranking of the selected handwriting, or None if there is none or it is hidden."""
        return self.visible.ranking

    @property
    def model(self) -> Model | None:
        """The handwriting model in use, or None if it is not loaded yet or cannot be used."""
        return self.models.model

    def wait_for_model(self, task: Task) -> Model:
        """Return the handwriting model once it is loaded. It is for use in a background job."""
        return self.models.wait(task)

    @property
    def front(self) -> PageLocation | None:
        """The page that the examiner is working on, to which editing commands apply."""
        return self.focus.spot(self.focus.front)

    def name(self, key: str) -> str:
        """Return what the writer or document with this id is called on screen at this moment."""
        return self.visible.name(key)

    def out_of_date(self, result: Result) -> str:
        """Return a sentence that says why a result is out of date, or an empty string if it is current."""
        if not self.holdings.is_current:
            return ""
        return self.snapshot.out_of_date(result, self.model.sha256 if self.model else None)

    def ranking_is_out_of_date(self, document: str) -> bool | None:
        """Return whether a document's ranking, even a hidden one, is out of date, or None if it has no ranking."""
        result = self.unredacted.rankings.get(document)
        return bool(self.out_of_date(result)) if result else None

    @property
    def needs_examining(self) -> bool:
        """Whether any document has not been analysed, or any result is missing or out of date."""
        contents, model = self.unredacted, self.model
        results: list[Result | None] = [contents.series] if contents.series else []
        if (contents.candidate_writers or self.snapshot.known.large) and not contents.only_signatures:
            results += [contents.known, *(contents.rankings.get(each.id) for each in contents.questioned)]
        if any(each is None or self.out_of_date(each) for each in results) or signatures_due(contents):
            return True
        readings = [
            self.holdings.model_output(key, model.sha256) if model else contents.model_output(key)
            for key, each in contents.documents.items()
            if not each.is_signature
        ]
        return not all(readings)

    def can_edit(self, key: str | None = None) -> bool:
        """Return whether the case can be edited and the record with this id, if given, is not from a collection."""
        return not self.case.read_only and not (key and is_collection_id(key))

    def look_at(self, **fields: Any) -> None:
        """Change which pages are open or which writer is selected, by setting the given fields of the `Focus`.

        Any text that is being typed is saved first.
        """
        self.leaving.emit()
        self.focus = replace(self.focus, **fields)
        self.refresh()

    def show(self, spot: PageLocation, side: Side | None = None) -> None:
        """Open the page `spot` in the "questioned" or the "other" pane, and make it the active page.

        Without `side`, an exemplar opens in the "other" pane.
        """
        side = side or ("other" if self.contents.documents[spot.document].writer else "questioned")
        fields: dict[str, Any] = {side: spot, "front": side}
        if side == "questioned" and spot.document != self.questioned:
            fields["chosen"] = meant_for(self.contents, spot.document) or None
            if blind.is_concealed(self.contents, spot.document):
                fields["other"] = None  # The exemplar that is open would give away its writer's new label.
        self.look_at(**fields)

    def show_document(self, document: str) -> None:
        """Show a document at its first page or, if it is the selected questioned one, at the page that is open."""
        held = [each for each in (self.focus.questioned,) if each and each.document == document]
        self.show(held[0] if held else first_page(self.contents, document))

    def reveal(self, place: WordPlace) -> None:
        """Open the page that a word is on, and scroll the word into view."""
        if place.document not in self.contents.documents:
            self.error_reported.emit("That word belongs to a document in a collection that cannot be opened.")
            return
        self.show(PageLocation(place.document, place.page, place.box))
        self.revealed.emit()

    def compare(self, questioned: WordPlace, known: WordPlace) -> None:
        """Select a questioned word and a known word on their pages, and scroll the known word into view."""
        self.focus = replace(self.focus, questioned=PageLocation(questioned.document, questioned.page, questioned.box))
        self.reveal(known)

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        """Call `make` with the case's contents and the arguments, and commit the change that it returns.

        Return the change or, if it was refused, show the error and return None.
        """
        try:
            change = make(self.case.contents, *arguments, **keywords)
        except CaseError as error:
            self.error_reported.emit(str(error))
            return None
        return change if self.commit(change) else None

    def edit_with_collections(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        """Commit the change that `make` returns, giving it the case's contents with its collections' writers included.

        Return the change or, if it was refused, show the error and return None.
        """
        return self.edit(lambda _: make(self.unredacted, *arguments, **keywords))

    def commit(self, change: Change, *, originals: Sequence[bytes] = (), undoable: bool = True) -> bool:
        """Save a change, with the bytes of any files that it adds. If that fails, show the error and return False."""
        if change.steps:
            if not self._apply(change, originals):
                return False
            self._redactor.note_typing(change)
            if undoable:
                self.history.record(change)
            self.error_reported.emit(self.models.error)  # This clears any earlier error, unless the model is unusable.
            self.refresh()
        return True

    def undo(self, reversal: Change | None = None) -> None:
        """Save any typed text, and undo the latest change.

        If `reversal` is given, it is saved in place of that change's exact inverse.
        """
        self.leaving.emit()
        self.history.undo(reversal)
        self.refresh()

    def redo(self) -> None:
        """Repeat the change that was last undone."""
        self.history.redo()
        self.refresh()

    def _apply(self, change: Change, originals: Sequence[bytes] = ()) -> bool:
        try:
            self.case.apply(change, originals=originals)
        except CaseError as error:
            self.error_reported.emit(str(error))
            return False
        # The words are found again at once. The ranking is only marked out of date, until the examiner asks for it.
        edited = [
            step.after.id for step in change.steps if isinstance(step.after, Document) and not step.after.is_signature
        ]
        unread = [
            key for key in edited if key in self.case.contents.documents and not self.case.contents.model_output(key)
        ]
        if unread and not self.models.error:
            self.jobs.work(
                "Finding the words", lambda task: read_documents(self.holdings, self.models.wait(task), unread, task)
            )
        return True

    def examine(self, *, series: bool | None = None) -> None:
        """Bring the results up to date in the background.

        With `series=True`, also group the questioned documents by probable writer.
        """
        self.error_reported.emit("")
        self.jobs.work(
            "Examining", lambda task: examine.examine(self.holdings, self.models.wait(task), task, series=series)
        )
