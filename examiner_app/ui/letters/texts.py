"""Reading the case's text in the background, whenever nothing that the examiner waits for is running."""

import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from examiner_app.case.contents import is_borrowed
from examiner_app.case.errors import CaseError
from examiner_app.engine.reader import Reader, shipped_reader
from examiner_app.letters.by_example import slices_of
from examiner_app.letters.transcript import Transcript
from examiner_app.model_file import ModelError
from examiner_app.ui.session import Session
from examiner_app.workflow.task import Task
from examiner_app.workflow.transcripts import Transcripts

LOOK = "reading the text"
FIRST_FEW = 10
"""Of a collection's writers, those who rank this high are read and searched."""


class Texts(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session, path: Path | None) -> None:
        super().__init__(parent)
        self._session, self._path = session, path
        self.transcripts: Transcripts | None = None
        self.error = ""
        self._failed: set[str] = set()
        self._running, self._loading = False, threading.Lock()
        session.changed.connect(self._go_on)
        session.jobs.busy_changed.connect(self._give_way)
        session.opened.connect(self._start_afresh)

    @property
    def documents(self) -> list[str]:
        """Those that are searched: the questioned ones, that in hand first, and then each writer's."""
        contents, in_hand = self._session.contents, self._session.questioned
        questioned = sorted((each.id for each in contents.questioned), key=lambda key: key != in_hand)
        return [*questioned, *(each.id for writer in self.writers for each in contents.exemplars[writer])]

    @property
    def writers(self) -> list[str]:
        """In the order of the ranking or, where that is hidden, of their labels."""
        session = self._session
        ranked = [each.writer for each in session.result.candidates] if session.result else []
        wanted = {*ranked[:FIRST_FEW], session.focus.candidate}
        order = dict.fromkeys(session.aliases if session.concealed else [*ranked, *session.contents.writers])
        return [key for key in order if session.contents.exemplars.get(key) and (not is_borrowed(key) or key in wanted)]

    @property
    def waiting(self) -> list[str]:
        contents, documents = self._session.contents, [key for key in self.documents if key not in self._failed]
        if self.error:
            return []
        if self.transcripts:
            return self.transcripts.waiting(contents, documents)
        return [key for key in documents if contents.reading(key)]

    def of(self, document: str) -> Transcript | None:
        return self.transcripts.at_hand(self._session.contents, document) if self.transcripts else None

    def ready(self) -> Transcripts:
        """On a worker. Raises ModelError."""
        with self._loading:
            if self.transcripts is None:
                self.transcripts = Transcripts(self._session.holdings, _load(self._path))
            return self.transcripts

    def use(self, path: Path | None, accepted: Callable[[], object]) -> None:
        """A file that is no reader is refused, and the present one stays."""

        def loaded(reader: Reader) -> None:
            self._path = path
            accepted()
            self._start_afresh(reader)

        self._session.jobs.work("Loading the reader", lambda task: _load(path), loaded)

    def _start_afresh(self, reader: Reader | None = None) -> None:
        reader = reader or (self.transcripts.reader if self.transcripts else None)
        self._session.jobs.forget(LOOK)
        with self._loading:
            self.transcripts = Transcripts(self._session.holdings, reader) if reader else None
        self.error, self._failed, self._running = "", set(), False
        self.changed.emit()
        self._go_on()

    def _give_way(self) -> None:
        if self._running:
            self._session.jobs.forget(LOOK)
            self._running = False

    def _go_on(self) -> None:
        session, transcripts = self._session, self.transcripts
        if self._running or session.jobs.busy or (transcripts and transcripts.holdings is not session.holdings):
            return
        if not (waiting := self.waiting or (transcripts.to_store if transcripts else [])):
            return
        contents, key = session.contents, waiting[0]

        def read(task: Task) -> ModelError | CaseError | None:
            try:
                texts = self.ready()
                if transcript := texts.of(contents, key, task.checkpoint):
                    slices_of(transcript)
                if key in texts.to_store:
                    texts.store(key)
            except (ModelError, CaseError) as error:
                return error
            return None

        def done(error: ModelError | CaseError | None) -> None:
            self._running = False
            if isinstance(error, ModelError):
                self.error = f"The reader cannot be used. {error} Choose one in the Model menu."
            elif error:
                self._failed.add(key)
            self.changed.emit()
            self._go_on()

        self._running = True
        session.jobs.look(LOOK, read, done)


def _load(path: Path | None) -> Reader:
    return Reader.load(path, threads=1) if path else shipped_reader()
