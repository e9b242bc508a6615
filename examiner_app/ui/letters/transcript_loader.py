"""Transcribes the case's documents in the background, whenever no other job is running."""

import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from examiner_app.case.errors import CaseError
from examiner_app.case.records.contents import is_collection_id
from examiner_app.engine.recognizer import TextRecognizer, shipped_recognizer
from examiner_app.letters.by_example import slice_features
from examiner_app.letters.transcript import Transcript
from examiner_app.models.files import ModelError
from examiner_app.ui.session import Session
from examiner_app.workflow.task import Task
from examiner_app.workflow.transcripts import TranscriptCache

JOB_NAME = "reading the text"
"""The name of the background job."""
COLLECTION_CANDIDATES = 10
"""Of a collection's writers, only this many top candidates are transcribed and searched."""


class TranscriptLoader(QObject):
    """Loads the text recognizer, and transcribes one document after another while the window is idle."""

    changed = Signal()
    """Emitted when a document has been transcribed, or the recognizer has changed."""

    def __init__(self, parent: QObject, session: Session, path: Path | None) -> None:
        super().__init__(parent)
        self._session, self._path = session, path
        self.transcripts: TranscriptCache | None = None
        self.error = ""
        self._failed: set[str] = set()
        self._running, self._loading = False, threading.Lock()
        session.changed.connect(self._read_next)
        session.jobs.busy_changed.connect(self._yield_to_job)
        session.opened.connect(self._reset)

    @property
    def documents(self) -> list[str]:
        """The keys of the documents to search: the current one, the other questioned ones, and then the exemplars."""
        contents, in_hand = self._session.contents, self._session.questioned
        questioned = sorted((each.id for each in contents.questioned), key=lambda key: key != in_hand)
        return [*questioned, *(each.id for writer in self.writers for each in contents.exemplars[writer])]

    @property
    def writers(self) -> list[str]:
        """The keys of the writers to search, in ranking order or, in blind mode, in the order of their labels."""
        session = self._session
        ranked = [each.writer for each in session.result.candidates] if session.result else []
        wanted = {*ranked[:COLLECTION_CANDIDATES], session.focus.candidate}
        return [
            key
            for key in session.visible.writer_order
            if session.contents.exemplars.get(key) and (not is_collection_id(key) or key in wanted)
        ]

    @property
    def waiting(self) -> list[str]:
        """The keys of the documents that are still to be transcribed."""
        contents, documents = self._session.contents, [key for key in self.documents if key not in self._failed]
        if self.error:
            return []
        if self.transcripts:
            return self.transcripts.waiting(contents, documents)
        return [key for key in documents if contents.model_output(key)]

    def of(self, document: str) -> Transcript | None:
        """Return a document's transcript if it is ready, without waiting for it."""
        return self.transcripts.at_hand(self._session.contents, document) if self.transcripts else None

    def ready(self) -> TranscriptCache:
        """Return the store of transcripts, loading the recognizer if needed. Call it on a worker thread.

        Raises ModelError if the recognizer cannot be loaded.
        """
        with self._loading:
            if self.transcripts is None:
                self.transcripts = TranscriptCache(self._session.holdings, _load(self._path))
            return self.transcripts

    def use(self, path: Path | None, accepted: Callable[[], object]) -> None:
        """Switch to the recognizer at `path`, or the shipped one, and call `accepted`. A bad file changes nothing."""

        def loaded(reader: TextRecognizer) -> None:
            self._path = path
            accepted()
            self._reset(reader)

        self._session.jobs.work("Loading the reader", lambda task: _load(path), loaded)

    def _reset(self, reader: TextRecognizer | None = None) -> None:
        reader = reader or (self.transcripts.reader if self.transcripts else None)
        self._session.jobs.forget(JOB_NAME)
        with self._loading:
            self.transcripts = TranscriptCache(self._session.holdings, reader) if reader else None
        self.error, self._failed, self._running = "", set(), False
        self.changed.emit()
        self._read_next()

    def _yield_to_job(self) -> None:
        if self._running:
            self._session.jobs.forget(JOB_NAME)
            self._running = False

    def _read_next(self) -> None:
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
                    slice_features(transcript)
                if key in texts.to_store:
                    texts.store(key)
            except (ModelError, CaseError) as error:
                return error
            return None

        def done(error: ModelError | CaseError | None) -> None:
            self._running = False
            if isinstance(error, ModelError):
                self.error = (
                    f"The reader, which turns handwriting into text, cannot be used. {error} Choose another reader in "
                    "the Model menu."
                )
            elif error:
                self._failed.add(key)
            self.changed.emit()
            self._read_next()

        self._running = True
        session.jobs.look(JOB_NAME, read, done)


def _load(path: Path | None) -> TextRecognizer:
    return TextRecognizer.load(path, threads=1) if path else shipped_recognizer()
